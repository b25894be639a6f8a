"""How a signal declares itself. To add one, write a module in `signals/` and list it there."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from analysis.expression.models import Model
from analysis.expression.neutral import Neutral
from analysis.face.observation import Face, Observation
from analysis.face.status import Status
from analysis.timeline.layout import Cell, Column, Event, EventKind, Lane

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


@dataclass(frozen=True, slots=True)
class Basis:
    """What frames are read against. Every reader starts afresh when it changes."""

    model: Model
    neutral: Neutral | None


@dataclass(frozen=True, slots=True)
class Moment:
    time_s: float
    observation: Observation | None
    status: Status

    @property
    def clear_face(self) -> Face | None:
        """The face, if it is seen well enough to be measured."""
        if self.observation and self.status in (Status.OK, Status.NO_NEUTRAL):
            return self.observation.face
        return None


class Reader(Protocol[T_co]):
    def read(self, moment: Moment) -> T_co | None:
        """Return what the frame means for this signal, or None to leave its columns empty."""

    def interrupt(self) -> None:
        """Close open events and forget: what follows, if anything, does not continue what came before."""

    def take_events(self) -> list[Event]:
        """Return the events that have closed since the last call."""

    @property
    def remembers_from_s(self) -> float | None:
        """The earliest time that still bears on what is to come. A resumed session is replayed from there."""


@dataclass(frozen=True)
class Signal(Generic[T]):
    name: str
    start: Callable[[Basis], Reader[T]]
    columns: dict[Column, Callable[[T], Cell]]
    event_kinds: tuple[EventKind, ...] = ()
    lanes: tuple[Lane, ...] = ()


@dataclass(frozen=True)
class Memoryless(Generic[T]):
    """The reader of a signal that needs nothing but the frame itself."""

    read: Callable[[Moment], T | None]
    remembers_from_s: None = None

    def interrupt(self) -> None:
        pass

    def take_events(self) -> list[Event]:
        return []
