from dataclasses import astuple

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from analysis.face.landmarks import LANDMARK_COUNT, Point
from analysis.face.pose import estimate_pose

angles = st.floats(-60, 60)


@given(yaw=angles, pitch=angles, roll=angles)
def test_a_rigid_head_gives_back_the_angles_that_it_was_turned_by(yaw, pitch, roll):
    head = np.zeros((LANDMARK_COUNT, 3))  # x to the subject's left, y down, depth away from the camera
    head[[Point.RIGHT_EYE_OUTER, Point.LEFT_EYE_OUTER, Point.FOREHEAD, Point.NOSE_BASE]] = [
        (-45, 0, 0),
        (45, 0, 0),
        (0, -55, -20),
        (0, 45, -20),
    ]
    turned = Rotation.from_euler("xyz", [-pitch, -yaw, roll], degrees=True).apply(head)
    change = np.subtract(astuple(estimate_pose(turned)), astuple(estimate_pose(head)))
    assert change == pytest.approx((yaw, pitch, roll), abs=1e-6)


def test_tilting_towards_the_left_shoulder_raises_roll_alone(portrait, observe, face):
    clockwise = cv2.warpAffine(portrait, cv2.getRotationMatrix2D((128, 128), -25, 1), (256, 256))
    change = np.subtract(astuple(observe(clockwise).face.pose), astuple(face.pose))
    assert change == pytest.approx((0, 0, 25), abs=3)


@pytest.mark.parametrize(("angle", "across", "down"), [("yaw_deg", 1, 0), ("pitch_deg", 0, -1)])
def test_a_nose_that_swings_to_the_subjects_left_or_up_raises_yaw_or_pitch(
    portrait, observe, face, angle, across, down
):
    rows, columns = np.indices((256, 256), np.float32)
    x, y, _ = face.landmarks[Point.NOSE_TIP].tolist()
    nearness = np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / 45**2)

    def swung(by_px):
        pixels = cv2.remap(
            portrait, columns - by_px * across * nearness, rows - by_px * down * nearness, cv2.INTER_LINEAR
        )
        return getattr(observe(pixels).face.pose, angle)

    assert swung(-12) + 4 < getattr(face.pose, angle) < swung(12) - 4
