"""How the measures of a resting face stray when the head turns, because the mesh is not perfectly rigid."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from analysis.expression.appearance import Appearance
from analysis.expression.measures import MEASURES
from analysis.expression.plain import Array, Data, from_plain, to_plain

STILL_SHARE = 0.5  # of the covariance, is there even in the neutral's own pose: glances, breath, changing light
DECORRELATION = 0.2  # another face strays in other directions than the one that was filmed


@dataclass(frozen=True, slots=True, eq=False)
class HeadMotion:
    covariance: Array
    typical_turn_deg: float

    @classmethod
    def fit(cls, moving: Sequence[Appearance], rest: Appearance) -> Self:
        """Fit to the frames of a face that stays at rest while the head moves."""
        changes = np.array([each.measures - rest.measures for each in moving])
        moments = changes.T @ changes / len(changes)
        covariance = (1 - DECORRELATION) * moments + DECORRELATION * np.diag(np.diag(moments))
        return cls(covariance, float(np.sqrt(np.mean([each.turn_from_deg(rest) ** 2 for each in moving]))))

    def share_at(self, turn_deg: float) -> float:
        """Return the multiple of the covariance to expect when the head is this far from the neutral's pose."""
        return STILL_SHARE + (turn_deg / self.typical_turn_deg) ** 2

    def to_data(self) -> Data:
        return {"typical_turn_deg": to_plain(self.typical_turn_deg), "covariance": to_plain(self.covariance)}

    @classmethod
    def from_data(cls, data: Data) -> Self:
        return cls(from_plain(data["covariance"], len(MEASURES), len(MEASURES)), float(data["typical_turn_deg"]))
