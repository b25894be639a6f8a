"""Files as logs: the same records that a camera would have given."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from analysis.face.locators import Locator
from analysis.face.observation import Observation
from analysis.face.picture import Picture
from analysis.face.tracker import Tracker
from analysis.media.still import read_still
from analysis.media.video import Video
from analysis.timeline.log import Frame

FRAMES_PER_CHUNK = 30


def observe_still(source: Path | BinaryIO, locator: Locator) -> Observation:
    return locator.observe(Picture.whole(read_still(source)), None, survey=True)


def observe_video(video: Video, locator: Locator) -> Iterator[list[Frame]]:
    """Yield the video's frames in runs of a size to store as one chunk."""
    tracker = Tracker(locator)
    run: list[Frame] = []
    for frame in video:
        run.append(Frame(frame.time_s, frame.index, tracker.observe(Picture.whole(frame.pixels), frame.time_s)))
        if len(run) == FRAMES_PER_CHUNK:
            yield run
            run = []
    if run:
        yield run
