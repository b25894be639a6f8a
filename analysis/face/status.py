"""Whether an observation can be read, and what a person at the camera can do about it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from analysis.face.landmarks import eye_distance_px
from analysis.face.observation import Face, Observation


class Status(StrEnum):
    OK = "ok"
    NO_FACE = "no_face"
    TOO_SMALL = "too_small"
    OUT_OF_VIEW = "out_of_view"
    TOO_DARK = "too_dark"
    TOO_BRIGHT = "too_bright"
    BLURRED = "blurred"
    TURNED = "turned"
    COVERED = "covered"
    NO_NEUTRAL = "no_neutral"
    LOST = "lost"
    NO_PICTURE = "no_picture"


MEANING: dict[Status, str] = {
    Status.OK: "the face was read",
    Status.NO_FACE: "no face was found",
    Status.TOO_SMALL: "the face is too small in the picture",
    Status.OUT_OF_VIEW: "part of the face is outside the picture",
    Status.TOO_DARK: "there is too little light on the face",
    Status.TOO_BRIGHT: "the face is washed out by light",
    Status.BLURRED: "the face is blurred",
    Status.TURNED: "the head is turned too far from the camera",
    Status.COVERED: "something hides the eyes or the mouth",
    Status.NO_NEUTRAL: "there is no face at rest to compare with yet",
    Status.LOST: "the frame was lost before it could be analysed",
    Status.NO_PICTURE: "there is only sound",
}


@dataclass(frozen=True, slots=True)
class _Check:
    """A value that earns advice once it passes `advise_at`, and a status once it goes on past `refuse_at`."""

    status: Status
    value: Callable[[Face], float]
    advise_at: float
    refuse_at: float
    advice: str

    def passes(self, face: Face, limit: float) -> bool:
        """What was not measured passes."""
        return not (self.value(face) > limit if self.refuse_at > self.advise_at else self.value(face) < limit)


# Causes come before their effects: a dark or tiny face also looks blurred, and a blurred one covered.
_CHECKS = (
    _Check(Status.OUT_OF_VIEW, lambda face: face.quality.in_view, 0.995, 0.97, "Move to the middle of the picture"),
    _Check(Status.TOO_SMALL, lambda face: eye_distance_px(face.landmarks), 40, 24, "Move closer"),
    _Check(Status.TOO_DARK, lambda face: face.quality.brightness, 0.2, 0.12, "Add light in front of you"),
    _Check(Status.TOO_BRIGHT, lambda face: face.quality.glare, 0.3, 0.6, "Turn down the light on your face"),
    _Check(Status.TURNED, lambda face: abs(face.pose.yaw_deg), 20, 35, "Face the camera"),
    _Check(Status.TURNED, lambda face: abs(face.pose.pitch_deg), 22, 35, "Put the camera level with your eyes"),
    _Check(Status.BLURRED, lambda face: face.quality.sharpness, 0.35, 0.32, "Hold still, or clean the camera's lens"),
    _Check(Status.COVERED, lambda face: face.quality.cover, 0.4, 0.5, "Keep your eyes and mouth uncovered"),
)


def status_of(observation: Observation) -> Status:
    face = observation.face
    if face is None:
        return Status.NO_FACE if observation.width_px else Status.NO_PICTURE
    return next((check.status for check in _CHECKS if not check.passes(face, check.refuse_at)), Status.OK)


def framing_advice(observation: Observation) -> str | None:
    """Return what to tell the person at the camera, or None if all is well. Advice comes before readings stop."""
    face = observation.face
    if face is None:
        return "Look into the camera, with light on your face"
    refused = [check for check in _CHECKS if not check.passes(face, check.refuse_at)]
    doubtful = [check for check in _CHECKS if not check.passes(face, check.advise_at)]
    return next((check.advice for check in refused + doubtful), None)
