"""Where to look for a face."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.face.landmarks import Point, is_whole_mesh

MARGIN = 1.5
"""The mesh was trained on regions this many times the size of the face."""

KEY_POINTS = list(Point)
_SIDE, _CENTRE_BELOW_EYES = 4.2, 0.5  # of such a region, in distances between the irises


@dataclass(frozen=True, slots=True)
class Region:
    """A square in the whole upright picture, turned clockwise by `angle_rad`."""

    centre_x_px: float
    centre_y_px: float
    side_px: float
    angle_rad: float
    key_points: Sequence[float] = ()  # x and y of each of KEY_POINTS, for locators that track them; NaN if absent

    @classmethod
    def around(cls, landmarks: NDArray[np.floating]) -> Self:
        """Return the region in which to look for this face in the next frame."""
        if not is_whole_mesh(landmarks):
            return cls._around_irises(landmarks)
        left, right, _, _ = cv2.minMaxLoc(landmarks[:, 0])
        top, bottom, _, _ = cv2.minMaxLoc(landmarks[:, 1])
        across, down, _ = (landmarks[Point.LEFT_EYE_OUTER] - landmarks[Point.RIGHT_EYE_OUTER]).tolist()
        side_px = MARGIN * max(right - left, bottom - top)
        return cls((left + right) / 2, (top + bottom) / 2, side_px, math.atan2(down, across))

    @classmethod
    def _around_irises(cls, landmarks: NDArray[np.floating]) -> Self:
        right, left = (complex(*landmarks[iris, :2].tolist()) for iris in (Point.RIGHT_IRIS, Point.LEFT_IRIS))
        across = left - right
        centre = (right + left) / 2 + 1j * _CENTRE_BELOW_EYES * across
        key_points = tuple(landmarks[KEY_POINTS, :2].ravel().tolist())
        return cls(centre.real, centre.imag, _SIDE * abs(across), math.atan2(across.imag, across.real), key_points)

    def distance_px(self, other: "Region") -> float:
        return math.hypot(self.centre_x_px - other.centre_x_px, self.centre_y_px - other.centre_y_px)
