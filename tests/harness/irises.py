"""Photographs of the London set whose irises have been moved by known amounts, behind lids that stay."""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.media.still import read_still
from tests.harness.clips import Pixels

# The set's own points: the pupil, the outline of the iris, and the lids from one corner round to it again.
_EYES = ((0, range(2, 10), (18, 19, 20, 21, 22, 30, 29, 28)), (1, range(10, 18), (23, 24, 25, 26, 27, 33, 32, 31)))


@dataclass(frozen=True)
class Portrait:
    pixels: Pixels
    points: NDArray[np.float64]

    @classmethod
    def all_in(cls, london_dir: Path) -> dict[str, Self]:
        points: dict[str, list[tuple[float, float]]] = {}
        with (london_dir / "neutral_points.csv").open() as file:
            for row in csv.DictReader(file):
                points.setdefault(row["person"], []).append((float(row["x"]), float(row["y"])))
        return {
            person: cls(read_still(london_dir / "neutral" / f"{person}.jpg"), np.array(each))
            for person, each in points.items()
        }

    @property
    def eye_distance_px(self) -> float:
        return float(np.linalg.norm(self.points[0] - self.points[1]))

    def looking(self, right_px: float, down_px: float) -> Pixels:
        """Slide each iris within its lids. The white stretches behind it, and the corners stay."""
        height, width = self.pixels.shape[:2]
        x, y = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32))
        share = np.zeros_like(x)
        for pupil, outline, lids in _EYES:
            centre = self.points[pupil]
            radius = np.linalg.norm(self.points[list(outline)] - centre, axis=1).max()
            opening = np.zeros((height, width), np.uint8)
            corners = np.rint(16 * self.points[list(lids)]).astype(np.int32)
            cv2.fillConvexPoly(opening, cv2.convexHull(corners), (255,), cv2.LINE_AA, shift=4)
            from_iris = np.hypot(x - centre[0] - right_px, y - centre[1] - down_px) / radius
            share += opening / 255 * np.clip(2.2 - from_iris, 0, 1)
        moved = cv2.remap(self.pixels, x - share * right_px, y - share * down_px, cv2.INTER_CUBIC)
        return np.asarray(moved, np.uint8)
