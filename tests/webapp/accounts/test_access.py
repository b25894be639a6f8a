import pytest
from django.test import Client

from webapp.accounts.first_administrator import invitation_path
from webapp.timelines.models import Session

pytestmark = pytest.mark.django_db


def local_client():
    return Client(headers={"host": "localhost:8000"})


def begin(client):
    return client.post("/record/").json()["results"]


def test_a_guests_session_belongs_to_that_browser_and_is_seen_by_administrators(researcher, administrator):
    guest, other = local_client(), local_client()
    page = begin(guest)
    assert guest.get(page).status_code == 200
    assert other.get(page).status_code == 404
    other.force_login(researcher)
    assert other.get(page).status_code == 404
    assert page not in other.get("/sessions/").text
    other.force_login(administrator)
    assert other.get(page).status_code == 200
    assert page in other.get("/sessions/").text


def test_a_guests_sessions_outlast_signing_in_and_out_unless_they_are_taken_over(researcher):
    client = local_client()
    page = begin(client)
    client.force_login(researcher)
    assert "Move to my account" in client.get("/sessions/").text
    client.post("/accounts/sign-out/")
    assert client.get(page).status_code == 200

    client.force_login(researcher)
    client.post("/sessions/take-over/")
    assert Session.objects.get().owner.user == researcher
    client.post("/accounts/sign-out/")
    assert client.get(page).status_code == 404


@pytest.mark.parametrize(
    "request_from",
    [
        {"REMOTE_ADDR": "192.0.2.7"},
        {"HTTP_HOST": "lab.example"},
        {"HTTP_X_FORWARDED_FOR": "192.0.2.7"},
        {"HTTP_FORWARDED": "for=192.0.2.7"},
    ],
)
def test_there_are_no_guests_from_another_computer_or_through_a_proxy(settings, request_from):
    settings.ALLOWED_HOSTS = ["*"]
    client = local_client()
    for path in (begin(client), "/record/", "/sessions/"):
        assert client.get(path, **request_from).url.startswith("/accounts/sign-in/")
    assert "Sign in to start" in client.get("/", **request_from).text


def test_there_are_no_guests_on_several_machines(settings):
    settings.GUESTS_ALLOWED = False
    assert local_client().post("/record/").status_code == 302


def test_only_the_printed_link_creates_an_administrator_and_only_once(client, django_user_model):
    form = {"username": "first", "password1": "a long passphrase", "password2": "a long passphrase"}
    link = invitation_path()
    assert client.post(link[:-3] + "xx/", form).status_code == 404
    assert client.post(link, form).status_code == 302
    assert Client().post(link, form | {"username": "second"}).status_code == 404
    assert [user.username for user in django_user_model.objects.filter(is_superuser=True)] == ["first"]
    assert invitation_path() is None


def test_guessing_passwords_is_throttled(client, researcher):
    for _ in range(5):
        client.post("/accounts/sign-in/", {"username": "researcher", "password": "a guess"})
    response = client.post("/accounts/sign-in/", {"username": "researcher", "password": "a long passphrase"})
    assert response.status_code == 429
