"""Puts a classifier of faces to the test on people whom its fit never saw."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from analysis.evaluation.folds import in_folds, without_copies
from analysis.evaluation.scores import Outcome
from analysis.expression.appearance import Appearance
from analysis.expression.background import Cues
from analysis.expression.head_motion import HeadMotion
from analysis.expression.labels import UNKNOWN
from analysis.expression.models import Model, check_fit, fit_model, load_model
from analysis.expression.reader import ExpressionReading
from analysis.expression.samples import Sample, neutrals_by_person, with_own_neutral


def fit_in_folds(
    classifier: str, samples: Sequence[Sample], head_motion: HeadMotion | None = None, also: Sequence[Sample] = ()
) -> Iterator[tuple[Model, list[Sample]]]:
    """Yield the classifier fitted without some people, and their samples. `also` is part of every fit."""
    check_fit(classifier, [*without_copies(samples), *also])

    def fit(training: Sequence[Sample]) -> Model:
        return fit_model(classifier, list(map(_completed, training)), "One fold.", head_motion)

    return in_folds(samples, fit, also)


def _completed(sample: Sample) -> Sample:
    """A model has every measure, so those that contours lack are the average face's. The rules do not read them."""
    if not np.isnan(sample.appearance.measures).any():
        return sample
    average = load_model().background.population.mean

    def whole(face: Appearance) -> Appearance:
        return replace(face, measures=np.where(np.isnan(face.measures), average, face.measures))

    frames = tuple((time_s, whole(face)) for time_s, face in sample.frames)
    return replace(sample, appearance=whole(sample.appearance), frames=frames)


def try_out(model: Model, samples: Sequence[Sample]) -> list[Outcome]:
    """Read each sample against its person's neutral or, if the person has none, against the population's."""
    have_neutral = neutrals_by_person(samples)
    return [outcome_of(model, sample, rest) for sample, rest in with_own_neutral(samples)] + [
        outcome_of(model, sample, None) for sample in samples if sample.person not in have_neutral
    ]


def outcome_of(model: Model, sample: Sample, rest: Appearance | None) -> Outcome:
    recent = _up_to_apex(model, sample, rest)
    reading = ExpressionReading.of(model.method.weigh(recent), recent[-1])
    answer = () if reading.answer == UNKNOWN else tuple(reading.answer.split("|"))
    return Outcome(sample.person, sample.label, reading.likeliest, answer, reading.pignistic, sample.key, sample.group)


def _up_to_apex(model: Model, sample: Sample, rest: Appearance | None) -> list[Cues]:
    """Return the sample's appearance, after as much of its clip as the classifier remembers."""
    apex_s, _ = min(
        sample.frames or [(0.0, sample.appearance)],
        key=lambda frame: float(np.linalg.norm(frame[1].measures - sample.appearance.measures)),
    )
    before = [frame for frame in sample.frames if apex_s - model.method.memory_s <= frame[0] < apex_s]
    return [model.background.cues(face, rest, time_s) for time_s, face in (*before, (apex_s, sample.appearance))]
