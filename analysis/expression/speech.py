"""Keeps speech out of expression. A speaking mouth opens as in surprise, but never holds a shape."""

import math
from collections import deque
from dataclasses import replace
from enum import Enum, auto

import numpy as np

from analysis.expression.appearance import Appearance
from analysis.expression.measures import INDEX, NAMES

MEMORY_S = 1.0
HOLD_S = 0.3  # no sound of ordinary speech holds the mouth still for longer
LEAST_SWING = 0.025  # of the gap between the lips: about 2 mm
LEAST_WIDENING = 0.05
LONGEST_SWING_S = 0.35  # speech has three to seven syllables a second
LEAST_SWINGS = 3
LONGEST_STEP_S = 0.2

# What a posed smile does to the lower face, on average. Speech can do some of it too, as in "ee".
_SMILE = {
    "mouth_width": 0.11,
    "mouth_height": 0.045,
    "mouth_corner_to_eye": -0.079,
    "lip_gap": 0.06,
    "nose_to_lip": -0.026,
    "corner_lift": 0.053,
    "eye_to_nose_wing": -0.017,
    "nose_width": 0.042,
    "nose_to_chin": 0.021,
    "lip_thickness": -0.015,
}
_SMILE_IN_SPEECH = 0.3
_LOWER_FACE = np.array([name in _SMILE for name in NAMES])
_SMILE_CHANGE = np.array([_SMILE.get(name, 0.0) for name in NAMES])


class Speech(Enum):
    NONE = auto()
    POSSIBLE = auto()  # the mouth is on the move, and only time will tell why
    SURE = auto()


class LipWatcher:
    def __init__(self) -> None:
        self._recent: deque[tuple[float, float, float]] = deque()

    def judge(self, time_s: float, lip_gap: float, mouth_width: float, *, hears_voice: bool) -> Speech | None:
        """Take the next frame. One frame alone cannot tell. A voice is someone else's if these lips have been still."""
        recent = self._recent
        if recent and time_s - recent[-1][0] > LONGEST_STEP_S:
            recent.clear()
        recent.append((time_s, lip_gap, mouth_width))
        while time_s - recent[0][0] > MEMORY_S:
            recent.popleft()
        if len(recent) == 1:
            return None
        is_new = time_s - recent[0][0] < HOLD_S
        if not (is_new or self._moved_since(-math.inf)):
            return Speech.NONE
        if hears_voice:
            return Speech.SURE
        if not (is_new or self._moved_since(time_s - HOLD_S)):
            return Speech.NONE
        return Speech.SURE if self._quick_swings() >= LEAST_SWINGS else Speech.POSSIBLE

    def _moved_since(self, since_s: float) -> bool:
        _, gaps, widths = zip(*[frame for frame in self._recent if frame[0] >= since_s], strict=True)
        return bool(max(gaps) - min(gaps) > LEAST_SWING or max(widths) - min(widths) > LEAST_WIDENING)

    def _quick_swings(self) -> int:
        """Count the turns from opening to closing, or back, that come soon after the turn before."""
        count, way, turned_s = 0, 0, self._recent[0][0]
        far_s, far = self._recent[0][:2]
        for time_s, gap, _ in self._recent:
            if way * (gap - far) > 0:
                far_s, far = time_s, gap
            elif abs(gap - far) > LEAST_SWING:
                count += way == 0 or far_s - turned_s <= LONGEST_SWING_S
                turned_s = far_s if way else time_s
                way, far_s, far = 1 if gap > far else -1, time_s, gap
        return count


def without_speech(face: Appearance, rest: Appearance) -> Appearance:
    """Return the face with its lower half at rest, but for a smile that is broader than speech can be."""
    change = face.measures - rest.measures
    smile = min(change.item(INDEX[name]) / _SMILE[name] for name in ("mouth_width", "corner_lift"))
    lower_face = rest.measures + (smile if smile > _SMILE_IN_SPEECH else 0.0) * _SMILE_CHANGE
    return replace(face, measures=np.where(_LOWER_FACE, lower_face, face.measures))
