"""Labelled faces, and the neutral against which each is read."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from analysis.expression.appearance import Appearance


@dataclass(frozen=True, slots=True, eq=False)
class Sample:
    person: str
    label: str  # one of EXPRESSIONS
    appearance: Appearance
    fingerprint: str  # of the picture or row, by which a model knows what it was fitted on


def neutrals_by_person(samples: Sequence[Sample]) -> dict[str, list[Sample]]:
    neutrals = defaultdict(list)
    for sample in samples:
        if sample.label == "neutral":
            neutrals[sample.person].append(sample)
    return dict(neutrals)


def with_own_neutral(samples: Sequence[Sample]) -> Iterator[tuple[Sample, Appearance]]:
    """Yield each sample whose person has another, neutral, sample, with that person's face at rest.

    A sample is never part of its own neutral, nor is a copy of it: it would show no change, and be right for free.
    """
    neutrals = neutrals_by_person(samples)
    for sample in samples:
        others = [each.appearance for each in neutrals.get(sample.person, []) if each.fingerprint != sample.fingerprint]
        if others:
            yield sample, Appearance.median_of(others)
