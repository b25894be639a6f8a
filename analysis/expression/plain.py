"""Arrays as plain values, for models that are stored as JSON and read by people."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Data = Mapping[str, Any]
"""A JSON object."""


def to_plain(values: ArrayLike) -> Any:
    """Return nested lists with five significant digits, which is more than any fit here can tell."""
    return np.vectorize(lambda value: float(f"{value:.5g}"))(values).tolist()


def from_plain(values: Any, *shape: int) -> Array:
    array = np.array(values, dtype=np.float64)
    if array.shape != shape or not np.isfinite(array).all():
        raise ValueError(f"expected {' by '.join(map(str, shape)) or 'one'} finite numbers")
    return array
