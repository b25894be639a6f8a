"""The default classifier: a heavy-tailed Gaussian for each expression, on the change of all measures from rest."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from scipy.linalg import eigh

from analysis.belief import EMPTY, consonant, mix
from analysis.expression.background import Background, Cues
from analysis.expression.classifiers.interface import AT_REST, SLIGHT_CHANGE, Example, Verdict
from analysis.expression.labels import EXPRESSIONS, NEUTRAL, SINGLETONS
from analysis.expression.measures import MEASURES, Measures
from analysis.expression.plain import Array, Data, from_plain, to_plain

INTENSITIES = (0.5, 0.75, 1.0, 1.25)  # of an expression, where 1 is as people pose it on average
DEGREES_OF_FREEDOM = 6.0
POOLING = 0.6  # a dozen people cannot tell a class's own covariance, so this much of it is that of all classes
MEASURING_NOISE = 0.003
NEUTRAL_PRIOR = 4.0  # against 1 for each other expression
TEMPERATURE = 1.5  # the measures are not quite Gaussian, which makes raw likelihoods overconfident
WANTED_COVERAGE = 0.87
STRANGENESS_LIMIT = 120.0
INNER_FOLDS = 6
LEAST_PROBABILITY = 1e-4  # less is left out of the masses
MOST_PHRASES = 3
NOTICEABLE_DEVIATIONS = 1.5

_SIZE = len(MEASURES)


@dataclass(frozen=True, slots=True, eq=False)
class Shape:
    """How one expression changes the measures."""

    mean: Measures
    covariance: Array


@dataclass(frozen=True, eq=False)
class GaussianClassifier:
    shapes: Mapping[str, Shape]  # of the expressions other than neutral that the fit saw
    threshold: float  # the probability from which an expression is part of the answer
    background: Background

    memory_s: ClassVar[float] = 0.0

    @classmethod
    def fit(cls, examples: Sequence[Example], background: Background) -> Self:
        """Fit the shapes, and choose the threshold on people who are left out of them in turn."""
        people = sorted({example.person for example in examples})
        counts = Counter(example.label for example in examples)
        chances, weights = [], []
        for fold in range(min(INNER_FOLDS, len(people))):
            left_out = set(people[fold::INNER_FOLDS])
            shapes = _fit_shapes([example for example in examples if example.person not in left_out])
            mixture = _Mixture(shapes, background, personal=True)
            for example in examples:
                if example.person in left_out:
                    probabilities, _ = mixture.judge(example.cues)
                    chance = probabilities[EXPRESSIONS.index(example.label)]
                    chances.append(1.0 if chance == max(probabilities) else chance)
                    weights.append(1 / counts[example.label])
        threshold = np.quantile(chances, 1 - WANTED_COVERAGE, weights=weights, method="inverted_cdf")
        return cls(_fit_shapes(examples), float(np.clip(threshold, 0.02, 0.25)), background)

    def weigh(self, recent: Sequence[Cues]) -> Verdict:
        cues = recent[-1]
        probabilities, strangeness = (self._personal if cues.personal else self._impersonal).judge(cues)
        misfit = min(max(strangeness / STRANGENESS_LIMIT - 0.5, 0.0), 1.0)
        masses = consonant(probabilities)
        if misfit:
            masses = mix({EMPTY: 1.0}, masses, misfit)
        if misfit > 0.5:
            return Verdict(masses, EMPTY, self._explain(cues, cues.change))
        top = max(probabilities)
        least = min(self.threshold, top)
        answer = sum([bit for bit, chance in zip(SINGLETONS, probabilities, strict=True) if chance >= least])
        if answer == NEUTRAL:
            return Verdict(masses, answer, AT_REST)
        leader = max(self.shapes, key=lambda label: probabilities[EXPRESSIONS.index(label)])
        return Verdict(masses, answer, self._explain(cues, self.shapes[leader].mean))

    def _explain(self, cues: Cues, expected: Measures) -> str:
        """Name the noticeable changes that go furthest the expected way."""
        spread = self._personal.spread if cues.personal else self._impersonal.spread
        deviations = cues.change / spread
        ranked = sorted(zip((deviations * expected / spread).tolist(), deviations.tolist(), range(_SIZE), strict=True))
        phrases = [
            MEASURES[index].more if deviation > 0 else MEASURES[index].less
            for support, deviation, index in reversed(ranked)
            if support > 0 and abs(deviation) > NOTICEABLE_DEVIATIONS
        ]
        return ", ".join([phrase for phrase in phrases if phrase][:MOST_PHRASES]) or SLIGHT_CHANGE

    @cached_property
    def _personal(self) -> "_Mixture":
        return _Mixture(self.shapes, self.background, personal=True)

    @cached_property
    def _impersonal(self) -> "_Mixture":
        return _Mixture(self.shapes, self.background, personal=False)

    def to_data(self) -> Data:
        shapes = {
            label: {"mean": to_plain(shape.mean), "covariance": to_plain(shape.covariance)}
            for label, shape in self.shapes.items()
        }
        return {"threshold": to_plain(self.threshold), "shapes": shapes}

    @classmethod
    def from_data(cls, data: Data, background: Background) -> Self:
        shapes = {
            label: Shape(from_plain(shape["mean"], _SIZE), from_plain(shape["covariance"], _SIZE, _SIZE))
            for label in EXPRESSIONS[1:]
            if (shape := data["shapes"].get(label))
        }
        return cls(shapes, float(data["threshold"]), background)


def _fit_shapes(examples: Sequence[Example]) -> dict[str, Shape]:
    own = {}
    for label in EXPRESSIONS[1:]:
        if changes := [example.cues.change for example in examples if example.label == label]:
            own[label] = Shape(np.mean(changes, axis=0), np.cov(np.transpose(changes), bias=True))
    pooled = sum(shape.covariance for shape in own.values()) / max(len(own), 1)
    return {
        label: replace(shape, covariance=(1 - POOLING) * shape.covariance + POOLING * pooled)
        for label, shape in own.items()
    }


class _Mixture:
    """Student distributions for rest and for each expression at each intensity.

    Head motion adds a multiple of one covariance to them all. Each is kept in the axes in which both its own and that
    covariance are diagonal, so a frame needs no matrix to be inverted.
    """

    def __init__(self, shapes: Mapping[str, Shape], background: Background, *, personal: bool) -> None:
        self._head_motion = background.head_motion
        motion = background.head_motion.covariance
        noise = MEASURING_NOISE**2 * np.eye(_SIZE) + (0 if personal else background.population.covariance)
        self.spread = np.sqrt(np.diag(noise + motion))

        parts = [("neutral", NEUTRAL_PRIOR, np.zeros(_SIZE), noise)] + [
            (label, 1 / len(INTENSITIES), intensity * shape.mean, intensity**2 * shape.covariance + noise)
            for label, shape in shapes.items()
            for intensity in INTENSITIES
        ]
        labels, priors, means, covariances = zip(*parts, strict=True)
        variances, axes = zip(*(eigh(motion, covariance) for covariance in covariances), strict=True)
        self._motion_variances = np.array(variances)
        self._axes = np.hstack(axes).T.copy()
        self._centres = np.einsum("pi,pij->pj", means, axes)
        self._log_weights = np.log(priors) - np.linalg.slogdet(covariances).logabsdet / 2
        self._membership = np.array([[label == name for label in labels] for name in EXPRESSIONS], dtype=float)

    def judge(self, cues: Cues) -> tuple[list[float], float]:
        """Return each expression's probability, and the squared Mahalanobis distance to the nearest of them."""
        variances = 1 + self._motion_variances * self._head_motion.share_at(cues.face.turn_from_deg(cues.rest))
        offsets = self._axes.dot(cues.change).reshape(self._centres.shape) - self._centres
        distances = (offsets * offsets / variances).sum(axis=1)
        tails = (DEGREES_OF_FREEDOM + _SIZE) * np.log1p(distances / DEGREES_OF_FREEDOM)
        scores = self._log_weights - (np.log(variances.prod(axis=1)) + tails) / 2
        likelihoods = (self._membership.dot(np.exp(scores - scores.max())) ** (1 / TEMPERATURE)).tolist()
        least = LEAST_PROBABILITY * sum(likelihoods)
        kept = [likelihood if likelihood > least else 0.0 for likelihood in likelihoods]
        total = sum(kept)
        return [likelihood / total for likelihood in kept], float(distances.min())
