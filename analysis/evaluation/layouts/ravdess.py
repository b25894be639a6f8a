"""RAVDESS (Livingstone and Russo 2018): 01-01-06-01-02-01-12.mp4 has sound (01), is fearful (06) and by actor 12."""

import re
from collections.abc import Iterator

from analysis.evaluation.archive import Archive
from analysis.evaluation.layouts.entry import Entry, Layout, media_in, stem_of

_NAME = re.compile(r"(0[12])-(0[12]-0([1-8])-\d\d-\d\d-\d\d-(\d\d))")
_LABELS = ("neutral", "calm", "happy", "sad", "angry", "fearful", "disgust", "surprised")
_WITH_SOUND = "01"


def _entries(archive: Archive) -> Iterator[Entry]:
    clips = {name: found for name in media_in(archive) if (found := _NAME.fullmatch(stem_of(name)))}
    with_sound = {found[2] for found in clips.values() if found[1] == _WITH_SOUND}
    for name, found in clips.items():
        is_copy = found[1] != _WITH_SOUND and found[2] in with_sound
        problem = "This is a silent copy of another clip." if is_copy else ""
        yield Entry(name, found[4], _LABELS[int(found[3]) - 1], problem=problem)


RAVDESS = Layout("ravdess", "RAVDESS", _entries)
