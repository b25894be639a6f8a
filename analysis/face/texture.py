"""Wrinkles, which landmarks cannot show."""

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.face.observation import Texture
from analysis.face.patch import Patch

_WINDOW = (10, 22)  # width and height in patch pixels: between the inner eye corners, from the eyes up to the brows
_RISE = 8  # of the window's centre above the eye corners
_EDGE_CONTRAST = 0.65  # Sobel response as a share of the skin's level, so that light and skin tone cancel
_WRINKLE_FACTOR = 2.0
_LEAST_WRINKLE_EDGES = 0.02  # twice next to nothing is no wrinkle


def measure_texture(patch: Patch, inner_eye_corners: NDArray[np.floating]) -> Texture:
    """Return the share of Canny edge pixels at the nasal root (Hammal 2006, 3.7.4). The corners are in the patch."""
    x, y = inner_eye_corners.mean(axis=0).tolist()
    window = cv2.getRectSubPix(patch.pixels, _WINDOW, (x, y - _RISE))
    grey = cv2.cvtColor(window, cv2.COLOR_RGB2GRAY)
    strong = _EDGE_CONTRAST * cv2.mean(grey)[0]
    return Texture(cv2.countNonZero(cv2.Canny(grey, strong / 2, strong, L2gradient=True)) / grey.size)


def has_more_wrinkles(edges: float | None, edges_at_rest: float | None) -> bool:
    if edges is None or edges_at_rest is None:
        return False
    return edges > max(_WRINKLE_FACTOR * edges_at_rest, _LEAST_WRINKLE_EDGES)
