"""A timeline at a glance: its answers as runs along one axis."""

from collections.abc import Iterable
from dataclasses import dataclass

from analysis.face.status import Status
from analysis.timeline.readings import Readings


@dataclass(slots=True)
class Run:
    start_s: float
    end_s: float
    label: str  # the answer or, where there is none, the status


def runs_of(blocks: Iterable[Readings]) -> list[Run]:
    runs: list[Run] = []
    for block in blocks:
        times_s, intervals_s = block.times_s.tolist(), block.numbers["interval_s"].tolist()
        for time_s, interval_s, status, answer in zip(
            times_s, intervals_s, block.texts["status"], block.texts["expression"], strict=True
        ):
            label = answer if status == Status.OK else status
            if runs and interval_s and runs[-1].label == label:
                runs[-1].end_s = time_s
            else:
                runs.append(Run(time_s - interval_s, time_s, label))
    return runs
