"""The head's rotation, from points that expressions hardly move."""

import math

import numpy as np
from numpy.typing import NDArray

from analysis.face.landmarks import Point
from analysis.face.observation import Pose

_LEVEL_SLOPE_DEG = 8.3  # the nose's base stands out from the forehead: the mean over the London set's frontal faces


def estimate_pose(landmarks: NDArray[np.floating]) -> Pose:
    """Return the rotation as pitch, then yaw, then roll about the line of sight.

    So turning the picture changes roll alone. Yaw and pitch are relative to the line from the camera to the face.
    """
    across = (landmarks[Point.LEFT_EYE_OUTER] - landmarks[Point.RIGHT_EYE_OUTER]).tolist()
    down = (landmarks[Point.NOSE_BASE] - landmarks[Point.FOREHEAD]).tolist()
    roll = math.atan2(across[1], across[0])
    yaw = math.atan2(across[2], math.hypot(across[0], across[1]))

    sideways = down[0] * math.cos(roll) + down[1] * math.sin(roll)
    downward = down[1] * math.cos(roll) - down[0] * math.sin(roll)
    forward = sideways * math.sin(yaw) - down[2] * math.cos(yaw)
    return Pose(math.degrees(yaw), math.degrees(math.atan2(forward, downward)) - _LEVEL_SLOPE_DEG, math.degrees(roll))
