import json
import socket
import subprocess
import urllib.error

import pytest

from tests.harness.clips import jpeg_of, portrait
from tests.harness.processes import MIEN, environment, serving
from tests.harness.socket_client import WebClient, frame


def test_by_default_it_listens_on_loopback_with_debug_off(server):
    assert server.url.startswith("http://127.0.0.1:")
    with pytest.raises(urllib.error.HTTPError) as refusal:
        WebClient(server.url).get("/no-such-page/")
    assert b"URLconf" not in refusal.value.read()


def test_a_port_in_use_is_named_and_the_data_folder_is_private(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        command = [*MIEN, "serve", "--port", str(taken.getsockname()[1]), "--data-dir", tmp_path / "data"]
        done = subprocess.run(command, capture_output=True, text=True, env=environment({}), timeout=90, check=False)
    assert done.returncode == 1
    assert "Choose another --port" in done.stderr
    for private in (tmp_path / "data", tmp_path / "data" / "secret_key"):
        assert private.stat().st_mode & 0o077 == 0


def test_offline_the_papers_locators_work_and_the_mesh_says_what_it_lacks(transactional_db, tmp_path):
    first = frame(0, 0, jpeg_of(portrait()), (320, 320))
    with serving(MIEN_MODELS_DIR=str(tmp_path), PIP_NO_INDEX="1", PIP_FIND_LINKS=str(tmp_path)) as server:
        client = WebClient(server.url)
        classical = client.connect(json.loads(client.post("/record/?locator=classical")))
        classical.send([first])
        classical.until("reading")
        assert classical.readings[0]["left_iris_x"] > classical.readings[0]["right_iris_x"]
        mesh = client.connect(client.begin())
        mesh.send([first])
        assert "weights are missing" in str(mesh.until("error"))
        assert server.output.count("Fetching the face model") == 1
