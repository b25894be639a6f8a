import socket
import subprocess
import urllib.error

import pytest

from tests.harness.processes import MIEN, environment
from tests.harness.socket_client import WebClient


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
