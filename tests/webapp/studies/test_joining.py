import re
from collections import Counter
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from analysis.errors import MienError
from analysis.studies.design import Kind, Step
from tests.harness.studies import RATING, join, open_study
from webapp.studies import joining
from webapp.studies.models import Participant, Study
from webapp.studies.tasks import erase_what_has_expired
from webapp.subjects import ledger
from webapp.subjects.lifecycle import merge
from webapp.subjects.models import Subject
from webapp.timelines.models import Session


def agree(client, url):
    page = client.get(url)
    digest = re.search(r'name="agreed_to" value="(\w+)"', page.text)
    return client.post(url, {"agreed_to": digest[1]}) if digest else page


def link_of(study, query=""):
    return f"/join/{study.link_key}/{query}"


def test_nothing_is_stored_before_consent_and_then_its_whole_text_is(study, stranger):
    page = stranger.get(link_of(study))
    assert (Subject.objects.count(), "capture" in page.text, "No picture or sound is kept" in page.text) == (
        0,
        False,
        True,
    )
    url = link_of(study, "?PROLIFIC_PID=abc&STUDY_ID=s&SESSION_ID=x&utm=1")
    participant_url = agree(stranger, url).url
    participant = Participant.objects.get()
    assert participant.prolific == {"PROLIFIC_PID": "abc", "STUDY_ID": "s", "SESSION_ID": "x"}
    assert "We study faces." in participant.subject.consents.get().terms
    assert stranger.get(url).url == participant_url
    assert "begun this study already" in agree(Client(), url).text


def test_consent_to_a_text_that_has_changed_does_not_count(study, stranger):
    digest = re.search(r'name="agreed_to" value="(\w+)"', stranger.get(link_of(study)).text)[1]
    study.versions.update(keeps_video=True)
    assert "read it again" in stranger.post(link_of(study), {"agreed_to": digest}).text
    assert not Participant.objects.exists()


def test_a_closed_or_full_study_turns_people_away_and_an_abandoned_place_comes_free(study, stranger):
    Study.objects.update(quota=1)
    join(study)
    assert "is full" in agree(stranger, link_of(study)).text
    Participant.objects.update(consented_at=timezone.now() - timedelta(days=1))
    assert agree(stranger, link_of(study)).status_code == 302
    Study.objects.update(is_open=False)
    assert "not taking participants" in agree(Client(), link_of(study)).text


def test_one_address_can_join_only_so_often_and_is_then_forgotten(study, monkeypatch):
    monkeypatch.setattr(joining, "MOST_FROM_AN_ADDRESS", 2)
    join(study), join(study), join(study, address="192.0.2.2")
    with pytest.raises(MienError, match="Too many people"):
        join(study)
    Participant.objects.update(consented_at=timezone.now() - timedelta(hours=2))
    erase_what_has_expired()
    assert set(Participant.objects.values_list("address_digest", flat=True)) == {""}


def test_conditions_and_orders_stay_in_balance_unless_the_link_fixes_one(researcher):
    study = open_study(researcher, conditions=["a", "b", "c"])
    people = [join(study) for _ in range(6)]
    assert Counter((each.condition, each.number) for each in people) == {
        (name, row): 1 for name in "abc" for row in (0, 1)
    }
    assert join(study, condition="b").condition == "b"
    with pytest.raises(MienError, match="does not have"):
        join(study, condition="d")


def test_a_personal_link_works_once_and_a_childs_has_a_guardian_and_no_calibration(researcher, member, stranger):
    study = open_study(researcher, [Step(Kind.CALIBRATION), RATING])
    member.post(f"{study.get_absolute_url()}invitations/", {"codes": "K01", "is_for_small_child": "on"})
    url = study.invitations.get().get_absolute_url()
    agree(stranger, url)
    child = Participant.objects.get()
    assert (child.subject.code, "parent or guardian" in child.consent_text) == ("K01", True)
    assert ([item.kind for item in child.plan], child.begin_recording().recording.asks_for_neutral) == (
        ["rating"],
        False,
    )
    assert "has been used" in agree(Client(), url).text


def test_a_receipt_erases_the_participant_but_not_a_subject_known_from_elsewhere(
    study, member, stranger, make_session, researcher
):
    known = Subject.objects.create(code="P01")
    known.record_consent(timezone.localdate(), "On paper.")
    known.researchers.add(researcher.owner)
    earlier = make_session(researcher, subject=known)
    member.post(f"{study.get_absolute_url()}invitations/", {"codes": "p01"})
    agree(stranger, study.invitations.get().get_absolute_url())
    join(study)
    for participant in Participant.objects.all():
        session = participant.begin_recording()
        assert "has been erased" in stranger.post(f"/receipt/{participant.receipt_key}/").text
        assert stranger.get(participant.get_absolute_url()).status_code == 404
        assert {str(participant.pk), str(session.pk)} <= ledger.ERASED.read()
    assert (list(Subject.objects.all()), list(Session.objects.all()), study.invitations.count()) == (
        [known],
        [earlier],
        0,
    )
    assert [each.terms for each in known.consents.all()] == ["On paper."]


def test_withdrawing_spares_the_record_into_which_a_subject_was_merged(study):
    known = Subject.objects.create(code="P01", notes="From the clinic.")
    merge(join(study).subject, known)
    Participant.objects.get().erase()
    assert (list(Subject.objects.all()), known.consents.count()) == ([known], 0)


def test_a_deleted_session_is_not_begun_again_and_withdrawing_bars_it_from_a_restore(study, stranger):
    participant = join(study)
    session_id = participant.begin_recording().pk
    Participant.objects.update(finished_at=timezone.now())
    Session.objects.all().delete()
    assert (stranger.post(participant.get_absolute_url()).status_code, Session.objects.count()) == (400, 0)
    stranger.post(f"/receipt/{participant.receipt_key}/")
    assert str(session_id) in ledger.ERASED.read()


def test_the_next_person_at_a_shared_computer_gives_their_own_consent(study, stranger):
    first_url = agree(stranger, link_of(study)).url
    assert f'href="{first_url}">carry on' in stranger.get(link_of(study)).text
    assert agree(stranger, link_of(study)).url != first_url


def test_data_is_erased_when_the_time_that_its_participant_agreed_to_is_up(study):
    first, second = join(study), join(study)
    assert first.erase_at - first.consented_at == pytest.approx(timedelta(days=365), abs=timedelta(seconds=5))
    first.begin_recording()
    Participant.objects.filter(pk=first.pk).update(erase_at=timezone.now())
    erase_what_has_expired()
    assert (list(Participant.objects.all()), list(Subject.objects.all()), Session.objects.count()) == (
        [second],
        [second.subject],
        0,
    )
