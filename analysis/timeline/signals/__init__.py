"""The signals, in the order of their columns."""

from typing import Any

from analysis.timeline.signal import Signal
from analysis.timeline.signals import direction, expression, faces, gaze, head, lids, measures

SIGNALS: tuple[Signal[Any], ...] = tuple(
    module.SIGNAL for module in (expression, head, measures, faces, lids, direction, gaze)
)
