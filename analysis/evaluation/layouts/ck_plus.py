"""CK+ (Lucey et al. 2010): sequences from rest to a peak, such as S005_001_00000011.png, with labels in text files."""

import re
from collections import defaultdict
from collections.abc import Iterator

from analysis.errors import MienError
from analysis.evaluation.archive import Archive
from analysis.evaluation.layouts.entry import Entry, Layout, media_in, stem_of

_FRAME = re.compile(r"(S\d{3})_(\d{3})_\d{8}")
_LABEL_FILE = re.compile(_FRAME.pattern + "_EMOTION")
_LABELS = dict(enumerate(["neutral", "anger", "contempt", "disgust", "fear", "happy", "sadness", "surprise"]))


def _entries(archive: Archive) -> Iterator[Entry]:
    sequences = defaultdict(list)
    for name in sorted(media_in(archive), key=lambda name: stem_of(name).upper()):
        if found := _FRAME.fullmatch(stem_of(name).upper()):
            sequences[found[1], found[2]].append(name)
    label_files = {
        (found[1], found[2]): name for name in archive.names if (found := _LABEL_FILE.fullmatch(stem_of(name).upper()))
    }
    if sequences and not label_files:
        raise MienError(
            "These are frames of CK+, but its labels are missing. Put its Emotion folder beside them, "
            "or name each file's person and label in a manifest."
        )
    for (person, number), (first, *later) in sequences.items():
        label_file = label_files.get((person, number))
        yield Entry(first, person, "neutral")
        for name in later:
            if label_file is None:
                yield Entry(name, person, "", problem="Its sequence has no label.")
            elif name == later[-1]:
                yield Entry(name, person, _label(archive, label_file))
            else:
                yield Entry(name, person, "", problem="Only the first and last frames of a sequence are labelled.")


def _label(archive: Archive, name: str) -> str:
    try:
        return _LABELS[int(float(archive.read(name)))]
    except (ValueError, OverflowError, KeyError):
        raise MienError(f"{name} does not hold a number from 0 to 7.") from None


CK_PLUS = Layout("ck-plus", "CK+", _entries)
