"""Bézier curves, and the search that moves their key points to where a score is highest (Hammal 2006, 2.4.5)."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from analysis.classical.level_face import Places

_STEPS = np.linspace(-1, 1, 15)


def bezier(start: ArrayLike, middle: ArrayLike, end: ArrayLike, count: int = 13) -> Places:
    """Return points along quadratic Bézier curves, each given by its ends and by the point halfway along it.

    This is the standard curve, which equation 2.9 misprints. With its middle midway across, it is a parabola.
    """
    t = np.linspace(0, 1, count)
    weights = np.array([(1 - t) * (1 - 2 * t), 4 * t * (1 - t), t * (2 * t - 1)], complex)
    return np.asarray(np.stack(np.broadcast_arrays(start, middle, end), axis=-1) @ weights, complex)


def peak(scores: NDArray[np.floating]) -> float:
    """Return where scores are highest, between their indices, so that a key point does not move in steps."""
    at = int(scores.argmax())
    if at in (0, len(scores) - 1):
        return at
    before, best, after = scores[at - 1 : at + 2].tolist()
    return float(at + (after - before) / (2 * (2 * best - before - after)))


def climb(score: Callable[[Places], NDArray[np.float64]], points: Places, moves: NDArray[np.number]) -> Places:
    """Scan along each move in turn, as far as its length either way, and keep the best key points."""
    for move in moves:
        best = peak(score(points + np.outer(_STEPS, move)))
        points = points + move * np.interp(best, np.arange(len(_STEPS)), _STEPS)
    return points


def strain(points: Places, usual: Places, spread: Places) -> NDArray[np.float64]:
    """Return the squared distance of sets of key points from the usual set, in spreads across and down."""
    offsets = points - usual
    total: NDArray[np.float64] = ((offsets.real / spread.real) ** 2 + (offsets.imag / spread.imag) ** 2).sum(axis=-1)
    return total
