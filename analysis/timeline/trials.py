"""The spans that markers and stimuli define."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import inf

from analysis.timeline.annotations import MARKER
from analysis.timeline.interpreter import GAP
from analysis.timeline.layout import Event
from analysis.timeline.readings import Readings
from analysis.timeline.signals.stimuli import STIMULUS
from analysis.timeline.summary import Summary, Tally


@dataclass(frozen=True, slots=True)
class Trial:
    number: int  # from 1
    label: str
    start_s: float
    end_s: float  # infinite for a trial that lasts until the session's end


def trials_of(events: Iterable[Event]) -> list[Trial]:
    """Return a trial for each marker and stimulus. One without a duration lasts until a later one, or the end."""
    markers = sorted(
        (event for event in events if event.kind in (MARKER.name, STIMULUS.name)), key=lambda event: event.onset_s
    )
    onsets_s = [*(marker.onset_s for marker in markers), inf]
    return [
        Trial(
            number,
            marker.label,
            marker.onset_s,
            marker.offset_s if marker.duration_s else onsets_s[bisect_right(onsets_s, marker.onset_s)],
        )
        for number, marker in enumerate(markers, start=1)
    ]


def summarise_trials(blocks: Iterable[Readings], events: Sequence[Event]) -> list[tuple[Trial, Summary]]:
    tallies = [(trial, Tally(trial.start_s, trial.end_s)) for trial in trials_of(events)]
    for block in blocks if tallies else ():
        first_s, last_s = block.times_s[0] - block.numbers["interval_s"][0], block.times_s[-1]
        for trial, tally in tallies:
            if trial.start_s <= last_s and first_s < trial.end_s:
                tally.add(block.between(trial.start_s, trial.end_s))
    gaps = [event for event in events if event.kind == GAP.name]
    others = sorted((event for event in events if event.kind != GAP.name), key=lambda event: event.onset_s)
    onsets_s = [event.onset_s for event in others]
    return [
        (trial, tally.summary(gaps + others[bisect_left(onsets_s, trial.start_s) : bisect_left(onsets_s, trial.end_s)]))
        for trial, tally in tallies
    ]
