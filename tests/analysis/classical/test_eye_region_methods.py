import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from analysis.classical.interface import UNWATCHED, Box, Trace
from analysis.classical.methods import EYE_REGION_METHODS, usual_eye_regions
from analysis.classical.scaling import enlarged
from analysis.classical.viola_jones import find_faces
from analysis.media.still import read_still
from tests.harness.clips import portrait
from tests.harness.stereo import PORTRAIT_EYES

FACE = Box(86, 56, 150, 150)


@pytest.fixture(params=EYE_REGION_METHODS)
def find(request):
    return EYE_REGION_METHODS[request.param].run


def assert_centred_on(regions, eyes):
    apart = math.dist(*eyes)
    for region, eye in zip(regions, eyes, strict=True):
        assert math.dist(region.centre, eye) < 0.13 * apart
        assert region.width < 0.75 * apart
        assert region.height < 0.55 * apart


@pytest.mark.parametrize("scale", [0.5, 1, 7])
def test_small_regions_are_centred_on_the_eyes_at_any_resolution(find, scale):
    pixels = cv2.resize(portrait(), None, fx=scale, fy=scale)
    assert_centred_on(find(pixels, enlarged(FACE, scale), UNWATCHED), PORTRAIT_EYES * scale)


@pytest.mark.parametrize(("right", "down"), [(-10, -14), (10, 14)])
def test_regions_stay_on_the_eyes_when_the_face_is_badly_framed(find, right, down):
    face = replace(FACE, left=FACE.left + right, top=FACE.top + down)
    assert_centred_on(find(portrait(), face, UNWATCHED), PORTRAIT_EYES)


@pytest.mark.parametrize("roll_deg", [-10, 10])
def test_regions_follow_a_tilted_head_in_side_light(find, roll_deg):
    turn = cv2.getRotationMatrix2D(FACE.centre, roll_deg, 1)
    pixels = (cv2.warpAffine(portrait(), turn, (320, 320)) * np.linspace(0.1, 1, 320)[:, None]).astype(np.uint8)
    assert_centred_on(find(pixels, FACE, UNWATCHED), PORTRAIT_EYES @ turn[:, :2].T + turn[:, 2])


def test_dark_brows_are_not_taken_for_eyes(find, data):
    pixels = read_still(data / "london" / "neutral" / "001.jpg")
    regions = find(pixels, find_faces(pixels)[0], UNWATCHED)
    for region, (x, y) in zip(regions, [(282.5, 316.0), (389.0, 312.0)], strict=True):
        assert region.holds(x, y)
        assert region.centre[1] == pytest.approx(y, abs=8)


def test_a_face_may_reach_beyond_the_picture(find):
    regions = find(portrait()[80:, 100:], replace(FACE, left=FACE.left - 100, top=FACE.top - 80), UNWATCHED)
    assert_centred_on(regions, np.subtract(PORTRAIT_EYES, (100, 80)))


@pytest.mark.parametrize("level", [0, 180])
def test_a_blank_face_has_no_eyes(find, level):
    assert find(np.full((320, 320, 3), level, np.uint8), FACE, Trace()) is None


def test_watching_shows_stages_and_changes_nothing(find):
    trace = Trace()
    assert find(portrait(), FACE, trace) == find(portrait(), FACE, UNWATCHED)
    assert trace.stages[-1].curves


def test_the_usual_regions_hold_an_upright_faces_eyes():
    regions = usual_eye_regions(find_faces(portrait())[0])
    assert all(region.holds(*eye) for region, eye in zip(regions, PORTRAIT_EYES, strict=True))
