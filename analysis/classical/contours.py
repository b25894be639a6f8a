"""The contours of the eyes, brows and lips of a face whose irises are known (Hammal 2006, 2.4 and 2.5)."""

from dataclasses import dataclass

import numpy as np

from analysis.classical.brow_curves import fit_brows
from analysis.classical.eye_curves import fit_eyes
from analysis.classical.interface import UNWATCHED, Box, Curve, Iris, Pair, Pixels, Trace
from analysis.classical.level_face import Axes, Places, as_curve, cut_level_face
from analysis.classical.lip_curves import fit_lips
from analysis.face.picture import Picture


@dataclass(frozen=True, slots=True, eq=False)
class Contours:
    eyes: Pair[Curve]  # 16 points each, from the outer corner over the upper lid and back along the lower
    brows: Pair[Curve]  # 5 points each, along the upper edge from the outer end
    lips: Curve | None  # 20 points, from the right corner over the upper lip and back; None if they have no colour

    @property
    def curves(self) -> list[Curve]:
        """All of them, for drawing: those that are closed end on their first point."""
        closed = [*self.eyes] if self.lips is None else [*self.eyes, self.lips]
        return [*self.brows, *(np.vstack([curve, curve[:1]]) for curve in closed)]


@dataclass(frozen=True, slots=True, eq=False)
class KeyPoints:
    """Places in a level face. Those that are not known are NaN."""

    eyes: Pair[Places]  # the outer corner, top, inner corner and bottom
    brows: Pair[Places]  # the outer end, middle and inner end
    lips: Places  # the right corner, top, left corner and bottom


_UNKNOWN = np.full(4, complex(np.nan, np.nan))
UNTRACKED = KeyPoints(Pair(_UNKNOWN, _UNKNOWN), Pair(_UNKNOWN[:3], _UNKNOWN[:3]), _UNKNOWN)


def find_contours(pixels: Pixels, face: Box, irises: Pair[Iris], trace: Trace = UNWATCHED) -> Contours | None:
    """Return the contours in one picture, or None if the irises cannot be those of this face."""
    if not are_a_pair(irises, face):
        return None
    axes = Axes(*(complex(iris.x, iris.y) for iris in irises))
    return fit_contours(cut_level_face(Picture.whole(pixels), axes), axes, irises, UNTRACKED, trace)


def are_a_pair(irises: Pair[Iris], face: Box) -> bool:
    """Tell whether two irises are as far apart, and as level, as they can be in a face that a finder gave."""
    across, down = irises.left.x - irises.right.x, irises.left.y - irises.right.y
    return 0.28 * face.width < across < 0.55 * face.width and abs(down) < 0.5 * across


def fit_contours(
    level_face: Pixels, axes: Axes, irises: Pair[Iris], tracked: KeyPoints, trace: Trace = UNWATCHED
) -> Contours:
    """Return the contours in the picture that the axes are in. The irises tell only which eyes are shut."""

    def in_picture(places: Places) -> Curve:
        return as_curve(axes.to_picture(places))

    are_shut = Pair(*(iris.is_open is False for iris in irises))
    eyes = Pair(*map(in_picture, fit_eyes(level_face, are_shut, tracked.eyes, trace)))
    brows = Pair(*map(in_picture, fit_brows(level_face, tracked.brows, trace)))
    lips = fit_lips(level_face, tracked.lips, trace)
    return Contours(eyes, brows, None if lips is None else in_picture(lips))
