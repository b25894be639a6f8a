"""From a mask of skin to a face: the steps that the colour methods share (Ferreira 2011, 4.2.1.1).

As in the thesis, the mask is closed and its largest patch is taken, so there is never more than one face. The thesis
trims neck and clothes from the patch's bounding box by shares of the picture, which suit only its own camera. Here the
head is the highest of the widest discs that fit into the patch. A patch is no face if it is much wider than that
disc, runs along the picture's edge or shows no eyes.
"""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.classical.interface import Box, Pixels, Stage, Trace
from analysis.classical.scaling import enlarged, grey_face, outline, shrunk

_LONGEST_PX = 160
_CLOSING = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))
_LEAST_RADIUS_PX = 6
_NEARLY_WIDEST = 0.9
_WIDEST_IN_RADII = 3.3  # with ears and hair
_SIDE_IN_RADII = 2.3
_DROP_IN_RADII = 0.33  # of the face's centre below the disc's
_MOST_EDGE_SHARE = 0.15
_LEAST_EYE_CONTRAST = 0.15


def faces_by_colour(pixels: Pixels, skin_in: Callable[[Pixels, Trace], NDArray[np.bool_]], trace: Trace) -> list[Box]:
    small, step = shrunk(pixels, _LONGEST_PX)
    skin = skin_in(small, trace)
    patch = _largest_patch(skin)
    head = _head(patch)
    trace.show(lambda: Stage("Skin", skin))
    trace.show(lambda: Stage("The largest patch, closed", patch > 0, [outline(head)] if head else []))
    return [enlarged(head, step)] if head and not _is_background(patch) and _shows_eyes(small, head) else []


def _is_background(patch: NDArray[np.uint8]) -> bool:
    """A neck may leave the picture at the bottom; what leaves it elsewhere is a wall."""
    return bool(np.concatenate([patch[0], patch[:, 0], patch[:, -1]]).mean() > _MOST_EDGE_SHARE)


def _largest_patch(skin: NDArray[np.bool_]) -> NDArray[np.uint8]:
    closed = cv2.morphologyEx(skin.astype(np.uint8), cv2.MORPH_CLOSE, _CLOSING)
    outlines, _ = cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    patch = np.zeros(skin.shape, np.uint8)
    if outlines:
        cv2.drawContours(patch, [max(outlines, key=cv2.contourArea)], 0, [1], cv2.FILLED)
    return patch


def _head(patch: NDArray[np.uint8]) -> Box | None:
    radii = cv2.distanceTransform(np.pad(patch, 1), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[1:-1, 1:-1]
    radius = float(radii.max())
    if radius < _LEAST_RADIUS_PX:
        return None
    row = int(np.argmax(radii.max(axis=1) >= _NEARLY_WIDEST * radius))
    column = int(radii[row].argmax())
    if patch[row].sum() > _WIDEST_IN_RADII * radius:
        return None
    side = _SIDE_IN_RADII * radius
    return Box(column + 0.5 - side / 2, row + 0.5 + _DROP_IN_RADII * radius - side / 2, side, side)


def _shows_eyes(small: Pixels, face: Box) -> bool:
    """Each side of the upper face must hold something darker than what lies above and below it."""
    grey = grey_face(small, face, 32)
    closed = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((7, 1), np.uint8))
    contrast = 1 - (grey + 1.0) / (closed + 1.0)
    return bool(min(contrast[7:19, 6:15].max(), contrast[7:19, 17:26].max()) >= _LEAST_EYE_CONTRAST)
