"""Tells whether something hides the mouth or an eye.

The mesh draws lips and lids on a hand as readily as on a face, but its inner features differ. A linear probe for each
part reads that difference. `fit_cover` makes the probes.
"""

import functools
import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from analysis.face.landmarks import Point
from analysis.face.mesh import PATCH_SIZE, Fit

PROBES_PATH = Path(__file__).with_name("cover.json")
PARTS = {
    "mouth": (Point.RIGHT_MOUTH_CORNER, Point.UPPER_LIP_BOTTOM, Point.LOWER_LIP_TOP, Point.LEFT_MOUTH_CORNER),
    "right_eye": (Point.RIGHT_EYE_OUTER, Point.RIGHT_UPPER_LID, Point.RIGHT_LOWER_LID, Point.RIGHT_EYE_INNER),
    "left_eye": (Point.LEFT_EYE_OUTER, Point.LEFT_UPPER_LID, Point.LEFT_LOWER_LID, Point.LEFT_EYE_INNER),
}
_POINTS = np.array(list(PARTS.values()))
_CELLS = 12
_CELL_CENTRES = np.arange(_CELLS, dtype=np.float32) + 0.5


def estimate_cover(fit: Fit) -> float:
    """Return the evidence, on 0..1, that the most doubtful part is hidden."""
    weights, biases = _probes()
    logit = (np.vecdot(part_features(fit), weights) + biases).max()
    return float(1 + np.tanh(logit / 2)) / 2


def part_features(fit: Fit) -> NDArray[np.float32]:
    """Return a row for each part: the trunk's features, interpolated at the part's points and summed."""
    cells = fit.patch_points[_POINTS] * (_CELLS / PATCH_SIZE)
    nearness = np.maximum(1 - np.abs(cells[..., None] - _CELL_CENTRES), 0)  # part, point, x or y, cell
    shares = nearness[:, :, 1].mT @ nearness[:, :, 0]  # part, row, column
    features: NDArray[np.float32] = shares.reshape(len(PARTS), -1) @ fit.features.reshape(_CELLS**2, -1)
    return features


@functools.cache
def _probes() -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    probes = json.loads(PROBES_PATH.read_bytes())
    return np.array([probes[part]["weights"] for part in PARTS]), np.array([probes[part]["bias"] for part in PARTS])
