import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.face.patch import cut_patch
from analysis.face.picture import Picture
from analysis.face.region import Region


@given(side_px=st.floats(100, 600), angle_rad=st.floats(-3.2, 3.2))
def test_a_spot_in_the_patch_maps_back_to_its_place_in_the_picture(side_px, angle_rad):
    pixels = np.zeros((400, 400, 3), np.uint8)
    pixels[180:221, 200:241] = 255
    pixels = cv2.GaussianBlur(pixels, (0, 0), 3)
    patch = cut_patch(Picture(pixels, 33, 7, 1000, 1000), Region(250, 200, side_px, angle_rad), 96)
    rows, columns = np.indices((96, 96))
    spot = [np.average(each, weights=patch.pixels[..., 0]) for each in (columns, rows)]
    # Reported points are half a pixel less, because the networks count from a pixel's corner.
    assert patch.to_picture(np.array([[*spot, 0]]))[0, :2] + 0.5 == pytest.approx((33 + 220, 7 + 200), abs=0.2)


def test_detail_too_fine_for_the_patch_turns_grey_and_not_into_stripes():
    pixels = np.zeros((2000, 2000, 3), np.uint8)
    pixels[:, ::2] = 200
    patch = cut_patch(Picture.whole(pixels), Region(1000, 1000, 1500, 0.1), 192)
    assert np.all(patch.pixels == 100)


@pytest.mark.parametrize("side_px", [300, 900])
def test_a_crop_gives_the_same_patch_as_the_whole_picture(side_px):
    pixels = np.random.default_rng(0).integers(0, 256, (1400, 1400, 3), np.uint8)
    region = Region(700.3, 690.8, side_px, 0.1)
    crop = Picture(pixels[101:1300, 133:1290], 133, 101, 1400, 1400)
    assert np.array_equal(cut_patch(crop, region, 192).pixels, cut_patch(Picture.whole(pixels), region, 192).pixels)
