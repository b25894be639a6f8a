"""Splits by person, so that no classifier is scored on someone whom its fit saw."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from analysis.errors import MienError
from analysis.evaluation.dataset import AnySample, Kind_co

MOST_FOLDS = 20
LEAST_PEOPLE = 3

M = TypeVar("M")


def without_copies(samples: Sequence[Kind_co]) -> list[Kind_co]:
    """Keep one of each file, and take people who share a file for one person, so that no fold splits them."""
    firsts: dict[str, Kind_co] = {}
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


def fold_count(samples: Sequence[AnySample]) -> int:
    return min(MOST_FOLDS, len({sample.person for sample in samples}))


def in_folds(
    samples: Sequence[Kind_co], fit: Callable[[list[Kind_co]], M], also: Sequence[Kind_co] = ()
) -> Iterator[tuple[M, list[Kind_co]]]:
    """Yield a model fitted without some people, and their samples. `also` is part of every fit."""
    samples = without_copies(samples)
    people = sorted({sample.person for sample in samples})
    if len(people) < LEAST_PEOPLE:
        raise MienError(f"Refitting without the person who is scored needs at least {LEAST_PEOPLE} people.")
    for fold in range(fold_count(samples)):
        left_out = set(people[fold::MOST_FOLDS])
        training = [sample for sample in (*samples, *also) if sample.person not in left_out]
        try:
            model = fit(training)
        except MienError as error:
            raise MienError(f"Too little is left to fit on once those who are scored are left out. {error}") from error
        yield model, [sample for sample in samples if sample.person in left_out]
