import cv2
import numpy as np
import pytest

from analysis.classical.retina import retina
from tests.harness.clips import portrait


@pytest.mark.parametrize("level", [0, 40, 255])
def test_even_light_of_any_level_is_mid_grey(level):
    assert retina(np.full((20, 30), level, np.uint8)) == pytest.approx(127.5, abs=0.01)


def test_a_dark_spot_stays_dark_and_a_bright_one_bright():
    grey = np.full((40, 80), 120, np.uint8)
    grey[17:24, 17:24], grey[17:24, 57:64] = 40, 200
    filtered = retina(grey)
    assert filtered.dtype == np.float32
    assert 0 <= filtered[20, 20] < 100 < 155 < filtered[20, 60] <= 255


def test_a_shadowed_side_keeps_most_of_its_contrast():
    grey = cv2.cvtColor(portrait(), cv2.COLOR_RGB2GRAY)
    shadowed = grey * np.linspace(0.1, 1, grey.shape[1])
    side = np.s_[:, :100]
    assert shadowed[side].std() < 0.4 * grey[side].std()
    assert retina(shadowed)[side].std() > 0.7 * retina(grey)[side].std()
