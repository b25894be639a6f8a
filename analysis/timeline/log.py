"""The records of a session's log. The log is kept for good; everything else can be made again from it."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from analysis.expression.neutral import Neutral
from analysis.eyes.calibration import Calibration
from analysis.face.observation import Observation
from analysis.voice.statistics import OwnVoice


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


@dataclass(frozen=True, slots=True, eq=False)
class Sound:
    """The features of a moment of sound, a row for each hundredth of a second. They do not hold its words."""

    time_s: float  # its place in the log: the time of a frame beside it
    first_s: float  # of its first row
    rows: NDArray[np.int16]


@dataclass(frozen=True, slots=True)
class VoiceChoice:
    """From here on, the voice is heard as change from the speaker's own."""

    time_s: float
    voice: OwnVoice | None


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


class Action(StrEnum):
    STIMULUS = "stimulus"  # these two begin an item
    STEP = "step"
    HOLD = "hold"
    GO_ON = "go_on"
    END = "end"


@dataclass(frozen=True, slots=True)
class Cue:
    """Something that a study's page did."""

    time_s: float  # its place in the log: the time of a frame beside it
    at_s: float  # when it happened
    action: Action
    item: int
    label: str = ""
    answer: int | None = None
    rectangle_px: tuple[float, ...] = ()  # left, top, width and height of what is shown


@dataclass(frozen=True, slots=True)
class Interruption:
    """No frames follow for a while. The next frame ends the gap."""

    time_s: float
    cause: GapCause


@dataclass(frozen=True, slots=True)
class Stop:
    """The user ended the session, and with it any gap."""

    time_s: float


Record = Frame | Sound | VoiceChoice | NeutralChoice | CalibrationChoice | Cue | Interruption | Stop
