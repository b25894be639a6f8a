import socket
import time

import psutil
import pytest
from django.test import Client
from websockets.client import ClientProtocol
from websockets.uri import parse_uri

from tests.harness.clips import jpeg_of, portrait
from tests.harness.processes import eventually
from tests.harness.socket_client import WebClient, frame, mark
from webapp.capture.models import Recording
from webapp.timelines.models import Session

JPEG = jpeg_of(portrait())


def deaf_socket(guest):
    """Return a socket that has shaken hands and will read nothing more, and a way to frame messages for it."""
    url = guest.url.replace("http", "ws") + guest.begin()["socket"]
    protocol = ClientProtocol(uri := parse_uri(url), origin=guest.url)
    request = protocol.connect()
    request.headers["Cookie"] = "; ".join(f"{name}={value}" for name, value in guest.cookies.items())
    raw = socket.create_connection((uri.host, uri.port), timeout=30)
    raw.sendall(request.serialize())
    protocol.send_request(request)
    protocol.data_to_send()
    protocol.receive_data(raw.recv(4096))

    def framed(message):
        protocol.send_binary(message)
        return b"".join(protocol.data_to_send())

    return raw, framed


def send_all(raw, messages, pause_s=0.0):
    with raw:
        for message in messages:
            raw.sendall(message)
            time.sleep(pause_s)


@pytest.mark.parametrize("flood", ["frames without credit", "the same mark"])
def test_a_client_that_floods_is_cut_off_and_the_servers_memory_stays_flat(server, flood):
    raw, framed = deaf_socket(WebClient(server.url))
    process = psutil.Process(server.popen.pid)
    before = process.memory_info().rss
    if flood == "the same mark":
        messages = [framed(mark(0, 0, "paused")) * 50_000] * 300
    else:
        messages = (framed(frame(number % 4000, 0, JPEG + bytes(200_000), (320, 320))) for number in range(50_000))
    with pytest.raises(ConnectionError):
        send_all(raw, messages)
    eventually(Session.objects.filter(state="ready").exists)
    assert process.memory_info().rss - before < 60e6


def test_a_client_that_never_reads_is_cut_off(server):
    raw, framed = deaf_socket(WebClient(server.url))
    with pytest.raises(ConnectionError):
        send_all(raw, (framed(frame(number, number / 2, JPEG, (320, 320))) for number in range(80)), pause_s=0.5)
    assert eventually(Session.objects.filter(state="ready").first).timeline.summary.frames > 0


def test_replies_that_fall_due_while_a_socket_closes_are_dropped_quietly(server):
    raw, framed = deaf_socket(WebClient(server.url))
    start_of_an_oversized_message = framed(bytes(2_100_000))[:20]  # the server closes, and waits for an answer
    with raw:
        raw.sendall(framed(frame(0, 0, JPEG, (320, 320))) + start_of_an_oversized_message)
        eventually(Session.objects.filter(state="ready").exists)
    assert "Disconnected" not in server.output


@pytest.mark.django_db
def test_a_new_stream_is_turned_away_when_the_others_are_at_the_floor():
    guest = Client(headers={"host": "localhost"})
    for _ in range(3):
        assert guest.post("/record/").status_code == 201
        Recording.objects.update(delay_s=0.02, frames_per_s=10)  # slow cameras on an idle server
    Recording.objects.update(delay_s=0.4, queueing_s=3, frames_per_s=18)  # a fourth would bring them down to 13.5
    refusal = guest.post("/record/")
    assert refusal.status_code == 503
    assert "Please try again" in refusal.json()["error"]
