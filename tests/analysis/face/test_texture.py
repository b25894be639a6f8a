import cv2
import numpy as np
import pytest

from analysis.face.landmarks import Point


@pytest.fixture
def wrinkled(portrait, face):
    x, y, _ = np.rint(face.landmarks[[Point.RIGHT_EYE_INNER, Point.LEFT_EYE_INNER]].mean(axis=0)).astype(int)
    pixels = portrait.copy()
    for row in (y - 9, y - 5, y - 1):
        pixels[row : row + 2, x - 6 : x + 7] = pixels[row : row + 2, x - 6 : x + 7] * 0.65
    return pixels


def test_furrows_at_the_nasal_root_more_than_double_its_edges(observe, face, wrinkled):
    assert observe(wrinkled).face.texture.nasal_root_edges > max(2 * face.texture.nasal_root_edges, 0.1)


def test_neither_light_nor_size_changes_the_edges_much(observe, wrinkled):
    edges = observe(wrinkled).face.texture.nasal_root_edges
    for pixels in (wrinkled // 3, cv2.resize(wrinkled, None, fx=3, fy=3, interpolation=cv2.INTER_CUBIC)):
        assert observe(pixels).face.texture.nasal_root_edges == pytest.approx(edges, rel=0.3)
