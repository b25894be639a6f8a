import csv
import subprocess

import numpy as np
import pytest
from PIL import Image

from analysis.classical.binocular import Rig
from tests.harness.clips import portrait, write_video
from tests.harness.processes import MIEN, environment
from tests.harness.stereo import PORTRAIT_EYES, photograph


@pytest.fixture
def distance(tmp_path):
    def distance(*arguments, status=0):
        command = [*MIEN, "distance", "--baseline-cm", "12", "--view-deg", "50", *arguments]
        env = environment({"MIEN_DATA_DIR": str(tmp_path / "data")})
        done = subprocess.run(command, capture_output=True, text=True, env=env, cwd=tmp_path, check=False)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return distance


def views(distance_cm, toe_in_deg=0):
    return photograph(Rig(12, 50, toe_in_deg), portrait(), PORTRAIT_EYES, (2, -1, distance_cm))


def save(folder, pictures):
    for name, pixels in zip(("left.PNG", "right.png"), pictures, strict=True):
        Image.fromarray(pixels).save(folder / name)


def rows(text):
    return list(csv.DictReader(text.splitlines()))


def test_two_pictures_give_the_distance(distance, tmp_path):
    save(tmp_path, views(70, toe_in_deg=6))
    (row,) = rows(distance("left.PNG", "right.png", "--toe-in-deg", "6").stdout)
    assert row["status"] == "ok"
    assert float(row["distance_cm"]) == pytest.approx(70, rel=0.03)


def test_swapped_pictures_give_no_distance_and_say_what_to_check(distance, tmp_path):
    save(tmp_path, views(70))
    done = distance("right.png", "left.PNG")
    assert [(row["status"], row["distance_cm"]) for row in rows(done.stdout)] == [("inconsistent", "")]
    assert "swapped" in done.stderr


def test_videos_are_matched_by_time_and_every_left_frame_keeps_its_row(distance, tmp_path):
    left, right = zip(*map(views, (50, 52, 54, 56, 58, 60)), strict=True)
    write_video(tmp_path / "left.mp4", left, times_ms=range(0, 600, 100))
    write_video(tmp_path / "right.mp4", [right[0], *right[2:4], np.zeros_like(right[0])], times_ms=[0, 200, 300, 400])
    assert distance("left.mp4", "right.mp4", "--out", "out.csv").stdout == ""
    table = rows((tmp_path / "out.csv").read_text())
    assert [row["status"] for row in table] == ["ok", "no_partner", "ok", "ok", "no_face_right", "no_partner"]
    measured = {row["time_s"]: float(row["distance_cm"]) for row in table if row["distance_cm"]}
    assert measured == pytest.approx({"0.000": 50, "0.200": 54, "0.300": 56}, rel=0.03)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["left.PNG", "right.mp4"], "not one of each"),
        (["left.PNG", "absent.png"], "absent.png: "),
        (["left.PNG", "right.png", "--out", "left.PNG"], "exists already"),
        (["left.PNG", "right.png", "--out", "absent/out.csv"], "no folder absent"),
    ],
)
def test_bad_input_is_named_and_nothing_is_lost(distance, tmp_path, arguments, cause):
    save(tmp_path, views(70))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = distance(*arguments, status=1)
    assert cause in done.stderr
    assert done.stdout == ""
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
