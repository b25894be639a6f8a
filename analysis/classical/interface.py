"""What the methods of each stage take and give. Places are in pixels of the picture that a method is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")

Pixels = NDArray[np.uint8]
"""Upright RGB."""

Curve = NDArray[np.float64]
"""Rows of x and y."""


@dataclass(frozen=True, slots=True)
class Box:
    left: float
    top: float
    width: float
    height: float

    @property
    def centre(self) -> tuple[float, float]:
        return self.left + self.width / 2, self.top + self.height / 2

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.left + self.width and self.top <= y <= self.top + self.height


class Pair(NamedTuple, Generic[T]):
    """The subject's own right, which is on the picture's left, and their own left."""

    right: T
    left: T


@dataclass(frozen=True, slots=True)
class Iris:
    """An eye's centre, with whatever else the method can tell."""

    x: float
    y: float
    radius: float | None = None
    is_open: bool | None = None
    corners: Curve | None = None  # the outer, then the inner


@dataclass(frozen=True, slots=True, eq=False)
class Stage:
    """A step of a method, for people to look at: a picture or a map, curves over it, or profiles by themselves."""

    title: str
    image: NDArray[np.number] | NDArray[np.bool_] | None = None
    curves: Sequence[Curve] = ()  # in the image's pixels; a curve of one row is a point
    profiles: Sequence[NDArray[np.floating]] = ()


@dataclass(slots=True)
class Trace:
    """Collects a method's stages. They are made only if somebody is watching."""

    is_watched: bool = True
    stages: list[Stage] = field(default_factory=list)

    def show(self, make: Callable[[], Stage]) -> None:
        if self.is_watched:
            self.stages.append(make())


UNWATCHED = Trace(is_watched=False)

FaceFinder = Callable[[Pixels, Trace], list[Box]]
"""Gives the faces, largest first, each as a square from about the hairline to the chin."""

EyeRegionFinder = Callable[[Pixels, Box, Trace], Pair[Box] | None]
"""Gives a box around each eye of a face."""

EyeCentreFinder = Callable[[Pixels, Box, Pair[Box], Trace], Pair[Iris] | None]
"""Gives the irises of a face whose eyes' regions are known, or None if it rejects its own result."""
