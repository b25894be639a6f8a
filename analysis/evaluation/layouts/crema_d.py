"""CREMA-D (Cao et al. 2014): 1001_DFA_ANG_XX.flv is actor 1001, a sentence, anger and an intensity."""

import re
from collections.abc import Iterator

from analysis.evaluation.archive import Archive
from analysis.evaluation.layouts.entry import Entry, Layout, media_in, stem_of

_NAME = re.compile(r"(\d{4})_[A-Z]{3}_(ANG|DIS|FEA|HAP|NEU|SAD)_[A-Z]{1,2}")
_LABELS = {"ANG": "anger", "DIS": "disgust", "FEA": "fear", "HAP": "happy", "NEU": "neutral", "SAD": "sad"}


def _entries(archive: Archive) -> Iterator[Entry]:
    for name in media_in(archive):
        if found := _NAME.fullmatch(stem_of(name).upper()):
            yield Entry(name, found[1], _LABELS[found[2]])


CREMA_D = Layout("crema-d", "CREMA-D", _entries)
