"""A flat portrait as two pinhole cameras would see it."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.classical.binocular import Rig
from tests.harness.clips import Pixels

EYE_DISTANCE_CM = 6.3
PORTRAIT_EYES = np.array([(132.5, 113.5), (190.0, 117.0)])
"""The irises of `clips.portrait()` (model-labelled)."""


def photograph(
    rig: Rig,
    face: Pixels,
    eyes: NDArray[np.float64],
    at_cm: tuple[float, float, float],
    size_px: tuple[int, int] = (640, 480),
    yaw_deg: float = 0.0,
) -> list[Pixels]:
    """Return the left and the right picture. The point between the eyes is to the right, down and ahead by `at_cm`."""
    px_per_cm = math.dist(*eyes) / EYE_DISTANCE_CM
    middle_x, middle_y = eyes.mean(axis=0) / px_per_cm
    to_face_cm = np.array([[1 / px_per_cm, 0, -middle_x], [0, 1 / px_per_cm, -middle_y], [0, 0, 1]])
    width, height = size_px
    focal_px = width / 2 / math.tan(math.radians(rig.view_deg / 2))
    lens = np.array([[focal_px, 0, (width - 1) / 2], [0, focal_px, (height - 1) / 2], [0, 0, 1]])
    blurred = cv2.GaussianBlur(face, (0, 0), 0.4 * px_per_cm * at_cm[2] / focal_px)  # or a distant face would alias

    def view(side: int) -> Pixels:
        to_rig = np.column_stack([_turn(yaw_deg)[:, :2], np.subtract(at_cm, (side * rig.baseline_cm / 2, 0, 0))])
        homography = lens @ _turn(side * rig.toe_in_deg) @ to_rig @ to_face_cm
        return np.asarray(cv2.warpPerspective(blurred, homography, size_px, borderValue=(128, 128, 128)), np.uint8)

    return [view(-1), view(1)]


def _turn(angle_deg: float) -> NDArray[np.float64]:
    return np.asarray(cv2.Rodrigues(np.array([0, math.radians(angle_deg), 0]))[0], np.float64)
