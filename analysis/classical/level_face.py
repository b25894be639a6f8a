"""A face turned level and brought to one size, in which the contours are sought.

A place in it is a complex number, in distances between the irises: 0 is midway between them, the subject's right iris
is at -0.5, and the imaginary axis points down the face.
"""

import cmath
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from analysis.classical.interface import Curve, Pixels, Stage
from analysis.face.patch import cut_patch
from analysis.face.picture import Picture
from analysis.face.region import Region

Places = NDArray[np.complex128]
Map = NDArray[np.float32]
"""A value for each pixel of a level face."""

EYE_DISTANCE_PX = 72
PIXEL = 1 / EYE_DISTANCE_PX
_SIZE_PX = 217  # odd, so that the face's middle is a column of pixels and mirroring keeps it
_CENTRE = 0.5j
_ORIGIN_PX = _SIZE_PX // 2 * (1 + 1j) - _CENTRE * EYE_DISTANCE_PX


@dataclass(frozen=True, slots=True)
class Axes:
    """The irises, as x + iy in a picture."""

    right: complex
    left: complex

    def to_picture(self, places: ArrayLike) -> Places:
        return np.asarray(self._middle + np.multiply(places, self.left - self.right))

    def to_face(self, points: ArrayLike) -> Places:
        return np.asarray(np.subtract(points, self._middle) / (self.left - self.right))

    @property
    def _middle(self) -> complex:
        return (self.right + self.left) / 2


def cut_level_face(picture: Picture, axes: Axes) -> Pixels:
    centre = complex(axes.to_picture(_CENTRE))
    distance_px, angle_rad = cmath.polar(axes.left - axes.right)
    centre += (0.5 + 0.5j) * (cmath.rect(distance_px * PIXEL, angle_rad) - 1)  # a patch is placed by its corner
    return cut_patch(
        picture, Region(centre.real, centre.imag, _SIZE_PX * PIXEL * distance_px, angle_rad), _SIZE_PX
    ).pixels


def mirrored(places: ArrayLike) -> Places:
    return -np.asarray(places, complex).conj()


def as_curve(points: ArrayLike) -> Curve:
    flat = np.ravel(points)
    return np.column_stack([flat.real, flat.imag])


def window(top_left: complex, bottom_right: complex) -> tuple[slice, slice]:
    start, end = _ORIGIN_PX + EYE_DISTANCE_PX * np.array([top_left, bottom_right])
    return np.s_[round(start.imag) : round(end.imag) + 1, round(start.real) : round(end.real) + 1]


def sample(image: Map, places: NDArray[np.number]) -> Map:
    """Return an image's values at places of any shape; an image's channels come last."""
    points = np.asarray(_ORIGIN_PX + EYE_DISTANCE_PX * places, np.complex64).reshape(-1, places.shape[-1])
    values = cv2.remap(image, points.real, points.imag, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(values, np.float32).reshape(places.shape + image.shape[2:])


def stage(title: str, image: Map | Pixels, area: tuple[slice, slice], *curves: ArrayLike) -> Stage:
    corner = complex(area[1].start, area[0].start)
    return Stage(title, image[area], [as_curve(_ORIGIN_PX - corner + EYE_DISTANCE_PX * np.asarray(c)) for c in curves])


@dataclass(frozen=True, slots=True, eq=False)
class Gradient:
    """A map's slope across and down, per pixel."""

    slopes: Map

    @classmethod
    def of(cls, image: Map) -> Self:
        slopes = [cv2.Sobel(image, cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1))]
        return cls(np.asarray(cv2.merge(slopes), np.float32))

    def flows(self, curves: Places) -> NDArray[np.float64]:
        """Return the flow through each segment of each curve. It is positive if the map rises down the face across
        a segment that runs to the picture's right."""
        steps = np.diff(curves)
        slopes = sample(self.slopes, curves[..., :-1] + steps / 2)
        flows: NDArray[np.float64] = slopes[..., 1] * steps.real - slopes[..., 0] * steps.imag
        return flows

    def mean_flow(self, curves: Places) -> NDArray[np.float64]:
        """Return each curve's normalised flow of gradient (Hammal 2006, equation 2.6)."""
        flow: NDArray[np.float64] = self.flows(curves).sum(axis=-1) / np.abs(np.diff(curves)).sum(axis=-1)
        return flow
