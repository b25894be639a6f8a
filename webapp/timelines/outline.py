import numpy as np

from analysis.face.landmarks import OUTLINE, Landmarks

_POINTS = np.concatenate(list(OUTLINE.values()))

CURVES = {name: len(points) for name, points in OUTLINE.items()}
"""The curves in an outline, in order, and how many points each has."""


def outline_of(landmarks: Landmarks) -> list[int]:
    """Return x and y of each point of each curve in turn, in tenths of a pixel: whole numbers are short in JSON."""
    tenths: list[int] = np.rint(10 * landmarks[_POINTS, :2]).astype(int).ravel().tolist()
    return tenths
