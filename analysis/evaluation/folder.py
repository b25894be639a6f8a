"""A dataset of pictures, laid out as label/person.jpg."""

from pathlib import Path

from analysis.errors import MienError
from analysis.evaluation.dataset import Dataset, expression_named, fingerprint_of
from analysis.expression.appearance import Appearance
from analysis.expression.labels import EXPRESSIONS
from analysis.expression.samples import Sample
from analysis.face.locators import Locator
from analysis.face.observation import Face
from analysis.face.picture import Picture
from analysis.face.status import Status, status_of
from analysis.media.still import read_still


def read_folder(folder: Path, locator: Locator) -> Dataset:
    samples, skipped = [], {}
    for subfolder in filter(Path.is_dir, _visible(folder)):
        label = expression_named(subfolder.name)
        if label is None:
            skipped[f"{subfolder.name}/"] = "This is not the name of an expression."
            continue
        for path in _visible(subfolder):
            try:
                appearance = Appearance.of(face_in(path, locator))
            except MienError as error:
                skipped[f"{subfolder.name}/{path.name}"] = str(error)
            else:
                samples.append(Sample(path.stem.casefold(), label, appearance, fingerprint_of(path.read_bytes())))
    if not samples:
        raise MienError(
            f"{folder} holds no readable face. Lay it out as label/person.jpg; the labels are {', '.join(EXPRESSIONS)}."
        )
    return Dataset(tuple(samples), skipped)


def face_in(path: Path, locator: Locator) -> Face:
    observation = locator.observe(Picture.whole(read_still(path)), None, survey=True)
    status = status_of(observation)
    if observation.face is None or status is not Status.OK:
        raise MienError(f"The face cannot be read ({status}).")
    return observation.face


def _visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
