"""How well a stream is being served, and whether there is room for another."""

import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass

from webapp.capture.protocol import CREDITS

FLOOR_PER_S = 15


@dataclass(frozen=True, slots=True)
class Pace:
    frames_per_s: float
    skipped_per_s: float
    delay_s: float | None  # from a frame's arrival to its observation; None if no frame was observed


class PaceMeter:
    def __init__(self) -> None:
        self._since_s = time.monotonic()
        self._delays_s: list[float] = []
        self._skipped = 0

    def note(self, delay_s: float, skipped: int) -> None:
        self._delays_s.append(delay_s)
        self._skipped += skipped

    def take(self) -> Pace:
        """Return the pace since the last call."""
        delays_s, span_s = self._delays_s, time.monotonic() - self._since_s
        pace = Pace(len(delays_s) / span_s, self._skipped / span_s, statistics.median(delays_s) if delays_s else None)
        self._since_s, self._delays_s, self._skipped = self._since_s + span_s, [], 0
        return pace


def has_room(delays_s: Sequence[float]) -> bool:
    """Whether one more stream would leave every stream the floor's frame rate.

    Past capacity each stream has all its credits in use, so it gets CREDITS frames a delay, and the delay grows with
    the number of streams. The delay is the server's own, so one slow network turns nobody away.

    >>> has_room([]), has_room([0.4] * 9), has_room([0.5] * 9)
    (True, True, False)
    """
    count = len(delays_s)
    return not count or statistics.median(delays_s) * (count + 1) / count <= CREDITS / FLOOR_PER_S
