"""The methods of each stage by name, for pages and evaluation."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from analysis.classical import viola_jones
from analysis.classical.interface import Box, EyeCentreFinder, EyeRegionFinder, FaceFinder, Pair

Finder = TypeVar("Finder")


@dataclass(frozen=True, slots=True)
class Method(Generic[Finder]):
    title: str
    citation: str
    published: str  # the paper's own result, on its own pictures
    run: Finder


FACE_METHODS: dict[str, Method[FaceFinder]] = {
    "viola-jones": Method("Viola-Jones", "Ferreira 2011, 4.2.2.1", "73.9% of faces", viola_jones.find_faces),
}

EYE_REGION_METHODS: dict[str, Method[EyeRegionFinder]] = {}

EYE_CENTRE_METHODS: dict[str, Method[EyeCentreFinder]] = {}


def usual_eye_regions(face: Box) -> Pair[Box]:
    """Return where the eyes lie in most upright faces, without looking at the picture."""
    width, height = 0.32 * face.width, 0.24 * face.height
    top = face.top + 0.39 * face.height - height / 2
    return Pair(*(Box(face.left + x * face.width - width / 2, top, width, height) for x in (0.31, 0.69)))
