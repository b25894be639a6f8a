"""Finds where faces may be, with BlazeFace (Bazarevsky et al. 2019)."""

import math
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.face.network import Network
from analysis.face.patch import cut_patch
from analysis.face.picture import Picture
from analysis.face.region import MARGIN, Region
from analysis.face.weights import FAR_DETECTOR, NEAR_DETECTOR

_SAME_FACE_OVERLAP = 0.3  # intersection over union
_TILE_PX = 1280  # in a tile of this side the far network still sees the smallest face that can be read
_MAX_TILES_ACROSS = 4
_TILE_OVERLAP = 0.15

Boxes = NDArray[np.float64]
"""A row for each box: its score, centre x and y, side, and the step in x and y from the right eye to the left."""


class Detector:
    """Not to be shared between threads."""

    def __init__(self, weights: Path) -> None:
        self._near = _BlazeFace(weights / NEAR_DETECTOR, size=128, grids=((16, 2), (8, 6)))
        self._far = _BlazeFace(weights / FAR_DETECTOR, size=192, grids=((48, 1),))

    def detect(self, picture: Picture) -> list[Region]:
        """Return a region for the mesh around everything that looks like a face, the largest first."""
        longer_px = max(picture.width_px, picture.height_px)
        views = [(network, tile) for network in (self._near, self._far) for tile in _tiles(picture, longer_px)]
        if longer_px > _TILE_PX:
            tile_px = max(_TILE_PX, longer_px / (_MAX_TILES_ACROSS * (1 - _TILE_OVERLAP)))
            views += [(self._far, tile) for tile in _tiles(picture, tile_px)]
        boxes = np.concatenate([network.boxes(picture, tile) for network, tile in views])
        return sorted(_merge(boxes), key=lambda region: -region.side_px)


class _BlazeFace:
    def __init__(self, path: Path, size: int, grids: tuple[tuple[int, int], ...]) -> None:
        """`grids` gives, for each grid of anchors, the cells across and the anchors in a cell."""
        self._network = Network(path.read_bytes())
        self._size = size
        self._anchors = np.concatenate(
            [(np.mgrid[:cells, :cells][::-1].reshape(2, -1).T.repeat(n, 0) + 0.5) * size / cells for cells, n in grids]
        )

    def boxes(self, picture: Picture, tile: Region) -> Boxes:
        patch = cut_patch(picture, tile, self._size, cv2.BORDER_CONSTANT)
        self._network.input()[:] = patch.pixels / np.float32(127.5) - 1
        self._network.run()
        logits = self._network.output(1)[:, 0]
        found = (logits >= 0) & (self._network.output(0)[:, 2:4].min(axis=1) > 0)
        raw = self._network.output(0)[found]
        stride_px = tile.side_px / self._size
        centres = patch.origin[:2] + (self._anchors[found] + raw[:, :2]) * stride_px
        sides_px = raw[:, 2:4].max(axis=1) * stride_px
        eye_lines = (raw[:, 6:8] - raw[:, 4:6]) * stride_px
        return np.column_stack([1 / (1 + np.exp(-logits[found])), centres, sides_px, eye_lines])


def _tiles(picture: Picture, side_px: float) -> list[Region]:
    """Return overlapping squares that cover the picture."""

    def centres(start_px: int, length_px: int) -> list[float]:
        spare_px = max(length_px - side_px, 0)
        steps = math.ceil(spare_px / (side_px * (1 - _TILE_OVERLAP)))
        return [
            start_px + (length_px - 1 + shift) / 2 for shift in np.linspace(-spare_px, spare_px, steps + 1).tolist()
        ]

    rows, columns = centres(picture.top_px, picture.height_px), centres(picture.left_px, picture.width_px)
    return [Region(x, y, side_px, 0.0) for y in rows for x in columns]


def _merge(boxes: Boxes) -> list[Region]:
    """Average the boxes that overlap, weighted by their scores."""
    regions = []
    while len(boxes):
        scores, centres, sides = boxes[:, 0], boxes[:, 1:3], boxes[:, 3:4]
        best = scores.argmax()
        low, high = centres - sides / 2, centres + sides / 2
        shared = (np.minimum(high, high[best]) - np.maximum(low, low[best])).clip(min=0).prod(axis=1)
        same = shared > _SAME_FACE_OVERLAP * (sides[:, 0] ** 2 + sides[best] ** 2 - shared)
        x, y, side_px, across, down = np.average(boxes[same, 1:], axis=0, weights=scores[same]).tolist()
        regions.append(Region(x, y, MARGIN * side_px, math.atan2(down, across)))
        boxes = boxes[~same]
    return regions
