"""The ways to get a neutral from a log or a picture."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, takewhile
from pathlib import PurePath
from typing import BinaryIO

from analysis.errors import MienError
from analysis.expression.models import Model
from analysis.expression.neutral import Neutral, NeutralSearch, Origin, neutral_from
from analysis.face.locators import Locator
from analysis.face.observation import Face, Observation
from analysis.face.status import MEANING, Status, status_of
from analysis.media.sound import SOUND_SUFFIXES
from analysis.tables import naming
from analysis.timeline.log import Frame, Record
from analysis.timeline.observing import Footage, observe_still
from analysis.timeline.own_voice import own_voice_in
from analysis.voice.statistics import OwnVoice

LONGEST_SPAN_S = 60.0

_ORIGINS = {
    Origin.POSED: "the relaxed face{}",
    Origin.CHOSEN: "the face{}, as chosen",
    Origin.FOUND: "the face{}, where it looks most at rest",
    Origin.PICTURE: "the face in the picture that was given",
    Origin.POPULATION: "an average face, so answers have wider doubt",
}


def found_neutral(log: Iterable[Record], model: Model) -> Neutral | None:
    """Return the span most like a face at rest, or None if no face is ever seen clearly."""
    search = NeutralSearch(model)
    for time_s, face in _clear_faces(log):
        search.add(time_s, face)
    return search.result()


def chosen_neutral(log: Iterable[Record], start_s: float, end_s: float, model: Model) -> Neutral:
    check_span(start_s, end_s)
    within = (record for record in takewhile(lambda r: r.time_s <= end_s, log) if record.time_s >= start_s)
    faces = list(_clear_faces(within))
    if not faces:
        raise MienError(f"No face is seen clearly from {start_s:g} to {end_s:g} s, so that cannot be the neutral.")
    return neutral_from([face for _, face in faces], Origin.CHOSEN, (faces[0][0], faces[-1][0]), model)


def check_span(start_s: float, end_s: float) -> None:
    if not 0 <= start_s < end_s <= start_s + LONGEST_SPAN_S:
        raise MienError(f"A neutral must end after it starts, and last at most {LONGEST_SPAN_S:g} s.")


def pictured_neutral(observation: Observation, model: Model) -> Neutral:
    status = status_of(observation)
    if status is not Status.OK or observation.face is None:
        raise MienError(f"This picture cannot be the neutral: {MEANING[status]}.")
    return neutral_from([observation.face], Origin.PICTURE, None, model)


def neutral_in(name: str, open_file: Callable[[], BinaryIO], locator: Locator, model: Model) -> Neutral | OwnVoice:
    """Return the face at rest in a picture, or the speaker's own voice in a sound file."""
    with naming(name):
        if PurePath(name).suffix.lower() in SOUND_SUFFIXES:
            with Footage(open_file) as footage:
                return own_voice_in(chain.from_iterable(footage.observe(locator)))
        with open_file() as file:
            return pictured_neutral(observe_still(file, locator), model)


def describe_neutral(neutral: Neutral) -> str:
    """Return which neutral this is, and any doubt about it, as sentences."""
    span = " from {:.2f} to {:.2f} s".format(*neutral.span_s) if neutral.span_s else ""
    doubt = f" It is doubted: {neutral.doubt}." if neutral.doubt else ""
    return f"The neutral is {_ORIGINS[neutral.origin].format(span)}.{doubt}"


def _clear_faces(log: Iterable[Record]) -> Iterator[tuple[float, Face]]:
    for record in log:
        match record:
            case Frame(observation=Observation(face=Face() as face) as seen) if status_of(seen) is Status.OK:
                yield record.time_s, face
