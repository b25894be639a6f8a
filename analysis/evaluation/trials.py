"""Puts a classifier to the test on people whom its fit never saw."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from analysis.errors import MienError
from analysis.evaluation.scores import Outcome
from analysis.expression.appearance import Appearance
from analysis.expression.labels import UNKNOWN
from analysis.expression.models import Model, fit_model
from analysis.expression.reader import ExpressionReading
from analysis.expression.samples import Sample, neutrals_by_person, with_own_neutral

MOST_FOLDS = 20
LEAST_PEOPLE = 3


@dataclass(frozen=True, slots=True)
class Trial:
    outcomes: tuple[Outcome, ...]
    folds: int  # 0 when the model was scored as it is


def evaluate(model: Model, samples: Sequence[Sample], *, refit: bool = False) -> Trial:
    """Score a model as it is or, if it was fitted on any of the samples, its classifier refitted in folds."""
    if not refit and model.fingerprints.isdisjoint(sample.fingerprint for sample in samples):
        trial = Trial(tuple(try_out(model, samples)), folds=0)
    else:
        folds = list(fit_in_folds(model, samples))
        trial = Trial(tuple(each for fitted, held_out in folds for each in try_out(fitted, held_out)), len(folds))
    if not trial.outcomes:
        raise MienError("There is nothing to score: a person's only neutral sample cannot be compared with itself.")
    return trial


def fit_in_folds(
    model: Model, samples: Sequence[Sample], also: Sequence[Sample] = ()
) -> Iterator[tuple[Model, list[Sample]]]:
    """Yield the model's classifier fitted without some people, and their samples. `also` is part of every fit."""
    people = sorted({sample.person for sample in samples})
    if len(people) < LEAST_PEOPLE:
        raise MienError(f"Refitting without the person who is scored needs at least {LEAST_PEOPLE} people.")
    for fold in range(min(MOST_FOLDS, len(people))):
        left_out = set(people[fold::MOST_FOLDS])
        held_out = [sample for sample in samples if sample.person in left_out]
        # The same picture under another person's name would leak into the fit.
        hidden = {sample.fingerprint for sample in held_out}
        training = [sample for sample in (*samples, *also) if sample.fingerprint not in hidden]
        yield fit_model(model.classifier, training, model.background.head_motion, "One fold."), held_out


def try_out(model: Model, samples: Sequence[Sample]) -> list[Outcome]:
    """Read each sample against its person's neutral or, if the person has none, against the population's."""
    have_neutral = neutrals_by_person(samples)
    return [outcome_of(model, sample, rest) for sample, rest in with_own_neutral(samples)] + [
        outcome_of(model, sample, None) for sample in samples if sample.person not in have_neutral
    ]


def outcome_of(model: Model, sample: Sample, rest: Appearance | None) -> Outcome:
    cues = model.background.cues(sample.appearance, rest)
    reading = ExpressionReading.of(model.method.weigh([cues]), cues)
    answer = () if reading.answer == UNKNOWN else tuple(reading.answer.split("|"))
    return Outcome(sample.person, sample.label, reading.likeliest, answer)
