"""Mien's own tables, a row for each frame and for each event, and the codebook that describes them."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from analysis import VERSION
from analysis.timeline.export.source import Source, event_kinds, reading_columns
from analysis.timeline.export.table import header_line, row_lines
from analysis.timeline.layout import Cell, Column
from analysis.timeline.readings import Readings

SOURCE = Column("source", "The session's identifier, or the file's path below the inputs' common folder.")
_EVENT_COLUMNS = (
    Column("kind", "What sort of event it is; see event_kinds."),
    Column("onset_s", "When it began, from the start.", 4, "seconds"),
    Column("duration_s", "How long it lasted.", 4, "seconds"),
    Column("label", "What it was; see event_kinds."),
)


def frames_csv(sources: Sequence[Source]) -> Iterator[str]:
    columns = reading_columns(sources)
    yield header_line([SOURCE, *columns])
    for source in sources:
        for block in source.readings():
            cells = ([source.name] * len(block), *(_cells(block, column) for column in columns))
            yield row_lines([SOURCE, *columns], zip(*cells, strict=True))


def events_csv(sources: Sequence[Source]) -> Iterator[str]:
    details = _detail_columns(sources)
    columns, names = [SOURCE, *_EVENT_COLUMNS, *details], [column.name for column in details]
    yield header_line(columns)
    for source in sources:
        rows = (
            (source.name, each.kind, each.onset_s, each.duration_s, each.label, *map(each.details.get, names))
            for each in source.events()
        )
        yield row_lines(columns, rows)


def codebook_json(sources: Sequence[Source]) -> Iterator[str]:
    codebook = {
        "exported_by": f"Mien {VERSION}",
        "missing_values": "An empty cell was not measured.",
        "columns": {
            "frames.csv": _describe([SOURCE, *reading_columns(sources)]),
            "events.csv": _describe([SOURCE, *_EVENT_COLUMNS, *_detail_columns(sources)]),
        },
        "event_kinds": {kind.name: kind.description for kind in event_kinds(sources)},
        "sources": {source.name: _provenance(source) for source in sources},
    }
    yield json.dumps(codebook, indent=2, ensure_ascii=False) + "\n"


FILES: dict[str, Callable[[Sequence[Source]], Iterator[str]]] = {
    "frames.csv": frames_csv,
    "events.csv": events_csv,
    "codebook.json": codebook_json,
}


def _cells(block: Readings, column: Column) -> Sequence[Cell]:
    if column.name in block.numbers:
        return list(block.numbers[column.name].tolist())
    return block.texts.get(column.name) or [None] * len(block)


def _detail_columns(sources: Sequence[Source]) -> list[Column]:
    return list({column.name: column for kind in event_kinds(sources) for column in kind.details}.values())


def _describe(columns: Sequence[Column]) -> dict[str, dict[str, str]]:
    return {
        column.name: {
            "description": column.description,
            "type": "text" if column.decimals is None else "number",
            "unit": column.unit,
        }
        for column in columns
    }


def _provenance(source: Source) -> dict[str, Any]:
    return asdict(source.provenance) | {"neutrals": [neutral.to_data() for neutral in source.provenance.neutrals]}
