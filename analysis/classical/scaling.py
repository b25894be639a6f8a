"""Pictures and faces at a fixed size, so that a method's cost and its sizes do not depend on the camera."""

import cv2
import numpy as np

from analysis.classical.interface import Box, Curve, Pair, Pixels


def shrunk(pixels: Pixels, longest_px: int) -> tuple[Pixels, float]:
    """Return the picture no larger than asked, and how many of its own pixels each new one spans."""
    height, width = pixels.shape[:2]
    step = max(height, width) / longest_px
    if step <= 1:
        return pixels, 1.0
    return _resized(pixels, max(round(width / step), 1), max(round(height / step), 1)), step


def grey_face(pixels: Pixels, face: Box, side_px: int) -> Pixels:
    """Return the face as a grey square. Where it leaves the picture, the picture's edge is repeated."""
    size = max(round(face.width), 1), max(round(face.height), 1)
    cut = np.asarray(cv2.getRectSubPix(pixels, size, face.centre), np.uint8)
    return np.asarray(cv2.cvtColor(_resized(cut, side_px, side_px), cv2.COLOR_RGB2GRAY), np.uint8)


def enlarged(box: Box, step: float) -> Box:
    """Return a box of a shrunk picture in the original's pixels."""
    return Box(box.left * step, box.top * step, box.width * step, box.height * step)


def regions_around(eyes: Curve, face: Box, side_px: int) -> Pair[Box]:
    """Return regions of about 0.7 by 0.5 eye distances around two places in a `grey_face`."""
    width, height = 0.26 * face.width, 0.185 * face.height
    centres = (eyes + 0.5) / side_px * (face.width, face.height) + (face.left, face.top)
    return Pair(*(Box(x - width / 2, y - height / 2, width, height) for x, y in centres.tolist()))


def outline(box: Box) -> Curve:
    right, bottom = box.left + box.width, box.top + box.height
    return np.array([(box.left, box.top), (right, box.top), (right, bottom), (box.left, bottom), (box.left, box.top)])


def _resized(pixels: Pixels, width_px: int, height_px: int) -> Pixels:
    """Halving is many times quicker than averaging over areas of any other size."""
    while pixels.shape[1] >= 2 * width_px and pixels.shape[0] >= 2 * height_px:
        pixels = np.asarray(cv2.resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2)), np.uint8)
    return np.asarray(cv2.resize(pixels, (width_px, height_px)), np.uint8)
