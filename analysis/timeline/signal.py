"""How a signal declares itself. To add one, write a module in `signals/` and list it there."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, ClassVar, Generic, TypeVar

from analysis.expression.models import Model
from analysis.expression.neutral import Neutral
from analysis.eyes.calibration import Calibration
from analysis.face.landmarks import is_whole_mesh
from analysis.face.observation import Face, Observation
from analysis.face.status import Status
from analysis.timeline.layout import Cell, Column, Event, EventKind, Lane
from analysis.timeline.log import CalibrationChoice, NeutralChoice, Record, VoiceChoice
from analysis.voice.models import VoiceModel
from analysis.voice.statistics import OwnVoice

T = TypeVar("T")


class Family(StrEnum):
    """What a session may measure beyond the face's landmarks and pose."""

    EXPRESSION = "expression"
    ACTION_UNITS = "action_units"
    EYES = "eyes"
    VOICE = "voice"
    STIMULI = "stimuli"


@dataclass(frozen=True, slots=True)
class Basis:
    """What frames are read against: the model, and the choices in force at a point of the log."""

    model: Model
    neutral: Neutral | None
    calibration: Calibration | None = None
    voice_model: VoiceModel | None = None
    own_voice: OwnVoice | None = None

    @property
    def choices(self) -> list[Record]:
        """The records that lead to this basis."""
        return [
            NeutralChoice(0.0, self.neutral),
            CalibrationChoice(0.0, self.calibration),
            VoiceChoice(0.0, self.own_voice),
        ]


@dataclass(frozen=True, slots=True)
class Moment:
    time_s: float
    observation: Observation | None
    status: Status
    meanings: dict["Signal[Any]", Any] = field(default_factory=dict)

    @property
    def clear_face(self) -> Face | None:
        """The face, if it is seen well enough to be measured."""
        if self.observation and self.status in (Status.OK, Status.NO_NEUTRAL):
            return self.observation.face
        return None

    @property
    def clear_mesh(self) -> Face | None:
        """The clear face, if its locator gives every landmark."""
        face = self.clear_face
        return face if face and is_whole_mesh(face.landmarks) else None

    def meaning_for(self, signal: "Signal[T]") -> T | None:
        """Return what this frame means for a signal that is needed by the one that asks."""
        return self.meanings.get(signal)


class Reader(Generic[T]):
    """Reads one signal from frames in order. A new one starts whenever the neutral changes."""

    outlasts_neutral: ClassVar[bool] = False

    def __init__(self, basis: Basis) -> None:
        self.basis = basis
        self.events: list[Event] = []  # that have closed; the interpreter takes them away

    def read(self, moment: Moment) -> T | None:
        """Return what the frame means for this signal, or None to leave its columns empty."""
        raise NotImplementedError

    def hear(self, record: Record) -> None:
        """Take note of a record that is no frame."""

    def interrupt(self) -> None:
        """Close open events and forget: what follows, if anything, does not continue what came before."""

    def finish(self) -> None:
        """Close what is still open at the end of the log."""
        self.interrupt()

    @property
    def remembers_from_s(self) -> float | None:
        """The earliest time that still bears on what is to come. A resumed session is replayed from there."""
        return None


@dataclass(frozen=True, eq=False)
class Signal(Generic[T]):
    name: str
    start: Callable[[Basis], Reader[T]]
    columns: dict[Column, Callable[[T], Cell]]
    event_kinds: tuple[EventKind, ...] = ()
    lanes: tuple[Lane, ...] = ()
    needs: tuple["Signal[Any]", ...] = ()  # which read each frame before it does, if the session has them
    families: frozenset[Family] = frozenset()  # all of which a session must allow
    method: str = ""  # a sentence for a methods section
