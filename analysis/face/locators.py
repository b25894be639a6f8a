"""The methods that find a face in a picture, by name."""

from typing import Protocol

from analysis.classical.methods import EYE_CENTRE_METHODS
from analysis.errors import MienError
from analysis.face.classical_locator import ClassicalLocator
from analysis.face.landmarks import Detail
from analysis.face.mesh_locator import MeshLocator
from analysis.face.observation import Observation
from analysis.face.picture import Picture
from analysis.face.region import Region


class Locator(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def detail(self) -> Detail: ...

    def observe(self, picture: Picture, hint: Region | None, *, survey: bool) -> Observation:
        """Return what the picture shows. The result depends on the arguments alone, and any thread may ask.

        The face is the one at or near `hint`, never one far from it; without a hint it is the largest. With `survey`,
        or when the hint holds no face, the picture is searched, and if it is whole its faces are counted.
        """
        ...


_ALL: tuple[Locator, ...] = (
    MeshLocator(),
    ClassicalLocator("classical", Detail.CONTOURS, EYE_CENTRE_METHODS["gradient-flow"].run),
    *(ClassicalLocator(name, Detail.IRISES, method.run) for name, method in EYE_CENTRE_METHODS.items()),
)
LOCATORS = {locator.name: locator for locator in _ALL}
DEFAULT_LOCATOR = MeshLocator.name


def get_locator(name: str = DEFAULT_LOCATOR) -> Locator:
    if name not in LOCATORS:
        raise MienError(f"There is no locator called {name!r}. Choose from: {', '.join(LOCATORS)}.")
    return LOCATORS[name]
