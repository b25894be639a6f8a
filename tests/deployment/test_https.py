import re
import socket
import ssl
from hashlib import sha256
from urllib.parse import urlsplit

import pytest

from analysis.errors import MienError
from tests.harness.clips import jpeg_of, portrait
from tests.harness.processes import MIEN, running
from tests.harness.socket_client import WebClient, frame
from webapp.certificate import check_pair, fingerprint, self_signed


def test_a_guest_streams_over_https_with_the_certificate_that_was_announced(transactional_db, settings, monkeypatch):
    with running([*MIEN, "serve", "--port", "0", "--tls"], "Ctrl-C", {}) as server:
        monkeypatch.setenv("SSL_CERT_FILE", str(settings.DATA_DIR / "certificate.pem"))
        address = ("127.0.0.1", urlsplit(server.url).port)
        with ssl.create_default_context().wrap_socket(
            socket.create_connection(address), server_hostname=address[0]
        ) as tls:
            shown = sha256(tls.getpeercert(binary_form=True)).digest().hex(":").upper()
        guest = WebClient(server.url)
        connection = guest.connect(guest.begin())
        connection.send([frame(0, 0.0, jpeg_of(portrait()), (320, 320))])
        connection.until("reading")

        assert re.search(r"fingerprint is (\S+)", server.output)[1] == shown
        assert {cookie.name: cookie.secure for cookie in guest._jar} == {
            "csrftoken": True,
            settings.GUEST_COOKIE_NAME: True,
        }
        assert "Traceback" not in server.output


def test_the_certificate_is_kept_and_private(tmp_path):
    first = fingerprint(self_signed(tmp_path, ["localhost"]))
    assert fingerprint(path := self_signed(tmp_path, ["localhost"])) == first
    assert path.stat().st_mode & 0o077 == 0


def test_a_key_that_is_another_certificates_or_is_missing_is_refused(tmp_path_factory):
    ours, theirs = (self_signed(tmp_path_factory.mktemp("data"), ["localhost"]) for _ in range(2))
    for key in (theirs, ours.with_name("absent.pem")):
        with pytest.raises(MienError, match="a certificate and its key"):
            check_pair(ours, key)
