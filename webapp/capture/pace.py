"""How well a stream is being served, and whether there is room for another."""

import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass

from webapp.capture.protocol import CREDITS

FLOOR_PER_S = 15
_QUEUEING_S = CREDITS / 30  # a camera of 30 frames a second then runs out of credit
_SUSTAINED = 0.85  # of what a good second serves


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


def has_room(delays_s: Sequence[float], served_per_s: float) -> bool:
    """Whether one more stream would leave every stream the floor's frame rate.

    While frames queue, what is served is all that can be, and one more stream would share it. The delays are the
    server's own, so a slow camera or network turns nobody away.

    >>> has_room([], 0), has_room([0.01] * 9, 90), has_room([0.4] * 9, 180), has_room([0.4] * 9, 160)
    (True, True, True, False)
    """
    is_queueing = bool(delays_s) and statistics.median(delays_s) > _QUEUEING_S
    return not is_queueing or _SUSTAINED * served_per_s / (len(delays_s) + 1) >= FLOOR_PER_S
