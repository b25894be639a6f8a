"""The signals, in the order of their columns."""

from typing import Any

from analysis.timeline.signal import Signal
from analysis.timeline.signals import expression, faces, head, measures

SIGNALS: tuple[Signal[Any], ...] = (expression.SIGNAL, head.SIGNAL, measures.SIGNAL, faces.SIGNAL)
