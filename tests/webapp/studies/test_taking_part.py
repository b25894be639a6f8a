import json
import struct

import pytest

from tests.harness.clips import jpeg_of, portrait
from tests.harness.processes import eventually
from tests.harness.socket_client import WebClient, frame, mark
from tests.harness.studies import add_picture, join
from webapp.studies.models import Study

JPEG = jpeg_of(portrait())


def cue(sequence, time_s, action, item, **more):
    return struct.pack("<BBId", 1, 4, sequence, time_s) + json.dumps({"action": action, "item": item, **more}).encode()


def portrait_at(sequence, time_s):
    return frame(sequence, time_s, JPEG, (320, 320))


@pytest.fixture
def participant(server, study, tmp_path):
    Study.objects.update(completion_url="https://example.org/done")
    add_picture(study, "cat", tmp_path)
    return join(study)


def connect(server, participant):
    client = WebClient(server.url)
    return client, client.connect(json.loads(client.post(participant.get_absolute_url())))


def test_a_reload_resumes_and_the_completion_link_waits_for_everything(server, participant):
    client, first = connect(server, participant)
    first.send([portrait_at(0, 0), cue(1, 0.1, "step", 0, label="liking"), cue(2, 0.4, "end", 0, answer=6)])
    first.send([cue(3, 0.5, "stimulus", 1, label="cat"), portrait_at(4, 1.0)])
    first.until("acknowledgement", acknowledged=5)
    first.socket.close()
    assert {name for row in first.readings for name, cell in row.items() if cell is not None} == {
        "frame",
        "time_s",
        "status",
    }
    participant.refresh_from_db()
    eventually(lambda: participant.session.refresh_from_db() or participant.session.state == "ready")
    assert participant.completed_items() == {0}
    assert "example.org" not in client.get(participant.get_absolute_url())

    client, second = connect(server, participant)
    second.send([portrait_at(0, 0), cue(1, 0.2, "stimulus", 1, label="cat", rectangle_px=[1, 2, 3, 4])])
    second.send(
        [cue(2, 0.5, "hold", 1, label="paused"), mark(3, 0.5, "tab_hidden"), portrait_at(4, 1), cue(5, 1, "go_on", 1)]
    )
    second.send([cue(6, 2.7, "end", 1), mark(7, 3, "stop")])
    second.until("finished")

    assert "https://example.org/done" in client.get(participant.get_absolute_url())
    offset_s = second.greeting["offset_s"]
    events = [each for each in participant.session.timeline.events() if each.kind in ("step", "stimulus", "hold")]
    assert [(each.label, each.details.get("completed"), each.details.get("answer")) for each in events] == [
        *[("liking", 1, 6), ("cat", 0, None), ("cat", 1, None), ("paused", None, None)]
    ]
    assert [(each.onset_s - offset_s, each.duration_s) for each in events[2:]] == [
        pytest.approx((0.2, 2.5)),
        pytest.approx((0.5, 0.5)),
    ]


def test_stopping_early_earns_no_completion_link(server, participant):
    client, connection = connect(server, participant)
    connection.send([portrait_at(0, 0), mark(1, 1, "stop")])
    connection.until("finished")
    page = client.get(participant.get_absolute_url())
    assert ("before the last step" in page, "example.org" in page) == (True, False)


def test_a_participant_gets_their_own_files_and_no_other_page(study, stranger, tmp_path):
    shown = add_picture(study, "cat", tmp_path)
    participant = join(study)
    later = add_picture(study, "dog", tmp_path)
    page = participant.get_absolute_url()
    assert [stranger.get(f"{page}files/{step.stimulus}/").status_code for step in (shown, later)] == [200, 404]
    assert "sign-in" in stranger.get(participant.begin_recording().get_absolute_url()).url
