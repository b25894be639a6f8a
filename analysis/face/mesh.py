"""Fits 478 landmarks to a region, with Attention Mesh (Grishchenko et al. 2020).

A trunk network places all the points roughly; three heads then refine the lips and each eye from crops of the trunk's
features. LiteRT lacks the operators that make those crops, so the model is split in two and the crops are made here.
"""

import functools
import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers
from numpy.typing import NDArray

from analysis.face.landmarks import LANDMARK_COUNT, Point
from analysis.face.network import Network, part_of
from analysis.face.patch import Patch, cut_patch
from analysis.face.picture import Picture
from analysis.face.region import Region
from analysis.face.weights import MESH

PATCH_SIZE = 192
_FEATURE_STRIDE = 4  # patch pixels to a cell of the feature map
_CROP_CELLS = 16
_CROP_MARGIN = 1.5
_LID_POINTS = 16  # an eye's subset starts with the outline of its lids
_IRIS_POINTS = 5

# Places in the model file. Crops and heads come in the order lips, right eye, left eye.
_PATCH_TENSOR = 0
_TRUNK_TENSORS = (186, 35, 710, 113)  # points, the heads' feature map, face logit, a deeper feature map
_CROP_OPERATORS = (192, 193, 194)
_CROP_TENSORS = (199, 200, 201)
_HEAD_TENSORS = (697, 700, 704, 703, 707)  # the three parts, then the two irises


@dataclass(frozen=True, slots=True, eq=False)
class Fit:
    """The mesh as fitted to one patch."""

    patch: Patch
    patch_points: NDArray[np.float32]  # x and y in the patch
    landmarks: NDArray[np.float64]  # x, y and depth in the whole picture
    region: Region  # around the landmarks
    face_logit: float
    features: NDArray[np.float32]  # what the trunk sees in each of 12 by 12 cells of the patch


@dataclass(frozen=True, slots=True, eq=False)
class _Part:
    """The points that one head refines, and the two whose line is level in its crop."""

    points: NDArray[np.intp]
    level_from: int
    level_to: int


class Mesh:
    """Not to be shared between threads."""

    def __init__(self, weights: Path) -> None:
        trunk, heads, self._parts = _split(weights / MESH)
        self._trunk, self._heads = Network(trunk), Network(heads)

    def fit(self, picture: Picture, region: Region) -> Fit | None:
        """Return the mesh of the face in the region, or None if it holds no face."""
        patch = cut_patch(picture, region, PATCH_SIZE)
        np.multiply(patch.pixels, np.float32(1 / 255), out=self._trunk.input())
        self._trunk.run()
        face_logit = self._trunk.output(2).item()
        if face_logit < 0:
            return None

        points = np.empty((LANDMARK_COUNT, 3), np.float32)
        points[: Point.RIGHT_IRIS] = self._trunk.output(0).reshape(-1, 3)
        self._refine(points)
        landmarks = np.empty((LANDMARK_COUNT, 3))
        landmarks[:, :2] = patch.to_picture(points[:, :2])
        landmarks[:, 2] = points[:, 2] * patch.stride_px
        return Fit(patch, points[:, :2], landmarks, Region.around(landmarks), face_logit, self._trunk.output(3).copy())

    def _refine(self, points: NDArray[np.float32]) -> None:
        """Overwrite the lips and eyes with the heads' points, and fill in the irises."""
        flat = points[:, :2]
        crops = [self._crop(position, part, flat) for position, part in enumerate(self._parts)]
        self._heads.run()
        for position, (part, (axes, origin)) in enumerate(zip(self._parts, crops, strict=True)):
            flat[part.points] = self._heads.output(position) @ axes + origin
        for eye, iris in ((1, Point.RIGHT_IRIS), (2, Point.LEFT_IRIS)):
            axes, origin = crops[eye]
            flat[iris : iris + _IRIS_POINTS] = self._heads.output(eye + 2) @ axes + origin
            points[iris : iris + _IRIS_POINTS, 2] = points[self._parts[eye].points[:_LID_POINTS], 2].sum() / _LID_POINTS

    def _crop(
        self, position: int, part: _Part, flat: NDArray[np.float32]
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Give a head the features around its part. Return the axes and origin that take its points to the patch."""
        across, down = (flat[part.level_to] - flat[part.level_from]).tolist()
        angle = math.atan2(down, across)
        cos, sin = math.cos(angle), math.sin(angle)
        level = np.array([[cos, sin], [-sin, cos]]) @ flat[part.points].T / _FEATURE_STRIDE
        (left, top), (right, bottom) = level.min(axis=1).tolist(), level.max(axis=1).tolist()

        width, height = _CROP_MARGIN * (right - left) / _CROP_CELLS, _CROP_MARGIN * (bottom - top) / _CROP_CELLS
        u, v = (left + right - width * _CROP_CELLS) / 2, (top + bottom - height * _CROP_CELLS) / 2
        xx, xy, x = cos * width, -sin * height, cos * u - sin * v
        yx, yy, y = sin * width, cos * height, sin * u + cos * v
        to_features = np.array([[xx, xy, x + (xx + xy - 1) / 2], [yx, yy, y + (yx + yy - 1) / 2]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        cv2.warpAffine(self._trunk.output(1), to_features, (_CROP_CELLS,) * 2, self._heads.input(position), flags)
        return to_features[:, :2].T, np.array([_FEATURE_STRIDE * x, _FEATURE_STRIDE * y])


@functools.cache
def _split(path: Path) -> tuple[bytes, bytes, tuple[_Part, ...]]:
    """Return the trunk, the heads, and the parts that the heads refine."""
    model = path.read_bytes()
    graph = schema.Model.GetRootAs(model).Subgraphs(0)
    crops = [flexbuffers.Loads(graph.Operators(index).CustomOptionsAsNumpy().tobytes()) for index in _CROP_OPERATORS]
    parts = tuple(
        _Part(np.array(crop["subset_idxs"]), crop["left_rotation_idx"], crop["right_rotation_idx"]) for crop in crops
    )
    return part_of(model, [_PATCH_TENSOR], _TRUNK_TENSORS), part_of(model, _CROP_TENSORS, _HEAD_TENSORS), parts
