from uuid import UUID

from django.shortcuts import get_object_or_404

from webapp.accounts.visitor import Request
from webapp.timelines.models import Session


def get_session(request: Request, session_id: UUID) -> Session:
    """Return a session that the visitor may see. Someone else's looks the same as one that does not exist."""
    return get_object_or_404(Session.objects.visible_to(request.visitor).select_related("timeline"), pk=session_id)
