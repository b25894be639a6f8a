import cv2
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.harness.clips import jpeg_of, portrait
from webapp.datasets.adding import Draft
from webapp.datasets.models import Dataset, Sample
from webapp.subjects.models import Subject


@pytest.fixture
def show(client, researcher):
    client.force_login(researcher)
    return lambda content: client.post("/methods/", {"picture": SimpleUploadedFile("face.jpg", content)})


@pytest.mark.parametrize("size", [(1, 1), (12_000, 2), (2, 12_000)])
def test_a_picture_of_any_shape_is_answered(show, size):
    assert "nothing to work on" in show(jpeg_of(cv2.resize(portrait(), size))).text


def test_a_huge_picture_goes_through_every_step(show):
    title, [(contours, _)] = show(jpeg_of(cv2.resize(portrait(), (6000, 6000)))).context["steps"][-1]
    assert (title, contours.result.lips.shape) == ("Contours", (20, 2))


def test_what_is_no_picture_is_refused(show):
    response = show(b"a shopping list")
    assert response.status_code == 400
    assert "picture" in response.json()["error"]


def test_a_sample_is_shown_to_administrators_only(client, researcher, administrator):
    dataset, subject = Dataset.objects.create(name="Faces"), Subject.objects.create(code="P01")
    sample = Sample(dataset=dataset, subject=subject, label="smile")
    Draft.of_file(sample, jpeg_of(portrait()), ".jpg").save()

    client.force_login(administrator)
    assert str(sample.pk) in client.get("/methods/").text
    assert "Eyes, brows and lips" in client.post("/methods/", {"sample": sample.pk}).text

    client.force_login(researcher)
    assert str(sample.pk) not in client.get("/methods/").text
    assert client.post("/methods/", {"sample": sample.pk}).status_code == 400
