"""A coding's way through the search."""

from collections.abc import Sequence

import numpy as np

from analysis.coding.search import GRADES, Search
from analysis.errors import MienError
from webapp.accounts.visitor import Visitor
from webapp.coding.bases import Case, cases_for
from webapp.coding.models import Coding, Item
from webapp.datasets.models import Dataset

MOST_ROUNDS = 100


def begin(item: Item, visitor: Visitor, dataset: Dataset | None = None, *, at_random: bool = False) -> None:
    """Show a first round. A code that is saved stays until another is, and so does its having been seeded."""
    is_seeded = bool(item.estimate) and not at_random
    coding, _ = item.codings.get_or_create(coder=visitor.become_owner())
    coding.dataset, coding.is_seeded = dataset, is_seeded or (coding.is_seeded and bool(coding.code))
    if not (cases := cases_for(coding, visitor)):
        raise MienError("This base has no other coded face.")
    page = _search(cases).first_page(coding.seed if is_seeded else None)
    coding.pages, coding.grades, coding.draft = [[cases[place].key for place in page]], [{}], ""
    coding.save()


def breed(coding: Coding, cases: Sequence[Case]) -> None:
    """Add a round. A case that was left ungraded has the lowest grade."""
    if not coding.grades[-1]:
        raise MienError("Grade at least one face first.")
    if len(coding.pages) >= MOST_ROUNDS:
        raise MienError(f"A search has at most {MOST_ROUNDS} rounds. Accept the nearest face, and adjust it.")
    places = {case.key: place for place, case in enumerate(cases)}
    grades = [
        {places[key]: given.get(key, GRADES[0]) for key in page if key in places}
        for page, given in zip(coding.pages, coding.grades, strict=True)
    ]
    coding.pages.append([cases[place].key for place in _search(cases).next_page(grades)])
    coding.grades.append({})
    coding.save()


def shown(coding: Coding, cases: Sequence[Case]) -> list[Case]:
    """Return the latest round, less any case that has since been erased or withdrawn."""
    by_key = {case.key: case for case in cases}
    return [by_key[key] for page in coding.pages[-1:] for key in page if key in by_key]


def _search(cases: Sequence[Case]) -> Search:
    return Search([case.code for case in cases], np.random.default_rng())
