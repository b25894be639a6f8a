"""A face as the largest patch whose chrominance is near that of skin (Ferreira 2011, 4.2.1.2)."""

import numpy as np
from numpy.typing import NDArray

from analysis.classical.interface import UNWATCHED, Box, Pixels, Stage, Trace
from analysis.classical.skin import faces_by_colour

_TO_CB_CR = np.array([[-0.148, -0.291, 0.439], [0.439, -0.368, -0.071]])  # equation 2
_SKIN_CB_CR = np.array([107.9649, 140.8913])
_INVERSE_COVARIANCE = np.array([[1832.8501, 2250.6719], [2250.6719, 6865.8257]])  # equation 8
_MOST_SQUARED_DISTANCE = 5.0


def find_faces(pixels: Pixels, trace: Trace = UNWATCHED) -> list[Box]:
    return faces_by_colour(pixels, _skin, trace)


def _skin(pixels: Pixels, trace: Trace) -> NDArray[np.bool_]:
    offset = (128 + pixels @ _TO_CB_CR.T - _SKIN_CB_CR) / 255
    squared_distance = (offset @ _INVERSE_COVARIANCE * offset).sum(axis=-1)
    trace.show(lambda: Stage("Likeness to skin", np.exp(-squared_distance / (2 * _MOST_SQUARED_DISTANCE))))
    return np.asarray(squared_distance < _MOST_SQUARED_DISTANCE)
