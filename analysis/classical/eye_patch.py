"""A grey cut-out of a face at one scale, so that a method's sizes and its cost hold at any resolution."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from analysis.classical.interface import Box, Curve, Pixels

FACE_PX = 192
"""The width of a face in a patch. An iris is then about 13 px across."""


@dataclass(frozen=True, slots=True, eq=False)
class EyePatch:
    grey: NDArray[np.uint8]
    origin: tuple[int, int]
    scale: float  # pixels of the patch to one of the picture

    def centrality(self) -> NDArray[np.float32]:
        """Return weights that fall away from the middle, since a brow or hair is likelier near the border."""
        down, across = (np.exp(-(np.linspace(-1, 1, length) ** 2)) for length in self.grey.shape)
        return np.outer(down, across).astype(np.float32) ** 0.75

    def to_picture(self, points: ArrayLike) -> Curve:
        return np.asarray((np.asarray(points) + 0.5) / self.scale - 0.5 + self.origin, dtype=np.float64)

    def from_picture(self, points: ArrayLike) -> Curve:
        return np.asarray((np.asarray(points) - self.origin + 0.5) * self.scale - 0.5, dtype=np.float64)


def cut_patch(pixels: Pixels, face: Box, region: Box) -> EyePatch | None:
    """Return the part of a region that is in the picture, or None if it is too small to hold an iris."""
    left, top = max(round(region.left), 0), max(round(region.top), 0)
    right, bottom = max(round(region.left + region.width), 0), max(round(region.top + region.height), 0)
    cut = pixels[top:bottom, left:right]
    scale = FACE_PX / face.width
    if min(cut.shape[:2]) * scale < FACE_PX / 12:
        return None
    interpolation = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    grey = cv2.resize(cv2.cvtColor(cut, cv2.COLOR_RGB2GRAY), None, fx=scale, fy=scale, interpolation=interpolation)
    return EyePatch(np.asarray(grey, dtype=np.uint8), (left, top), scale)


def circle(x: float, y: float, radius: float) -> Curve:
    angles = np.linspace(0, 2 * np.pi, 33)
    return np.column_stack([x + radius * np.cos(angles), y + radius * np.sin(angles)])
