from fractions import Fraction

import av
import numpy as np
import pytest

from analysis.media.playable import write_playable
from analysis.media.video import Video
from tests.harness.clips import portrait, write_video


def playable(source):
    target = source.with_name("playable.webm")
    with target.open("wb") as file:
        write_playable(lambda: source.open("rb"), file, lambda share: None)
    return target


def frames(path):
    with Video(path) as video:
        return list(video)


def test_a_phones_video_becomes_upright_and_keeps_its_uneven_times(tmp_path):
    sideways = [np.rot90(portrait()[:, :200], -1)] * 4
    source = write_video(tmp_path / "a.mp4", sideways, times_ms=[500, 533, 900, 1500], rotation_deg=90)
    result = frames(playable(source))
    assert [frame.time_s for frame in result] == pytest.approx([0, 0.033, 0.4, 1.0], abs=0.001)
    assert np.abs(result[0].pixels.astype(int) - portrait()[:, :200]).mean() < 8


def test_a_large_video_is_shrunk_and_has_a_key_frame_every_second(tmp_path):
    source = write_video(tmp_path / "a.mp4", [np.zeros((90, 2560, 3), np.uint8)] * 61)
    with av.open(playable(source)) as container:
        assert container.streams.video[0].width == 1280
        assert container.duration
        assert sum(packet.is_keyframe for packet in container.demux()) >= 3


@pytest.mark.parametrize("sound_start_s", [1.5, 2.0, 2.4])
def test_sound_stays_in_step_whether_it_starts_before_or_after_the_picture(tmp_path, sound_start_s):
    rate_hz, picture_start_s, beep_s = 44_100, 2, 3
    times_s = sound_start_s + np.arange(2 * rate_hz) / rate_hz
    samples = (20_000 * np.sin(2 * np.pi * 440 * times_s) * (times_s >= beep_s)).astype(np.int16)
    with av.open(tmp_path / "a.mkv", "w") as container:
        video = container.add_stream("libx264", rate=30, width=64, height=64)
        audio = container.add_stream("pcm_s16le", rate=rate_hz, layout="mono")
        for index in range(60):
            picture = av.VideoFrame.from_ndarray(np.zeros((64, 64, 3), np.uint8), "rgb24")
            picture.pts = 30 * picture_start_s + index
            container.mux(video.encode(picture))
        for start in range(0, len(samples), 882):
            sound = av.AudioFrame.from_ndarray(samples[None, start : start + 882], "s16", "mono")
            sound.sample_rate, sound.time_base = rate_hz, Fraction(1, rate_hz)
            sound.pts = round(sound_start_s * rate_hz) + start
            container.mux(audio.encode(sound))
        container.mux(video.encode())
    with av.open(playable(tmp_path / "a.mkv")) as container:
        heard_s = next(frame.time for frame in container.decode(audio=0) if frame.to_ndarray().max() > 0.2)
    assert heard_s == pytest.approx(beep_s - picture_start_s, abs=0.03)
