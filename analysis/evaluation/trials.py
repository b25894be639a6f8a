"""Puts a classifier to the test on people whom its fit never saw."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from analysis.errors import MienError
from analysis.evaluation.scores import Outcome
from analysis.expression.appearance import Appearance
from analysis.expression.background import Cues
from analysis.expression.head_motion import HeadMotion
from analysis.expression.labels import UNKNOWN
from analysis.expression.models import Model, check_fit, fit_model
from analysis.expression.reader import ExpressionReading
from analysis.expression.samples import Sample, neutrals_by_person, with_own_neutral

MOST_FOLDS = 20
LEAST_PEOPLE = 3


def without_copies(samples: Sequence[Sample]) -> list[Sample]:
    """Keep one of each picture, and take people who share a picture for one person, so that no fold splits them."""
    firsts: dict[str, Sample] = {}
    aliases: dict[str, str] = {}

    def true_name(person: str) -> str:
        while person in aliases:
            person = aliases[person]
        return person

    for sample in samples:
        first, other = true_name(firsts.setdefault(sample.fingerprint, sample).person), true_name(sample.person)
        if first != other:
            aliases[other] = first
    return [replace(sample, person=true_name(sample.person)) for sample in firsts.values()]


def fold_count(samples: Sequence[Sample]) -> int:
    return min(MOST_FOLDS, len({sample.person for sample in samples}))


def fit_in_folds(
    classifier: str, samples: Sequence[Sample], head_motion: HeadMotion | None = None, also: Sequence[Sample] = ()
) -> Iterator[tuple[Model, list[Sample]]]:
    """Yield the classifier fitted without some people, and their samples. `also` is part of every fit."""
    samples = without_copies(samples)
    check_fit(classifier, [*samples, *also])
    people = sorted({sample.person for sample in samples})
    if len(people) < LEAST_PEOPLE:
        raise MienError(f"Refitting without the person who is scored needs at least {LEAST_PEOPLE} people.")
    for fold in range(fold_count(samples)):
        left_out = set(people[fold::MOST_FOLDS])
        training = [sample for sample in (*samples, *also) if sample.person not in left_out]
        try:
            model = fit_model(classifier, training, "One fold.", head_motion)
        except MienError as error:
            raise MienError(f"Too little is left to fit on once those who are scored are left out. {error}") from error
        yield model, [sample for sample in samples if sample.person in left_out]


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
