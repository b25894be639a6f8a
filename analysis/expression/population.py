"""How people's resting faces differ, for judging a face whose own rest is not known."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from analysis.expression.appearance import Appearance
from analysis.expression.measures import INDEX, MEASURES, Measures
from analysis.expression.plain import Array, Data, from_plain, to_plain
from analysis.expression.samples import Sample, neutrals_by_person, with_own_neutral

MEASURING_NOISE = 0.004  # keeps the covariance of a few people invertible
SMILE_LIMIT = 2.5  # standard deviations of resting faces
OPEN_MOUTH_LIP_GAP = 0.06  # about 5 mm; lips that merely part at rest stay below it


@dataclass(frozen=True, eq=False)
class Population:
    mean: Measures
    covariance: Array
    smile: Measures  # the mean change that a smile makes

    @classmethod
    def fit(cls, samples: Sequence[Sample]) -> Self:
        people = neutrals_by_person(samples).values()
        rests = np.array([Appearance.median_of([each.appearance for each in own]).measures for own in people])
        smiles = [
            sample.appearance.measures - rest.measures
            for sample, rest in with_own_neutral(samples)
            if sample.label == "smile"
        ]
        covariance = np.cov(rests.T) + MEASURING_NOISE**2 * np.eye(len(MEASURES))
        return cls(rests.mean(axis=0), covariance, np.mean(smiles, axis=0) if smiles else np.zeros(len(MEASURES)))

    def strangeness(self, measures: Measures) -> float:
        """Return the squared Mahalanobis distance from the average resting face."""
        offset = measures - self.mean
        return float(offset @ self._precision @ offset)

    def smile_score(self, measures: Measures) -> float:
        """Return how far a face lies towards a smile, in standard deviations of resting faces."""
        return float(self._smile_axis @ (measures - self.mean))

    def objection_to(self, measures: Measures) -> str | None:
        """Say why a face is plainly not at rest, if it is not."""
        if self.smile_score(measures) > SMILE_LIMIT:
            return "the face seems to smile"
        if measures[INDEX["lip_gap"]] > OPEN_MOUTH_LIP_GAP:
            return "the mouth is open"
        return None

    @cached_property
    def _precision(self) -> Array:
        return np.linalg.inv(self.covariance).astype(np.float64)

    @cached_property
    def _smile_axis(self) -> Array:
        axis = self._precision @ self.smile
        return axis / (float(np.sqrt(axis @ self.smile)) or 1.0)

    def to_data(self) -> Data:
        return {"mean": to_plain(self.mean), "smile": to_plain(self.smile), "covariance": to_plain(self.covariance)}

    @classmethod
    def from_data(cls, data: Data) -> Self:
        size = len(MEASURES)
        return cls(
            from_plain(data["mean"], size), from_plain(data["covariance"], size, size), from_plain(data["smile"], size)
        )
