from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.shortcuts import get_object_or_404

from webapp.accounts.audit import Action, audit
from webapp.accounts.visitor import Request
from webapp.timelines.models import Session, Timeline


def get_session(request: Request, session_id: UUID) -> Session:
    """Return a session that the visitor may see. Someone else's looks the same as one that does not exist."""
    # In one query, or a job that ends meanwhile would be shown as done beside the timeline that it replaced.
    return get_object_or_404(Session.objects.visible_to(request.visitor).select_related("job"), pk=session_id)


def get_session_to_change(request: Request, session_id: UUID) -> Session:
    session = get_session(request, session_id)
    if not may_change(request, session):
        raise PermissionDenied("Only the session's owner or an administrator can do this.")
    return session


def may_change(request: Request, session: Session) -> bool:
    return Session.objects.changeable_by(request.visitor).contains(session)


def get_timeline_to_export(request: Request, session_id: UUID, what: str) -> Timeline:
    timeline = get_timeline(request, session_id)
    timeline.session.check_consent()
    audit(request.visitor, Action.EXPORT, f"Exported {what} of session {session_id}.")
    return timeline


def get_timeline(request: Request, session_id: UUID) -> Timeline:
    return chosen_timeline(request, get_session(request, session_id))


def chosen_timeline(request: Request, session: Session) -> Timeline:
    """Return the timeline that the address names, or else the session's current one."""
    number = request.GET.get("timeline") or str(session.timeline_id)
    if not (number.isascii() and number.isdecimal() and len(number) < 19):
        raise Http404("This session has no such timeline.")
    return get_object_or_404(session.timelines.filter(is_draft=False), pk=number)
