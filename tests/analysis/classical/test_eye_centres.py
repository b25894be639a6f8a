"""What every method of finding the eyes' centres must do."""

import csv
import math
from dataclasses import astuple

import av
import cv2
import numpy as np
import pytest

from analysis.classical.interface import UNWATCHED, Box, Trace
from analysis.classical.methods import EYE_CENTRE_METHODS, usual_eye_regions
from analysis.classical.viola_jones import find_faces
from analysis.media.still import read_still

FACE = Box(50, 40, 300, 300)
PUPILS = (147, 158), (254, 161)

each_method = pytest.mark.parametrize("name", EYE_CENTRE_METHODS)


def irises(name, pixels, face=FACE, trace=UNWATCHED):
    return EYE_CENTRE_METHODS[name].run(pixels, face, usual_eye_regions(face), trace)


def drawn_face(lids_px=10):
    pixels, eyes, openings = (np.full((400, 400, 3), level, np.uint8) for level in (170, 225, 0))
    for x, y in PUPILS:
        cv2.circle(eyes, (x, y), 10, (40, 40, 40), -1)
        cv2.ellipse(openings, (x, y), (25, lids_px), 0, 0, 360, (1, 1, 1), -1)
        cv2.ellipse(pixels, (x, y - 30), (32, 4), 0, 0, 360, (60, 60, 60), -1)
    return cv2.GaussianBlur(np.where(openings, eyes, pixels), (0, 0), 1)


def worse_error(found, pupils):
    return max(math.dist((iris.x, iris.y), at) for iris, at in zip(found, pupils, strict=True)) / math.dist(*pupils)


@each_method
@pytest.mark.parametrize("scale", [0.4, 1, 5])
def test_irises_are_found_under_brows_at_any_size(name, scale):
    pixels = cv2.resize(drawn_face(), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    found = irises(name, pixels, Box(*(scale * value for value in astuple(FACE))))
    assert worse_error(found, (np.array(PUPILS) + 0.5) * scale - 0.5) < 0.03


@each_method
def test_a_blank_face_and_one_outside_the_picture_have_no_irises(name):
    assert irises(name, np.full((400, 400, 3), 128, np.uint8)) is None
    assert irises(name, drawn_face(), Box(-400, 500, 300, 300)) is None
    assert irises(name, drawn_face(), Box(50, -400, 300, 300)) is None


@each_method
def test_watching_shows_stages_and_changes_nothing(name):
    trace = Trace()
    watched, unwatched = irises(name, drawn_face(), trace=trace), irises(name, drawn_face())
    assert [(iris.x, iris.y) for iris in watched] == [(iris.x, iris.y) for iris in unwatched]
    assert any(stage.curves for stage in trace.stages)


@each_method
def test_real_pupils_are_found(name, data):
    with (data / "london" / "neutral_points.csv").open() as file:
        points = {(row["person"], row["point"]): (float(row["x"]), float(row["y"])) for row in csv.DictReader(file)}
    for person in ("001", "007", "043", "064"):
        pixels = read_still(data / "london" / "neutral" / f"{person}.jpg")
        found = irises(name, pixels, find_faces(pixels)[0])
        assert worse_error(found, (points[person, "0"], points[person, "1"])) < 0.07


def test_gradient_flow_finds_an_open_iris_between_narrow_lids():
    found = irises("gradient-flow", drawn_face(lids_px=5))
    assert worse_error(found, PUPILS) < 0.04
    assert found.right.is_open
    assert found.right.radius == pytest.approx(10, abs=1.6)


def test_gradient_flow_calls_the_eyes_closed_in_a_blink(data):
    with av.open(data / "videos" / "cap12_edit.webm") as clip:
        frames = clip.decode(video=0)
        for time_s, is_open in ((2, True), (25.63, False)):
            pixels = next(frame for frame in frames if frame.time >= time_s).to_ndarray(format="rgb24")
            assert [iris.is_open for iris in irises("gradient-flow", pixels, find_faces(pixels)[0])] == [is_open] * 2


def test_gradient_flow_does_not_take_dark_lashes_for_an_open_eye():
    pixels = drawn_face(lids_px=0)
    for x, y in PUPILS:
        cv2.ellipse(pixels, (x, y - 4), (25, 8), 0, 0, 180, (20, 20, 20), 5)
    assert [iris.is_open for iris in irises("gradient-flow", pixels)] == [False, False]


def test_the_mirror_check_rejects_a_face_with_one_eye_covered():
    pixels = drawn_face()
    pixels[100:200, 200:] = np.random.default_rng(0).integers(120, 220, (100, 200, 1))
    assert irises("chinese-transform", pixels) is None


def test_projections_give_the_outer_corner_and_then_the_inner():
    right, left = irises("gabor-projection", drawn_face())
    assert right.corners[:, 0] == pytest.approx([147 - 25, 147 + 25], abs=6)
    assert left.corners[:, 0] == pytest.approx([254 + 25, 254 - 25], abs=6)
