"""How well a picture shows a face."""

import math

import cv2
import numpy as np

from analysis.face.mesh import Fit
from analysis.face.observation import Quality
from analysis.face.picture import Picture


def assess_quality(fit: Fit, picture: Picture) -> Quality:
    middle = cv2.cvtColor(fit.patch.pixels[56:144, 56:136], cv2.COLOR_RGB2GRAY)
    fine = cv2.norm(cv2.Laplacian(middle, cv2.CV_16S), cv2.NORM_L1) / middle.size
    mean, spread = (each.item() for each in cv2.meanStdDev(middle))
    return Quality(
        mean / 255, min(fine / (spread + 1), 1.0), _in_view(fit, picture), 1 / (1 + math.exp(fit.face_logit))
    )


def _in_view(fit: Fit, picture: Picture) -> float:
    x, y = fit.landmarks[:, 0] - picture.left_px, fit.landmarks[:, 1] - picture.top_px
    return int(np.count_nonzero((x >= 0) & (x < picture.width_px) & (y >= 0) & (y < picture.height_px))) / len(x)
