"""Spans in which the face is away from rest (Hammal 2006, 4.3)."""

from collections import defaultdict
from dataclasses import dataclass

from analysis.belief import EMPTY, plausibility
from analysis.expression.labels import SINGLETONS, label_of

LONGEST_BREAK_S = 0.55  # a shorter return to rest, or loss of the face, does not end an episode
SHORTEST_EPISODE_S = 0.25
LABEL_SHARE = 0.7  # of the best expression's support, makes another part of the label


@dataclass(frozen=True, slots=True)
class Episode:
    onset_s: float
    apex_s: float
    offset_s: float
    label: str


class OpenEpisode:
    """An episode so far, as running sums."""

    def __init__(self, time_s: float, intensity: float) -> None:
        self.onset_s = self.offset_s = self._apex_s = time_s
        self._last_intensity: float | None = intensity
        self._peak = self._shown_s = 0.0
        self._support: defaultdict[int, float] = defaultdict(float)

    def extend(self, time_s: float, answer: int, intensity: float) -> None:
        """Add a frame that is away from rest. Only what two frames in a row show counts, never a single one."""
        if self._last_intensity is not None:
            step_s, held = time_s - self.offset_s, min(intensity, self._last_intensity)
            self._shown_s += step_s
            # The way to and from the apex looks like many things, so the label leans on the strongest frames.
            self._support[answer] += step_s * held**2
            if held > self._peak:
                self._peak, self._apex_s = held, time_s if intensity == held else self.offset_s
        self.offset_s, self._last_intensity = time_s, intensity

    def rest(self) -> None:
        """Note a frame that may be at rest."""
        self._last_intensity = None

    def close(self) -> Episode | None:
        """Return the episode, unless it was too brief to be one."""
        if self._shown_s < SHORTEST_EPISODE_S:
            return None
        supports = [plausibility(self._support, expression) for expression in SINGLETONS]
        best = max(supports)
        answer = sum(bit for bit, support in zip(SINGLETONS, supports, strict=True) if support >= LABEL_SHARE * best)
        label = label_of(answer if best > self._support[EMPTY] else EMPTY)
        return Episode(self.onset_s, self._apex_s, self.offset_s, label)
