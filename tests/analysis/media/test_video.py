import av
import numpy as np
import pytest

from analysis.errors import MienError
from analysis.media.video import Video
from tests.harness.clips import portrait, write_video

CODECS = {"mp4": "libx264", "mov": "libx264", "mkv": "libx264", "avi": "libx264", "webm": "libvpx", "flv": "flv"}


def upright():
    return portrait()[:240]


def moving(count=60):
    return [np.roll(upright(), 3 * step, axis=1) for step in range(count)]


def read(path):
    with Video(path) as video:
        return list(video), video.damage


def looks_like(pixels, other):
    return pixels.shape == other.shape and np.abs(pixels.astype(int) - other).mean() < 8


@pytest.mark.parametrize("suffix", CODECS)
def test_every_common_container_is_read_whole_and_in_time(tmp_path, suffix):
    frames, damage = read(write_video(tmp_path / f"Café clip.{suffix.upper()}", moving(), codec=CODECS[suffix]))
    assert damage is None
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(60) / 30, abs=0.001)
    assert looks_like(frames[40].pixels, moving()[40])


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("quarter_turns", range(4))
def test_rotation_metadata_gives_the_upright_picture(tmp_path, quarter_turns, mirrored):
    stored = np.rot90(np.fliplr(upright()) if mirrored else upright(), -quarter_turns)
    path = write_video(tmp_path / "phone.mp4", [stored] * 3, rotation_deg=90 * quarter_turns, mirrored=mirrored)
    assert looks_like(read(path)[0][0].pixels, upright())


@pytest.mark.parametrize("first_ms", [0, 7000, -200])
def test_times_come_from_the_container_and_start_at_zero(tmp_path, first_ms):
    times_ms = [0, 30, 70, 100, 400, 430, 500]
    path = write_video(
        tmp_path / "uneven.mts",
        moving(7),
        times_ms=[first_ms + time_ms for time_ms in times_ms],
        options={"avoid_negative_ts": "disabled", "mpegts_copyts": "1"},
    )
    assert [frame.time_s for frame in read(path)[0]] == pytest.approx([time_ms / 1000 for time_ms in times_ms])


def test_a_browsers_webm_without_a_duration_is_read_whole_with_progress(tmp_path):
    path = write_video(tmp_path / "live.webm", moving(), codec="libvpx", options={"live": "1"})
    with av.open(path) as container:
        assert container.duration is None
    with Video(path) as video:
        progress = [video.progress for _ in video]
    assert (len(progress), video.damage) == (60, None)
    assert progress[10] < progress[40] <= progress[-1] == 1


@pytest.mark.parametrize(
    ("suffix", "options"),
    [("mp4", {"movflags": "faststart"}), ("mkv", {}), ("avi", {}), ("flv", {}), ("webm", {"live": "1"})],
)
def test_a_file_that_breaks_off_keeps_its_start_and_says_where(tmp_path, suffix, options):
    path = write_video(tmp_path / f"cut.{suffix}", moving(), codec=CODECS[suffix], options=options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    frames, damage = read(path)
    assert 0 < len(frames) < 60
    assert f"breaks off at {frames[-1].time_s:.1f} s" in damage


def test_undecodable_tags_do_no_harm(tmp_path):
    path = write_video(tmp_path / "tags.mkv", moving(5))
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"\xff\xfe\xfd\xfc"))
    assert len(read(path)[0]) == 5


@pytest.mark.parametrize("content", [b"", b"subject,condition\n", b"ffconcat version 1.0\nfile real.mp4\n"])
def test_what_is_not_a_video_is_refused_even_if_it_names_one(tmp_path, monkeypatch, content):
    monkeypatch.chdir(tmp_path)
    write_video(tmp_path / "real.mp4", moving(3))
    (tmp_path / "other.mp4").write_bytes(content)
    with pytest.raises(MienError, match="not a video"):
        Video(tmp_path / "other.mp4")
