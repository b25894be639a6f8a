"""A method's stage, as the parts of an SVG."""

from base64 import b64encode
from dataclasses import dataclass
from io import BytesIO
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from analysis.classical.interface import Stage

_PLOT_SIZE = (200, 100)
_LONGEST_SIDE_PX = 400


@dataclass(frozen=True, slots=True)
class Figure:
    title: str
    size: tuple[int, int]
    picture_url: str
    lines: list[str]  # the points of each

    @classmethod
    def of(cls, stage: Stage) -> Self:
        if stage.image is None:
            width, height = _PLOT_SIZE
            curves = [np.c_[np.linspace(0, width, len(each)), height * (1 - _spread(each))] for each in stage.profiles]
            return cls(stage.title, _PLOT_SIZE, "", list(map(_points, curves)))
        height, width = stage.image.shape[:2]
        return cls(stage.title, (width, height), _data_url(stage.image), [_points(each + 0.5) for each in stage.curves])


def _spread(values: NDArray[Any]) -> NDArray[np.float64]:
    """Return the values on 0 to 1. What is not finite is least."""
    finite = values[np.isfinite(values)].astype(np.float64)
    least, most = (finite.min(), finite.max()) if finite.size else (0, 0)
    return np.asarray((np.where(np.isfinite(values), values, least) - least) / (most - least or 1))


def _data_url(image: NDArray[Any]) -> str:
    picture = Image.fromarray(
        image if image.ndim == 3 and image.dtype == np.uint8 else (255 * _spread(image)).astype(np.uint8)
    )
    picture.thumbnail((_LONGEST_SIDE_PX, _LONGEST_SIDE_PX))
    picture.save(encoded := BytesIO(), "WEBP", quality=85, method=0)
    return f"data:image/webp;base64,{b64encode(encoded.getvalue()).decode()}"


def _points(curve: NDArray[np.floating]) -> str:
    """A lone point is given twice, so that a round cap draws it."""
    rows = curve[np.isfinite(curve).all(axis=1)].tolist()
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in rows * (2 if len(rows) == 1 else 1))
