"""Stays with one person from frame to frame."""

import math
from dataclasses import dataclass

from analysis.face.locators import Locator
from analysis.face.observation import Observation
from analysis.face.picture import Picture
from analysis.face.region import Region

SURVEY_EVERY_S = 1.0
_WAIT_ALONE_S = 0.3  # short, because a lone face that turns up elsewhere is most likely the same person's
_WAIT_IN_COMPANY_S = 10.0


@dataclass(frozen=True, slots=True)
class Trail:
    """What earlier frames say about where the person is. `Trail()` knows nothing."""

    hint: Region | None = None
    seen_s: float = -math.inf
    in_company: bool = False


def follow(trail: Trail, observation: Observation, time_s: float) -> Trail:
    """Return the trail after one more frame; its `hint` is for the next.

    A lost face keeps its place for a while, so that nobody else is taken for it.
    """
    if observation.face is not None:
        in_company = trail.in_company if observation.face_count is None else observation.face_count > 1
        return Trail(Region.around(observation.face.landmarks), time_s, in_company)
    wait_s = _WAIT_IN_COMPANY_S if trail.in_company else _WAIT_ALONE_S
    return trail if time_s - trail.seen_s < wait_s else Trail()


class Tracker:
    """Observes the frames of one video, in order."""

    def __init__(self, locator: Locator) -> None:
        self._locator = locator
        self._trail = Trail()
        self._surveyed_s = -math.inf

    def observe(self, picture: Picture, time_s: float) -> Observation:
        survey = time_s - self._surveyed_s >= SURVEY_EVERY_S
        observation = self._locator.observe(picture, self._trail.hint, survey=survey)
        if observation.face_count is not None:
            self._surveyed_s = time_s
        self._trail = follow(self._trail, observation, time_s)
        return observation
