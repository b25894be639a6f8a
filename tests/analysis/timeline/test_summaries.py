import pytest

from analysis.timeline.layout import Column, Event
from analysis.timeline.overview import coarsened, overview_of
from analysis.timeline.readings import Readings
from analysis.timeline.summary import Tally, summarise, transitions

COLUMNS = [
    *(Column(name, "", 4) for name in ("time_s", "interval_s", "skipped", "width")),
    *(Column(name, "") for name in ("status", "expression")),
]


def readings(*rows):
    return Readings.of(COLUMNS, rows)


UNEVEN = readings(
    (0, 0, 0, 1, "ok", "neutral"),
    (1, 1, 0, 1, "ok", "neutral"),
    (1.5, 0.5, 2, 4, "ok", "smile|fear"),
    (2, 0.5, 0, None, "no_face", None),
    (5, 0, 0, 9, "ok", "smile"),
    (5.5, 0.5, 0, 2, "ok", "smile"),
)
GAP = Event("gap", 2, 3, "paused")


def test_shares_and_means_are_of_usable_time():
    summary = summarise([UNEVEN], [GAP])
    assert (summary.usable_s, summary.duration_s, summary.skipped_frames) == (2, 5.5, 2)
    assert {group: share for group, share in summary.shares.items() if share} == {
        "neutral": 0.5,
        "doubt": 0.25,
        "smile": 0.25,
    }
    assert summary.means["width"] == pytest.approx((1 * 1 + 4 * 0.5 + 2 * 0.5) / 2)


def test_a_span_takes_its_part_of_each_frame_and_gap():
    tally = Tally(0.75, 3)
    tally.add(UNEVEN)
    summary = tally.summary([GAP])
    assert summary.answers_s == {"neutral": 0.25, "smile|fear": 0.5}
    assert (summary.unread_s, summary.gaps_s) == ({"no_face": 0.5}, {"paused": 1})


def test_a_gap_breaks_the_chain_of_transitions():
    smile, fear = (Event("expression", 0, 1, label) for label in ("smile", "fear"))
    assert transitions([smile, fear, GAP, smile, smile]) == {("smile", "fear"): 1, ("smile", "smile"): 1}


def test_an_overview_keeps_a_brief_peak_and_leaves_gaps_empty():
    overview = overview_of([UNEVEN], ["width", "expression"], 0, 6, buckets=4)
    assert (overview.lows["width"], overview.highs["width"]) == ([1, 4, 2], [1, 4, 9])
    assert overview.runs["expression"] == [
        (0, 1, "neutral"),
        (1, 1.5, "smile|fear"),
        (1.5, 2, "no_face"),
        (5, 5.5, "smile"),
    ]


def test_too_many_runs_give_way_to_the_longest_in_each_bucket():
    runs = [(0, 0.7, "a"), (0.7, 1.2, "b"), (1.2, 2, "a"), (3, 3.1, "a"), (3.1, 4, "c")]
    assert coarsened(runs, 0, 4, 4) == [(0, 2, "a"), (3, 4, "c")]
