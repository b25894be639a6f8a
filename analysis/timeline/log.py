"""The records of a session's log. The log is kept for good; everything else can be made again from it."""

from dataclasses import dataclass
from enum import StrEnum

from analysis.expression.neutral import Neutral
from analysis.eyes.calibration import Calibration
from analysis.face.observation import Observation


class GapCause(StrEnum):
    PAUSED = "paused"
    TAB_HIDDEN = "tab_hidden"
    ASLEEP = "asleep"
    CAMERA_LOST = "camera_lost"
    CAMERA_CHANGED = "camera_changed"
    DISCONNECTED = "disconnected"
    PAGE_CLOSED = "page_closed"
    NO_FRAMES = "no_frames"


@dataclass(frozen=True, slots=True)
class Frame:
    time_s: float
    index: int
    observation: Observation | None  # None when no worker answered
    skipped: int = 0  # the camera's frames just before this one that were not sent


@dataclass(frozen=True, slots=True)
class NeutralChoice:
    """From here on, expression is change from this neutral."""

    time_s: float
    neutral: Neutral | None  # None withdraws the one before, as when the camera changes


@dataclass(frozen=True, slots=True)
class CalibrationChoice:
    """From here on, gaze is placed on the screen by this calibration, unless it was rejected."""

    time_s: float
    calibration: Calibration | None  # None ends the one before, as when the window changes


@dataclass(frozen=True, slots=True)
class Interruption:
    """No frames follow for a while. The next frame ends the gap."""

    time_s: float
    cause: GapCause


@dataclass(frozen=True, slots=True)
class Stop:
    """The user ended the session, and with it any gap."""

    time_s: float


Record = Frame | NeutralChoice | CalibrationChoice | Interruption | Stop
