from uuid import UUID

from django.shortcuts import get_object_or_404

from webapp.accounts.visitor import Request
from webapp.studies.models import Participant, Study


def get_study(request: Request, study_id: UUID) -> Study:
    """Return a study of which the visitor is a member. Another looks the same as one that does not exist."""
    return get_object_or_404(Study.objects.visible_to(request.visitor), pk=study_id)


def get_participant(key: str) -> Participant:
    return get_object_or_404(Participant.objects.taking_part().select_related("version__study", "session"), key=key)
