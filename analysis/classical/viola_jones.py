"""Faces by a cascade of Haar-like features (Viola and Jones 2001; Ferreira 2011, 4.2.2.1).

The cascade is the one of 22 stages that comes with OpenCV. Ferreira follows it with a cascade of five stages, only to
save time; here the picture is shrunk instead, so a face must span a sixteenth of the picture's longer side.
"""

import threading
from pathlib import Path

import cv2
import cv2.data
import numpy as np

from analysis.classical.interface import UNWATCHED, Box, Pixels, Stage, Trace
from analysis.classical.scaling import enlarged, outline, shrunk

_LONGEST_PX = 320
_SCALE_STEP = 1.15
_LEAST_NEIGHBOURS = 3

_this_thread = threading.local()


def find_faces(pixels: Pixels, trace: Trace = UNWATCHED) -> list[Box]:
    small, step = shrunk(pixels, _LONGEST_PX)
    grey = np.asarray(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), np.uint8)
    found = _cascade().detectMultiScale(grey, _SCALE_STEP, _LEAST_NEIGHBOURS)
    faces = sorted((Box(*map(float, box)) for box in found), key=lambda face: (-face.width, face.left, face.top))
    trace.show(lambda: Stage("Windows that pass every stage", grey, list(map(outline, _windows(grey)))))
    trace.show(lambda: Stage("Where windows agree", grey, list(map(outline, faces))))
    return [enlarged(face, step) for face in faces]


def _windows(grey: Pixels) -> list[Box]:
    return [Box(*map(float, box)) for box in _cascade().detectMultiScale(grey, _SCALE_STEP, minNeighbors=0)]


def _cascade() -> cv2.CascadeClassifier:
    """A cascade keeps its working memory in itself, so each thread has its own."""
    if not hasattr(_this_thread, "cascade"):
        _this_thread.cascade = cv2.CascadeClassifier(
            str(Path(cv2.data.haarcascades) / "haarcascade_frontalface_alt.xml")
        )
    cascade: cv2.CascadeClassifier = _this_thread.cascade
    return cascade
