"""A timeline in a few numbers. Time without a reading is left out of every share and stands beside it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from analysis.face.status import Status
from analysis.timeline.interpreter import GAP
from analysis.timeline.layout import Event
from analysis.timeline.readings import Readings


@dataclass(frozen=True, slots=True)
class Summary:
    frames: int
    skipped_frames: int
    answers_s: Mapping[str, float]  # time by answer
    unread_s: Mapping[str, float]  # time with frames but no reading, by status
    gaps_s: Mapping[str, float]  # time with no frames, by cause

    @property
    def usable_s(self) -> float:
        return sum(self.answers_s.values())

    @property
    def duration_s(self) -> float:
        return self.usable_s + sum(self.unread_s.values()) + sum(self.gaps_s.values())


def summarise(blocks: Iterable[Readings], events: Iterable[Event]) -> Summary:
    counts: Counter[str] = Counter()
    answers_s: dict[str, float] = defaultdict(float)
    unread_s: dict[str, float] = defaultdict(float)
    gaps_s: dict[str, float] = defaultdict(float)
    for block in blocks:
        counts.update(frames=len(block), skipped=int(block.numbers["skipped"].sum()))
        intervals_s = block.numbers["interval_s"].tolist()
        for status, answer, interval_s in zip(
            block.texts["status"], block.texts["expression"], intervals_s, strict=True
        ):
            if status == Status.OK:
                answers_s[answer] += interval_s
            else:
                unread_s[status] += interval_s
    for event in events:
        if event.kind == GAP.name:
            gaps_s[event.label] += event.duration_s
    return Summary(counts["frames"], counts["skipped"], _rounded(answers_s), _rounded(unread_s), _rounded(gaps_s))


def _rounded(times_s: Mapping[str, float]) -> dict[str, float]:
    return {name: round(time_s, 4) for name, time_s in times_s.items()}
