import math

import cv2
import numpy as np
import pytest

from analysis.classical import viola_jones
from analysis.classical.interface import UNWATCHED, Trace
from analysis.classical.methods import FACE_METHODS
from analysis.media.still import read_still
from tests.harness.clips import portrait
from tests.harness.stereo import PORTRAIT_EYES

SKIN = (200, 160, 130)
LONDON_001_EYES = np.array([(282.5, 316.0), (389.0, 312.0)])


@pytest.fixture(params=FACE_METHODS)
def find(request):
    return FACE_METHODS[request.param].run


def assert_frames(face, eyes):
    assert face.width == face.height
    assert all(face.holds(*eye) for eye in eyes)
    assert 2 < face.width / math.dist(*eyes) < 4
    assert 0.25 < (eyes[:, 1].mean() - face.top) / face.height < 0.6


def head_on_blue():
    """The portrait without its suit and flag, which are as red as skin."""
    is_head = cv2.ellipse(np.zeros((320, 320), np.uint8), (161, 135), (64, 85), 0, 0, 360, 1, cv2.FILLED)
    return np.where(is_head[..., None], portrait(), np.uint8([60, 90, 160]))


@pytest.mark.parametrize("scale", [0.5, 1, 7])
def test_a_face_is_found_at_any_resolution(find, scale):
    (face,) = find(cv2.resize(head_on_blue(), None, fx=scale, fy=scale), UNWATCHED)
    assert_frames(face, PORTRAIT_EYES * scale)


def test_a_face_is_found_off_centre_in_a_wide_picture(find):
    (face,) = find(np.pad(head_on_blue(), ((40, 0), (300, 0), (0, 0)), "edge"), UNWATCHED)
    assert_frames(face, np.add(PORTRAIT_EYES, (300, 40)))


def test_the_neck_and_chest_are_left_out(find, data):
    (face,) = find(read_still(data / "london" / "neutral" / "001.jpg"), UNWATCHED)
    assert_frames(face, LONDON_001_EYES)


@pytest.mark.parametrize(
    "pixels",
    [
        np.zeros((240, 320, 3), np.uint8),
        np.full((1, 1, 3), SKIN, np.uint8),
        np.full((2, 900, 3), SKIN, np.uint8),
        np.full((240, 320, 3), SKIN, np.uint8),
        cv2.circle(np.zeros((240, 320, 3), np.uint8), (160, 120), 70, SKIN, cv2.FILLED),
        cv2.putText(np.zeros((240, 320, 3), np.uint8), "eeeeeee", (30, 140), cv2.FONT_HERSHEY_SIMPLEX, 2, SKIN, 5),
        np.random.default_rng(0).integers(0, 256, (240, 320, 3), np.uint8),
    ],
    ids=["black", "one pixel", "a strip", "a beige wall", "a beige ball", "beige letters", "noise"],
)
def test_no_face_is_found_where_there_is_none(find, pixels):
    assert find(pixels, UNWATCHED) == []


def test_watching_shows_stages_and_changes_nothing(find):
    trace = Trace()
    assert find(head_on_blue(), trace) == find(head_on_blue(), UNWATCHED)
    assert trace.stages[-1].image.ndim == 2
    assert len(trace.stages[-1].curves) == 1


def test_viola_jones_gives_every_face_and_the_largest_first():
    smaller = np.pad(cv2.resize(portrait(), (200, 200)), ((0, 120), (0, 0), (0, 0)))
    first, second = viola_jones.find_faces(np.hstack([smaller, portrait()]))
    assert_frames(first, np.add(PORTRAIT_EYES, (200, 0)))
    assert_frames(second, PORTRAIT_EYES * 200 / 320)
