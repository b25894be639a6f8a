import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from analysis.errors import MienError
from analysis.face.weights import FAR_DETECTOR, MESH, NEAR_DETECTOR, ensure_weights

NAMES = {NEAR_DETECTOR, FAR_DETECTOR, MESH}


@pytest.fixture
def weights():
    return ensure_weights()


@pytest.fixture
def index(weights, tmp_path, monkeypatch):
    """An empty folder that is all pip may look in, with the weights wanted in `tmp_path / "models"`."""
    folder = tmp_path / "index"
    folder.mkdir()
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder))
    monkeypatch.setenv("MIEN_MODELS_DIR", str(tmp_path / "models"))
    return folder


def publish(index, contents):
    with zipfile.ZipFile(index / "mediapipe-0.10.21-py3-none-any.whl", "w") as wheel:
        wheel.writestr(
            "mediapipe-0.10.21.dist-info/METADATA", "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.21\n"
        )
        wheel.writestr("mediapipe-0.10.21.dist-info/WHEEL", "Wheel-Version: 1.0\n")
        for name, content in contents.items():
            wheel.writestr(f"mediapipe/modules/face/{name}", content)


def test_weights_put_in_place_by_hand_need_no_download(weights, index, tmp_path):
    shutil.copytree(weights, tmp_path / "models")
    assert ensure_weights() == tmp_path / "models"


def test_missing_and_damaged_weights_are_fetched_once_and_nothing_else_is_left(weights, index, tmp_path, capfd):
    publish(index, {name: (weights / name).read_bytes() for name in NAMES})
    (tmp_path / "models").mkdir()
    (tmp_path / "models" / MESH).write_bytes(b"cut off")
    with ThreadPoolExecutor(2) as pool:
        (folder,) = set(pool.map(lambda _: ensure_weights(), range(2)))

    assert {path.name for path in folder.iterdir()} == NAMES
    assert (folder / MESH).read_bytes() == (weights / MESH).read_bytes()
    printed = capfd.readouterr()
    assert (printed.out, printed.err.count("Fetching")) == ("", 1)


def test_offline_the_error_says_which_files_to_put_where(index, tmp_path):
    with pytest.raises(MienError) as error:
        ensure_weights()
    assert all(word in str(error.value) for word in (*NAMES, str(tmp_path / "models"), "MIEN_MODELS_DIR"))


def test_a_download_with_the_wrong_hash_is_not_kept(index, tmp_path):
    publish(index, dict.fromkeys(NAMES, b"something else"))
    with pytest.raises(MienError, match="SHA-256"):
        ensure_weights()
    assert not list((tmp_path / "models").iterdir())
