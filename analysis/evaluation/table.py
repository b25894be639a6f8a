"""A dataset that is a table: a row for each sample, with its person, its expression and the measures."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from analysis.errors import MienError
from analysis.evaluation.dataset import Dataset, expression_named, fingerprint_of
from analysis.expression.appearance import Appearance
from analysis.expression.labels import EXPRESSIONS
from analysis.expression.measures import NAMES
from analysis.expression.samples import Sample

COLUMNS = ("person", "expression", *NAMES)
LARGEST_TABLE_MB = 100
LARGEST_MEASURE = 3.0  # no distance on a face is three times that between the outer eye corners

_SEPARATORS = ",;\t|"
_MOST_TITLE_LINES = 50


def read_table(path: Path) -> Dataset:
    try:
        if path.stat().st_size > LARGEST_TABLE_MB * 1e6:
            raise MienError(f"{path} is larger than {LARGEST_TABLE_MB} MB.")
        lines = path.read_text(encoding="utf-8-sig").splitlines()
        header_line, separator, places = _find_header(lines)
        rows = csv.reader(lines[header_line:], delimiter=separator, skipinitialspace=True)
        width = len(next(rows))
        samples = [_sample(row, width, places, header_line + rows.line_num) for row in rows if "".join(row).strip()]
    except UnicodeDecodeError:
        raise MienError(f"{path} is not UTF-8 text. Save the table as CSV UTF-8.") from None
    except (OSError, csv.Error) as error:
        raise MienError(f"{path} cannot be read: {error}") from error
    if not samples:
        raise MienError(f"{path} has no rows below its header.")
    return Dataset(tuple(samples), {})


def _find_header(lines: Sequence[str]) -> tuple[int, str, list[int]]:
    """Return the header's line, its separator, and the place of each of `COLUMNS`."""
    candidates = [
        (number, separator, [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells])
        for number, line in enumerate(lines[:_MOST_TITLE_LINES])
        for separator in _SEPARATORS
        for cells in csv.reader([line], delimiter=separator, skipinitialspace=True)
    ]
    number, separator, names = max(candidates, key=lambda each: len({*COLUMNS} & {*each[2]}), default=(0, "", []))
    if missing := [column for column in COLUMNS if column not in names]:
        raise MienError(f"The table lacks these columns: {', '.join(missing)}.")
    if repeated := [column for column in COLUMNS if names.count(column) > 1]:
        raise MienError(f"The table has more than one column called {repeated[0]}.")
    return number, separator, [names.index(column) for column in COLUMNS]


def _sample(row: Sequence[str], width: int, places: Sequence[int], line: int) -> Sample:
    if len(row) <= max(places) or "".join(row[width:]).strip():
        raise MienError(f"Line {line} has {len(row)} cells, but the header has {width}.")
    person, expression, *cells = (row[place].strip() for place in places)
    label = expression_named(expression)
    if not person:
        raise MienError(f"Line {line} names no person.")
    if label is None:
        raise MienError(f"Line {line}: {expression!r} is not one of {', '.join(EXPRESSIONS)}.")
    measures = np.array([_number(cell, name, line) for cell, name in zip(cells, NAMES, strict=True)])
    return Sample(person.casefold(), label, Appearance(measures), fingerprint_of(str(measures.tolist()).encode()))


def _number(cell: str, name: str, line: int) -> float:
    try:
        # No measure reaches a thousand, so a comma can only be a decimal one.
        value = float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        raise MienError(f"Line {line}: {name} is {cell!r}, which is not a number.") from None
    if not abs(value) <= LARGEST_MEASURE:
        raise MienError(
            f"Line {line}: {name} is {cell}. Give it in units of the distance between the outer eye corners."
        )
    return value
