"""One person's face at rest, from frames that are meant to show it or by searching a video."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Self

import numpy as np

from analysis.errors import MienError
from analysis.expression.appearance import Appearance
from analysis.expression.measures import INDEX, NAMES
from analysis.expression.plain import Data
from analysis.face.observation import Face

if TYPE_CHECKING:
    from analysis.expression.models import Model

MOVEMENT_LIMIT = 0.04  # in the measures' unit: about 3.5 mm
SEARCH_SPAN_S = 0.5
SEARCH_STEP_S = 0.1


class Origin(StrEnum):
    POSED = "posed"  # live, when asked to relax
    CHOSEN = "chosen"  # a span that the user gave
    PICTURE = "picture"
    FOUND = "found"  # by searching the video
    POPULATION = "population"


@dataclass(frozen=True, slots=True, eq=False)
class Neutral:
    origin: Origin
    span_s: tuple[float, float] | None
    doubt: str | None  # why this may not be a face at rest
    appearance: Appearance

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Neutral) and self.to_data() == other.to_data()

    def to_data(self) -> Data:
        return {
            "origin": self.origin.value,
            "span_s": list(self.span_s) if self.span_s else None,
            "doubt": self.doubt,
            "measures": dict(zip(NAMES, self.appearance.measures.tolist(), strict=True)),
            "yaw_deg": self.appearance.yaw_deg,
            "pitch_deg": self.appearance.pitch_deg,
            "nasal_root_edges": self.appearance.nasal_root_edges,
        }

    @classmethod
    def from_data(cls, data: Data) -> Self:
        measures = np.array([data["measures"][name] for name in NAMES], dtype=np.float64)
        appearance = Appearance(measures, data["yaw_deg"], data["pitch_deg"], data["nasal_root_edges"])
        span_s = data["span_s"]
        return cls(Origin(data["origin"]), (span_s[0], span_s[1]) if span_s else None, data["doubt"], appearance)


def neutral_from(faces: Sequence[Face], origin: Origin, span_s: tuple[float, float] | None, model: Model) -> Neutral:
    """Return the neutral that some faces show, with a doubt if they moved or are plainly not at rest."""
    if not faces:
        raise MienError("No face could be read where the neutral was to be taken.")
    return _neutral_of([Appearance.of(face) for face in faces], origin, span_s, model)


class NeutralSearch:
    """Finds the short span of a video that is most like a face at rest. Memory does not grow with the video."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._span: deque[tuple[float, Appearance]] = deque()
        self._next_look_s = -np.inf
        self._best: tuple[tuple[bool, float], Neutral] | None = None

    def add(self, time_s: float, face: Face) -> None:
        """Take the next usable frame."""
        if self._span and time_s - self._span[0][0] > SEARCH_SPAN_S and time_s >= self._next_look_s:
            self._best = self._best_with_span()
            self._next_look_s = time_s + SEARCH_STEP_S
        self._span.append((time_s, Appearance.of(face)))
        while time_s - self._span[0][0] > SEARCH_SPAN_S:
            self._span.popleft()

    def result(self) -> Neutral | None:
        """Return the best span so far, or None if there was no face."""
        return self._best_with_span()[1] if self._span else None

    def _best_with_span(self) -> tuple[tuple[bool, float], Neutral]:
        appearances = [appearance for _, appearance in self._span]
        neutral = _neutral_of(appearances, Origin.FOUND, (self._span[0][0], self._span[-1][0]), self._model)
        unrest = self._model.background.population.strangeness(neutral.appearance.measures)
        rank = (neutral.doubt is not None, unrest)
        return self._best if self._best and self._best[0] <= rank else (rank, neutral)


def _neutral_of(
    appearances: Sequence[Appearance], origin: Origin, span_s: tuple[float, float] | None, model: Model
) -> Neutral:
    typical = Appearance.median_of(appearances)
    doubt = model.background.population.objection_to(typical.measures)
    if doubt is None and _movement(appearances, typical) > MOVEMENT_LIMIT:
        doubt = "the face moved"
    return Neutral(origin, span_s, doubt, typical)


def _movement(appearances: Sequence[Appearance], typical: Appearance) -> float:
    """Return how far the liveliest measure strays, apart from the eyelids and a few bad frames."""
    strays = np.abs([each.measures - typical.measures for each in appearances])
    strays[:, INDEX["eye_opening"]] = 0
    return float(np.sort(strays.max(axis=1))[int(0.8 * (len(strays) - 1))])
