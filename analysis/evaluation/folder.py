"""The faces in a dataset's pictures and clips, and a whole folder of them as samples."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from analysis.errors import MienError
from analysis.evaluation.archive import Archive
from analysis.evaluation.dataset import Dataset, expression_named, fingerprint_of
from analysis.evaluation.layouts import recognise
from analysis.evaluation.layouts.entry import Entry, suffix_of
from analysis.expression.appearance import Appearance
from analysis.expression.labels import EXPRESSIONS
from analysis.expression.samples import Sample, sample_of_clip
from analysis.face.locators import Locator
from analysis.face.observation import Face, Observation
from analysis.face.picture import Picture
from analysis.face.status import MEANING, Status, status_of
from analysis.face.tracker import Tracker
from analysis.media.still import STILL_SUFFIXES, read_still
from analysis.media.video import VIDEO_SUFFIXES, Video

LONGEST_CLIP_S = 60
MOST_FRAMES = 120 * LONGEST_CLIP_S


@dataclass(frozen=True, slots=True)
class Sighting:
    """A frame whose face can be read."""

    time_s: float
    observation: Observation

    @property
    def face(self) -> Face:
        assert self.observation.face
        return self.observation.face


def read_folder(folder: Path, locator: Locator) -> Dataset:
    archive = Archive.of_folder(folder, confined=False)
    contents = recognise(archive)
    samples, skipped = [], dict(contents.strays)
    for entry in contents.entries:
        try:
            samples.append(_read_entry(entry, archive, locator))
        except MienError as error:
            skipped[entry.name] = str(error)
    if not samples:
        raise MienError(
            f"{folder} holds no readable face. Lay it out as label/person.jpg; the labels are {', '.join(EXPRESSIONS)}."
        )
    return Dataset(tuple(samples), skipped)


def face_in(path: Path, locator: Locator) -> Face:
    return _clear([(0.0, locator.observe(Picture.whole(read_still(path)), None, survey=True))])[0].face


def sightings_in(content: bytes, suffix: str, locator: Locator) -> list[Sighting]:
    """Return the frames of a picture or a clip whose face can be read, of which there is at least one."""
    if suffix in STILL_SUFFIXES:
        return _clear([(0.0, locator.observe(Picture.whole(read_still(BytesIO(content))), None, survey=True))])
    if suffix in VIDEO_SUFFIXES:
        return _clear(list(_observe_clip(content, locator)))
    raise MienError("This is not a picture or a clip.")


def sample_of(
    person: str, label: str, sightings: Sequence[Sighting], fingerprint: str, key: str = "", group: str = ""
) -> Sample:
    frames = [(each.time_s, Appearance.of(each.face)) for each in sightings]
    if len(frames) == 1:
        return Sample(person, label, frames[0][1], fingerprint, key, group)
    return sample_of_clip(person, label, frames, fingerprint, key, group)


def _read_entry(entry: Entry, archive: Archive, locator: Locator) -> Sample:
    if entry.problem or entry.is_excluded:
        raise MienError(entry.problem or "The manifest excludes it.")
    if (label := expression_named(entry.spelling)) is None:
        raise MienError(f"{entry.spelling!r} is not the name of an expression.")
    content = archive.read(entry.name)
    sightings = sightings_in(content, suffix_of(entry.name), locator)
    return sample_of(entry.person.casefold(), label, sightings, fingerprint_of(content), entry.name, entry.group)


def _observe_clip(content: bytes, locator: Locator) -> Iterator[tuple[float, Observation]]:
    tracker = Tracker(locator)
    with Video(BytesIO(content)) as video:
        for frame in video:
            if frame.time_s > LONGEST_CLIP_S or frame.index >= MOST_FRAMES:
                raise MienError(f"The clip is longer than {LONGEST_CLIP_S} s or {MOST_FRAMES:,} frames.")
            yield frame.time_s, tracker.observe(Picture.whole(frame.pixels), frame.time_s)
    if video.damage:  # what is lost may be the part that the label describes
        raise MienError(video.damage)


def _clear(seen: Sequence[tuple[float, Observation]]) -> list[Sighting]:
    if sightings := [Sighting(time_s, each) for time_s, each in seen if status_of(each) is Status.OK]:
        return sightings
    [(status, _)] = Counter(status_of(each) for _, each in seen).most_common(1)
    raise MienError(f"The face cannot be read: {MEANING[status]}.")
