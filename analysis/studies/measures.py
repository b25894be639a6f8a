"""What a study's results follow through each stimulus."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.action_units.units import ESTIMATED
from analysis.expression.labels import EXPRESSIONS
from analysis.face.status import Status
from analysis.timeline.readings import Readings
from analysis.timeline.signal import Family


@dataclass(frozen=True, slots=True)
class Measure:
    name: str  # of a timeline's column
    title: str
    family: Family
    most: float  # the least is 0

    def of(self, block: Readings) -> NDArray[np.float64]:
        """Return its value in each frame, or NaN."""
        values = block.numbers.get(self.name, np.full(len(block), np.nan))
        if self is BLINKS:
            values = 60 * values / block.numbers["interval_s"].clip(1e-4)
        return values if self.family is Family.VOICE else np.where(is_read(block), values, np.nan)


def is_read(block: Readings) -> NDArray[np.bool_]:
    return np.array([status == Status.OK for status in block.texts["status"]], np.bool_)


BLINKS = Measure("blink", "Blinks a minute", Family.EYES, np.inf)
MEASURES = (
    *(Measure(f"p_{name}", name.title(), Family.EXPRESSION, 1) for name in EXPRESSIONS),
    *(Measure(unit.name, f"AU {unit.number}, {unit.words}", Family.ACTION_UNITS, 5) for unit in ESTIMATED),
    Measure("eye_closure", "Closure of the eyes", Family.EYES, 1),
    BLINKS,
    Measure("voice_heard", "Share of speech", Family.VOICE, 1),
)
