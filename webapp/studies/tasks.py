from django.utils import timezone

from webapp.accounts.audit import Action
from webapp.accounts.models import AuditEntry
from webapp.jobs.periodic import periodic
from webapp.studies.joining import RATE_WINDOW
from webapp.studies.models import Participant
from webapp.timelines.models import Session


@periodic
def erase_what_has_expired() -> None:
    now = timezone.now()
    for participant in Participant.objects.filter(erase_at__lte=now).select_related("version"):
        what = f"Erased participant {participant.pk} of study {participant.version.study_id}, whose time was up."
        participant.erase()
        AuditEntry.objects.create(actor="retention", action=Action.ERASURE, what=what)
    if (stale := Participant.objects.filter(consented_at__lt=now - RATE_WINDOW).exclude(address_digest="")).exists():
        stale.update(address_digest="")


@periodic
def notice_who_has_finished() -> None:
    """Somebody may close the page between their last item and the thanks."""
    recent = Participant.objects.filter(finished_at=None, session__state=Session.State.READY).holding_a_place()
    for participant in recent.select_related("session"):
        participant.finish_if_stored()
