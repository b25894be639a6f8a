"""What a timeline holds: its columns and its kinds of event.

Storage, exports, the codebook and the pages all follow from a layout. Each timeline is stored with its own, so it
opens unchanged when later versions declare more.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Self

Cell = float | str | None
"""One value of a table. None is "not measured"."""


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    description: str
    decimals: int | None = None  # None for text
    unit: str = ""

    def cell(self, value: Cell) -> Cell:
        """Return the value at the precision at which it is shown, stored and exported."""
        if self.decimals is None or value is None:
            return value
        return round(float(value), self.decimals) + 0.0  # adding 0 turns -0.0 into 0.0


@dataclass(frozen=True, slots=True)
class EventKind:
    name: str
    description: str
    details: tuple[Column, ...] = ()


@dataclass(frozen=True, slots=True)
class Event:
    kind: str
    onset_s: float
    duration_s: float
    label: str
    details: Mapping[str, Cell] = field(default_factory=dict)  # by the names in its kind's `details`


@dataclass(frozen=True, slots=True)
class Layout:
    columns: tuple[Column, ...]
    event_kinds: tuple[EventKind, ...]

    def to_data(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        return cls(
            columns=tuple(Column(**column) for column in data["columns"]),
            event_kinds=tuple(
                EventKind(kind["name"], kind["description"], tuple(Column(**column) for column in kind["details"]))
                for kind in data["event_kinds"]
            ),
        )
