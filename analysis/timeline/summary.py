"""A timeline, or a span of it, in a few numbers. Time without a reading stands beside the shares, not in them."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from analysis.expression.labels import EXPRESSIONS
from analysis.face.status import Status
from analysis.timeline.interpreter import GAP
from analysis.timeline.layout import Column, Event, EventKind
from analysis.timeline.readings import Readings
from analysis.timeline.signals.expression import EPISODE

GROUPS = (*EXPRESSIONS, "doubt", "unknown")
"""Answers as they are added up: all doubts between several expressions count as one."""


def group_of(answer: str) -> str:
    return "doubt" if "|" in answer else answer


class Rate(NamedTuple):
    total: int
    per_min: float
    mean_duration_s: float | None


@dataclass(frozen=True, slots=True)
class Summary:
    frames: int
    skipped_frames: int
    answer_frames: Mapping[str, int]
    answers_s: Mapping[str, float]  # time by answer, which is empty where the face was read but no expression was
    unread_s: Mapping[str, float]  # time with frames but no reading, by status
    gaps_s: Mapping[str, float]  # time with no frames, by cause
    means: Mapping[str, float]  # of each numeric column, over the time with a reading
    measured_s: Mapping[str, float]  # that time, for each
    levels_s: Mapping[str, Mapping[str, float]]  # time at each level, by column
    event_counts: Mapping[str, int]  # of the events that began, by kind
    event_lengths_s: Mapping[str, float]  # their total

    @property
    def usable_s(self) -> float:
        return sum(self.answers_s.values())

    @property
    def duration_s(self) -> float:
        return self.usable_s + sum(self.unread_s.values()) + sum(self.gaps_s.values())

    @property
    def shares(self) -> dict[str, float]:
        """Each of `GROUPS`' share of the usable time, or of the frames if they take no time, as a picture does."""
        amounts = self.answers_s if self.usable_s else self.answer_frames
        amounts = {answer: amount for answer, amount in amounts.items() if answer}
        total = sum(amounts.values())
        shares = dict.fromkeys(GROUPS if total else (), 0.0)
        for answer, amount in amounts.items():
            shares[group_of(answer)] += amount / total
        return shares

    def level_shares(self, column: Column) -> dict[str, float]:
        times_s = self.levels_s.get(column.name, {})
        total_s = sum(times_s.values())
        return {level: times_s.get(level, 0.0) / total_s for level in column.levels if total_s}

    def rate_of(self, kind: EventKind) -> Rate | None:
        """Return None if such events could never be seen, since a count of 0 would claim that there were none."""
        if not (watched_s := self.measured_s.get(kind.watched_in)):
            return None
        count = self.event_counts.get(kind.name, 0)
        return Rate(count, 60 * count / watched_s, self.event_lengths_s[kind.name] / count if count else None)


class Tally:
    """Adds up the part of a timeline that lies in a span. A frame stands for the time since the one before it."""

    _LEAST_WEIGHT_S = 1e-9  # so that a lone picture, which stands for no time, still has means

    def __init__(self, start_s: float = 0.0, end_s: float = math.inf) -> None:
        self._start_s, self._end_s = start_s, end_s
        self._frames = self._skipped = 0
        self._answer_frames: Counter[str] = Counter()
        self._answers_s: dict[str, float] = defaultdict(float)
        self._unread_s: dict[str, float] = defaultdict(float)
        self._sums: dict[str, float] = defaultdict(float)
        self._weights_s: dict[str, float] = defaultdict(float)
        self._levels_s: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))

    def add(self, block: Readings) -> None:
        times_s = block.times_s
        starts_s = times_s - block.numbers["interval_s"]
        if not len(block) or times_s[-1] < self._start_s or starts_s[0] >= self._end_s:
            return
        within_s = (np.minimum(times_s, self._end_s) - np.maximum(starts_s, self._start_s)).clip(0)
        is_within = (self._start_s <= times_s) & (times_s < self._end_s)
        self._frames += int(is_within.sum())
        self._skipped += int(block.numbers["skipped"][is_within].sum())

        answers = np.array(block.texts.get("expression") or [""] * len(block))
        statuses = np.array(block.texts["status"])
        is_read = statuses == Status.OK
        self._answer_frames.update(answers[is_read & is_within].tolist())
        for totals_s, labels, chosen in ((self._answers_s, answers, is_read), (self._unread_s, statuses, ~is_read)):
            for label, time_s in zip(labels[chosen].tolist(), within_s[chosen].tolist(), strict=True):
                totals_s[label] += time_s

        spans_s = within_s + self._LEAST_WEIGHT_S * is_within
        of_face = {column.name for column in block.columns if column.is_of_face}
        for name, values in block.numbers.items():
            is_measured = ~np.isnan(values) & (is_read if name in of_face else True)
            self._sums[name] += float(values[is_measured] @ spans_s[is_measured])
            self._weights_s[name] += float(spans_s[is_measured].sum())
        for column in block.columns:
            texts = np.array(block.texts[column.name] if column.levels else ())
            for level in column.levels:
                self._levels_s[column.name][level] += float(within_s[texts == level].sum())

    def summary(self, events: Iterable[Event]) -> Summary:
        gaps_s: dict[str, float] = defaultdict(float)
        counts: Counter[str] = Counter()
        lengths_s: dict[str, float] = defaultdict(float)
        for event in events:
            if event.kind == GAP.name:
                gaps_s[event.label] += max(min(event.offset_s, self._end_s) - max(event.onset_s, self._start_s), 0.0)
            elif self._start_s <= event.onset_s < self._end_s:
                counts[event.kind] += 1
                lengths_s[event.kind] += event.duration_s
        return Summary(
            frames=self._frames,
            skipped_frames=self._skipped,
            answer_frames=dict(self._answer_frames),
            answers_s=_rounded(self._answers_s),
            unread_s=_rounded(self._unread_s),
            gaps_s=_rounded(gaps_s),
            means={name: self._sums[name] / weight_s for name, weight_s in self._weights_s.items() if weight_s},
            measured_s=_rounded(self._weights_s),
            levels_s={name: _rounded(times_s) for name, times_s in self._levels_s.items()},
            event_counts=dict(counts),
            event_lengths_s=dict(lengths_s),
        )


def summarise(blocks: Iterable[Readings], events: Iterable[Event]) -> Summary:
    tally = Tally()
    for block in blocks:
        tally.add(block)
    return tally.summary(events)


def episode_lengths_s(events: Iterable[Event]) -> dict[str, list[float]]:
    """Return the length of each episode, by group."""
    lengths_s: dict[str, list[float]] = defaultdict(list)
    for event in events:
        if event.kind == EPISODE.name:
            lengths_s[group_of(event.label)].append(event.duration_s)
    return {group: lengths_s[group] for group in GROUPS if group in lengths_s}


def transitions(events: Sequence[Event]) -> Counter[tuple[str, str]]:
    """Count which group of episode follows which. A gap breaks the chain, since anything may have happened in it."""
    chain = (event for event in events if event.kind in (EPISODE.name, GAP.name))
    return Counter(
        (group_of(first.label), group_of(second.label))
        for first, second in pairwise(chain)
        if first.kind == second.kind == EPISODE.name
    )


def _rounded(times_s: Mapping[str, float]) -> dict[str, float]:
    return {name: rounded_s for name, time_s in times_s.items() if (rounded_s := round(time_s, 4))}
