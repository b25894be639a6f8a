"""A face as the largest patch that is redder than it is green (Al-Shehri 2004; Ferreira 2011, 4.2.1.1).

The thesis keeps differences "between 0 and 0.06", but its figure keeps the highest ones, and skin lies near 0.12.
So 0.06 is read as the least difference.
"""

import numpy as np
from numpy.typing import NDArray

from analysis.classical.interface import UNWATCHED, Box, Pixels, Stage, Trace
from analysis.classical.skin import faces_by_colour

_LEAST_REDNESS = 0.06


def find_faces(pixels: Pixels, trace: Trace = UNWATCHED) -> list[Box]:
    return faces_by_colour(pixels, _skin, trace)


def _skin(pixels: Pixels, trace: Trace) -> NDArray[np.bool_]:
    redness = pixels[..., 0] / 255 - pixels[..., 1] / 255
    trace.show(lambda: Stage("Red minus green", redness))
    return redness > _LEAST_REDNESS
