"""Walks every route as people who must get nothing from it, so that a new route cannot be forgotten."""

import re

import pytest
from django.apps import apps
from django.test import Client
from django.urls import URLResolver, get_resolver

from tests.harness.clips import portrait, write_video
from tests.harness.responses import body_of
from tests.harness.studies import add_picture, join, open_study
from tests.harness.uploads import uploaded
from webapp.accounts.models import Owner
from webapp.api.models import Token
from webapp.datasets.models import Dataset, Import
from webapp.fitting.models import Evaluation
from webapp.studies.models import Area, Study
from webapp.studies.shown import shown_in
from webapp.subjects.models import Subject

SECRET = "confidential"
PUBLIC = {
    "/",
    "/health/",
    "/accounts/sign-in/",
    "/accounts/sign-out/",
    "/accounts/first/<token>/",
    "/accounts/password/<uidb64>/<token>/",
    "/join/<slug:link_key>/",
    "/take-part/<slug:key>/",
    "/receipt/<slug:receipt_key>/",
}


def routes(patterns=None, prefix="/"):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, prefix + str(each.pattern))
        else:
            yield prefix + str(each.pattern)


@pytest.fixture
def belongings(researcher, make_session, tmp_path):
    """A value for every parameter that a route can have. Each names something of one researcher's."""
    subject = Subject.objects.create(code=SECRET)
    session = make_session(researcher, title=SECRET, subject=subject, keeps_video=True)
    session.set_tags([SECRET])
    owner = session.owner
    Token.issue(owner, SECRET)
    video = write_video(tmp_path / f"{SECRET}.mp4", [portrait()] * 3)
    dataset = Dataset.objects.create(name=SECRET)
    study = open_study(researcher)
    Study.objects.update(title=SECRET)
    picture = add_picture(study, SECRET, tmp_path)
    area = Area.objects.create(stimulus_id=picture.stimulus, name=SECRET, left=0, top=0, width=50, height=50)
    return {
        "session_id": session.pk,
        "annotation_id": session.annotations.create(kind="note", onset_s=1, label=SECRET, author=owner).pk,
        "token_id": owner.tokens.get().pk,
        "upload_id": uploaded(video, owner).pk,
        "clip_id": session.clips.create(start_s=0, original=uploaded(video, owner), playable=uploaded(video, owner)).pk,
        "subject_id": subject.pk,
        "user_id": researcher.pk,
        "model_id": session.timeline.model_id,
        "evaluation_id": Evaluation.objects.create(name=SECRET).pk,
        "dataset_id": dataset.pk,
        "sample_id": dataset.samples.create(subject=subject, label="smile", thumbnail=SECRET.encode()).pk,
        "import_id": Import.objects.create(upload=uploaded(video, owner)).pk,
        "item_id": session.coding_items.create(added_by=owner, frame=0, time_s=0).pk,
        "study_id": study.pk,
        "stimulus_id": picture.stimulus,
        "area_id": area.pk,
        "invitation_id": study.invitations.create(subject=subject, is_new_subject=False).pk,
        "participant_id": join(study).pk,
        "shown_key": next(iter(shown_in(study))),
        "kind": "rating",
        "place": 0,
        **dict.fromkeys(("link_key", "key", "receipt_key"), "forged"),
        "action": "disable",
        "uidb64": "MQ",
        "name": "events.csv",
        "token": "forged",
    }


def everything_of(belongings):
    models = (
        model
        for app in ("timelines", "videos", "uploads", "api", "subjects", "datasets", "fitting", "coding", "studies")
        for model in apps.get_app_config(app).get_models()
    )
    return {model: set(map(repr, model.objects.values_list())) for model in models}


@pytest.mark.parametrize("who", ["another user", "a guest", "a stranger"])
def test_nobody_else_gets_or_changes_anything(who, belongings, django_user_model):
    user = django_user_model.objects.create_user("other") if who == "another user" else None
    owner = Owner.objects.create(user=user)
    headers = {"host": "localhost", "authorization": f"Bearer {Token.issue(owner, 'theirs')}"}
    client = Client(headers=headers, REMOTE_ADDR="192.0.2.7" if who == "a stranger" else "127.0.0.1")
    before = everything_of(belongings)
    query = f"?session={belongings['session_id']}&start_s=0&end_s=5"

    for route in routes():
        path = re.sub(r"<(?:\w+:)?(\w+)>", lambda found: str(belongings[found[1]]), route)
        for method in ("GET", "POST", "PUT", "DELETE"):
            if user:
                client.force_login(user)
            response = client.generic(method, path + query)
            is_refused = response.status_code in (401, 403, 404, 405) or "sign-in" in response.get("location", "")
            if "_id>" in route or (who == "a stranger" and route not in PUBLIC):
                assert is_refused, f"{method} {route}"
            assert SECRET.encode() not in body_of(response), f"{method} {route}"

    after = everything_of(belongings)
    assert all(rows <= after[model] for model, rows in before.items())
