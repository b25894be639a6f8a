import math

import numpy as np

from analysis.face.landmarks import OUTLINE, Landmarks, is_whole_mesh

_POINTS = np.concatenate(list(OUTLINE.values()))

CURVES = {name: len(points) for name, points in OUTLINE.items()}
"""The curves in an outline, in order, and how many points each has."""


def outline_of(landmarks: Landmarks) -> list[int | None]:
    """Return x and y of each point of each curve in turn, in tenths of a pixel: whole numbers are short in JSON."""
    tenths = np.rint(10 * landmarks[_POINTS, :2]).ravel()
    if is_whole_mesh(landmarks):
        return list(tenths.astype(int).tolist())
    return [None if math.isnan(each) else int(each) for each in tenths.tolist()]
