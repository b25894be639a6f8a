import itertools

import pytest

from webapp.capture.pace import PaceMeter, has_room

PROMPT, QUEUED = 0.01, 0.4


@pytest.fixture
def pace_after(monkeypatch):
    """Returns a stream's pace after one second with each of the delays."""
    monkeypatch.setattr("webapp.capture.pace.monotonic", itertools.count().__next__)

    def pace_after(*delays_s, frames_per_s):
        meter = PaceMeter()
        for delay_s in delays_s:
            for _ in range(frames_per_s):
                meter.note(delay_s, skipped=0)
            pace = meter.take()
        return pace

    return pace_after


def test_there_is_room_on_an_idle_server_however_slow_its_cameras(pace_after):
    assert has_room([])
    assert has_room([pace_after(PROMPT, frames_per_s=10)] * 9)


def test_at_capacity_there_is_room_down_to_the_floor(pace_after):
    assert has_room([pace_after(*[QUEUED] * 3, frames_per_s=20)] * 9)
    assert not has_room([pace_after(*[QUEUED] * 3, frames_per_s=18)] * 9)


def test_hiccups_turn_nobody_away(pace_after):
    assert has_room([pace_after(QUEUED, QUEUED, PROMPT, QUEUED, frames_per_s=26)])


def test_one_stream_that_queues_among_prompt_ones_turns_nobody_away(pace_after):
    assert has_room([pace_after(*[QUEUED] * 9, frames_per_s=15), *[pace_after(PROMPT, frames_per_s=15)] * 2])


def test_streams_that_have_not_yet_sent_a_frame_take_up_room(pace_after):
    served, begun = [pace_after(*[QUEUED] * 3, frames_per_s=25)] * 9, pace_after(PROMPT, frames_per_s=0)
    assert has_room([*served, begun])
    assert not has_room([*served, *[begun] * 10])
