"""A dataset that is a table: a row for each sample, with its person, its expression and the measures."""

from pathlib import Path

import numpy as np

from analysis import tables
from analysis.evaluation.dataset import Dataset, expression_named, fingerprint_of
from analysis.expression.appearance import Appearance
from analysis.expression.labels import EXPRESSIONS
from analysis.expression.measures import NAMES
from analysis.expression.samples import Sample

COLUMNS = ("person", "expression", *NAMES)
LARGEST_MEASURE = 3.0  # no distance on a face is three times that between the outer eye corners


def read_table(path: Path) -> Dataset[Sample]:
    content = tables.table_bytes(path)
    with tables.naming(str(path)):
        table = tables.read_table(content, dict.fromkeys((*COLUMNS, "group"), ()), required=COLUMNS)
        return Dataset(tuple(map(_sample, table.rows)), {})


def _sample(row: tables.Row) -> Sample:
    label = expression_named(row["expression"])
    if not row["person"]:
        raise row.error("there is no person.")
    if label is None:
        raise row.error(f"{row['expression']!r} is not one of {', '.join(EXPRESSIONS)}.")
    measures = np.array([_measure(row, name) for name in NAMES])
    fingerprint = fingerprint_of(str(measures.tolist()).encode())
    return Sample(
        row["person"].casefold(), label, Appearance(measures), fingerprint, f"line {row.line}", row["group"].casefold()
    )


def _measure(row: tables.Row, name: str) -> float:
    try:
        # No measure reaches a thousand, so a comma can only be a decimal one.
        value = float(row[name].replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        raise row.error(f"{name} is {row[name]!r}, which is not a number.") from None
    if not abs(value) <= LARGEST_MEASURE:
        raise row.error(f"{name} is {row[name]}. Give it in units of the distance between the outer eye corners.")
    return value
