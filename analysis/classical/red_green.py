"""A face as the largest patch that is redder than it is green (Al-Shehri 2004; Ferreira 2011, 4.2.1.1).

The thesis keeps differences "between 0 and 0.06", but its figure keeps the highest ones, and skin lies near 0.12.
So 0.06 is read as the least difference.
"""

from analysis.classical.interface import UNWATCHED, Box, Pixels, Stage, Trace
from analysis.classical.scaling import shrunk
from analysis.classical.skin import LONGEST_PX, faces_in_skin

_LEAST_REDNESS = 0.06


def find_faces(pixels: Pixels, trace: Trace = UNWATCHED) -> list[Box]:
    small, step = shrunk(pixels, LONGEST_PX)
    redness = small[..., 0] / 255 - small[..., 1] / 255
    trace.show(lambda: Stage("Red minus green", redness))
    return faces_in_skin(redness > _LEAST_REDNESS, small, step, trace)
