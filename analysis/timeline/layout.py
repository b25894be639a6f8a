"""What a timeline holds: its columns, its kinds of event, and the lanes that show them.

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
    title: str = ""  # a column with a title is summarised on the session's page
    levels: tuple[str, ...] = ()  # what a text column can hold, if summaries are to give the time in each
    is_of_face: bool = True  # so that its mean is over the frames whose face was read

    def __post_init__(self) -> None:
        object.__setattr__(self, "levels", tuple(map(str, self.levels)))


@dataclass(frozen=True, slots=True)
class EventKind:
    name: str
    description: str
    details: tuple[Column, ...] = ()
    title: str = field(kw_only=True)  # of its lane
    watched_in: str = ""  # a column that has a value whenever such an event could be seen; summaries count these kinds


@dataclass(frozen=True, slots=True)
class Lane:
    """Numeric columns drawn as curves on one scale, or one text column drawn as runs."""

    title: str
    columns: tuple[str, ...]
    bounds: tuple[float, float] | None = None  # None fits the scale to the session
    is_shown: bool = False  # before the user has chosen


@dataclass(frozen=True, slots=True)
class Event:
    kind: str
    onset_s: float
    duration_s: float
    label: str
    details: Mapping[str, Cell] = field(default_factory=dict)  # by the names in its kind's `details`

    @property
    def offset_s(self) -> float:
        return self.onset_s + self.duration_s


@dataclass(frozen=True, slots=True)
class Layout:
    columns: tuple[Column, ...]
    event_kinds: tuple[EventKind, ...]
    lanes: tuple[Lane, ...]
    methods: tuple[str, ...] = ()  # sentences for a methods section

    @property
    def lane_columns(self) -> list[str]:
        return list(dict.fromkeys(name for lane in self.lanes for name in lane.columns))

    def to_data(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        return cls(
            columns=tuple(Column(**column) for column in data["columns"]),
            event_kinds=tuple(
                EventKind(**{**kind, "details": tuple(Column(**column) for column in kind["details"])})
                for kind in data["event_kinds"]
            ),
            lanes=tuple(
                Lane(lane["title"], tuple(lane["columns"]), lane["bounds"] and tuple(lane["bounds"]), lane["is_shown"])
                for lane in data["lanes"]
            ),
            methods=tuple(data["methods"]),
        )
