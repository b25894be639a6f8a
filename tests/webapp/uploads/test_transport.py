import os
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.test import Client
from django.utils import timezone

from analysis.errors import MienError
from tests.harness.uploads import stored_files
from webapp.uploads.models import MAX_BYTES, PART_BYTES, Upload
from webapp.uploads.tasks import remove_abandoned_uploads

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def client(researcher):
    client = Client()
    client.force_login(researcher)
    return client


def begin(client, size_bytes, name="a.mp4"):
    return client.post("/uploads/", {"name": name, "size_bytes": size_bytes})


def put(client, url, offset, data):
    return client.put(f"{url}?offset={offset}", data)


def test_parts_that_come_twice_or_early_leave_the_file_as_it_was_sent(client):
    content = os.urandom(PART_BYTES + 10)
    url = begin(client, len(content)).json()["url"]
    first, second = (0, content[:PART_BYTES]), (PART_BYTES, content[PART_BYTES:])
    received = [put(client, url, *part).json()["received_bytes"] for part in (second, first, first, second, second)]
    assert received == [0, PART_BYTES, PART_BYTES, len(content), len(content)]
    with Upload.objects.get().open() as file:
        assert file.read() == content
        file.seek(PART_BYTES - 5)
        assert file.read(10) == content[PART_BYTES - 5 : PART_BYTES + 5]


def test_of_two_requests_with_the_same_part_at_once_one_is_stored(client):
    begin(client, 3)
    one, other = Upload.objects.get(), Upload.objects.get()
    one.receive(0, b"abc")
    other.receive(0, b"abc")
    assert len(stored_files(one.pk)) == 1
    assert other.open().read() == b"abc"


@pytest.mark.parametrize(("size_bytes", "reason"), [(MAX_BYTES + 1, "limit of 4 GB"), (0, "empty"), ("x", "number")])
def test_a_size_that_cannot_be_taken_is_refused_before_anything_is_sent(client, size_bytes, reason):
    assert reason in begin(client, size_bytes).json()["error"]
    assert not Upload.objects.exists()


def test_more_than_the_stated_size_is_refused(client):
    assert "More was sent" in put(client, begin(client, 3).json()["url"], 0, b"abcd").json()["error"]


def test_half_a_file_cannot_be_claimed(client):
    put(client, begin(client, 6).json()["url"], 0, b"abc")
    with pytest.raises(MienError, match="not arrived whole"):
        Upload.objects.get().claim()


def test_nobody_else_can_add_to_an_upload_or_cancel_it(client, administrator):
    url = begin(client, 3).json()["url"]
    client.force_login(administrator)
    assert (put(client, url, 0, b"abc").status_code, client.delete(url).status_code) == (404, 404)


def test_cancelling_removes_the_files_whatever_the_name(client):
    upload = begin(client, 6, name="../../secret_key").json()
    put(client, upload["url"], 0, b"abc")
    assert len(stored_files(upload["id"])) == 1
    client.delete(upload["url"])
    assert not default_storage.exists(upload["id"])
    assert not Upload.objects.exists()


def test_only_uploads_that_are_silent_and_unclaimed_are_removed_as_abandoned(client):
    for name in ("abandoned", "claimed", "fresh"):
        put(client, begin(client, 3, name).json()["url"], 0, b"abc")
    Upload.objects.get(name="claimed").claim()
    Upload.objects.exclude(name="fresh").update(heard_at=timezone.now() - timedelta(days=1))
    abandoned = Upload.objects.get(name="abandoned")
    remove_abandoned_uploads()
    assert sorted(Upload.objects.values_list("name", flat=True)) == ["claimed", "fresh"]
    assert not stored_files(abandoned.pk)
