"""The signals, in the order of their columns."""

from collections.abc import Collection
from typing import Any

from analysis.timeline.signal import Family, Signal
from analysis.timeline.signals import (
    action_units,
    direction,
    expression,
    faces,
    fusion,
    gaze,
    head,
    lids,
    measures,
    speech,
    stimuli,
    voice,
)

SIGNALS: tuple[Signal[Any], ...] = (
    *(expression.SIGNAL, head.SIGNAL, measures.SIGNAL, faces.SIGNAL, speech.SIGNAL),
    *(lids.SIGNAL, direction.SIGNAL, gaze.SIGNAL),
    *(action_units.SIGNAL, action_units.INTENSITY),
    *(voice.SIGNAL, fusion.SIGNAL),
    stimuli.SIGNAL,
)
WITHOUT_SOUND = (Family.EXPRESSION, Family.ACTION_UNITS, Family.EYES)
WITH_SOUND = (*WITHOUT_SOUND, Family.VOICE)


def signals_of(families: Collection[str]) -> list[Signal[Any]]:
    """Return the signals that a session may have."""
    return [signal for signal in SIGNALS if signal.families.issubset(families)]
