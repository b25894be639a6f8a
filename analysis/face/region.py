"""Where to look for a face."""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.face.landmarks import Point

MARGIN = 1.5
"""The mesh was trained on regions this many times the size of the face."""


@dataclass(frozen=True, slots=True)
class Region:
    """A square in the whole upright picture, turned clockwise by `angle_rad`."""

    centre_x_px: float
    centre_y_px: float
    side_px: float
    angle_rad: float

    @classmethod
    def around(cls, landmarks: NDArray[np.floating]) -> Self:
        """Return the region in which to look for this face in the next frame."""
        left, right, _, _ = cv2.minMaxLoc(landmarks[:, 0])
        top, bottom, _, _ = cv2.minMaxLoc(landmarks[:, 1])
        across, down, _ = (landmarks[Point.LEFT_EYE_OUTER] - landmarks[Point.RIGHT_EYE_OUTER]).tolist()
        side_px = MARGIN * max(right - left, bottom - top)
        return cls((left + right) / 2, (top + bottom) / 2, side_px, math.atan2(down, across))

    def distance_px(self, other: "Region") -> float:
        return math.hypot(self.centre_x_px - other.centre_x_px, self.centre_y_px - other.centre_y_px)
