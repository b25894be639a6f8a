from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from analysis.expression.labels import EXPRESSIONS
from analysis.timeline.export.tidy import FILES
from analysis.timeline.neutrals import describe_neutral
from webapp.accounts.visitor import Request
from webapp.timelines.access import get_session
from webapp.timelines.models import Session
from webapp.timelines.streaming import download


def session_list(request: Request) -> HttpResponse:
    visitor = request.visitor
    sessions = Session.objects.visible_to(visitor).select_related("timeline", "owner__user")
    context = {
        "page": Paginator(sessions, 25).get_page(request.GET.get("page")),
        "guest_sessions": Session.objects.filter(owner__in=visitor.as_guest).count() if visitor.user else 0,
    }
    return render(request, "timelines/list.html", context)


@require_POST
def take_over(request: Request) -> HttpResponse:
    if request.visitor.user:
        sessions = Session.objects.filter(owner__in=request.visitor.as_guest)
        count = sessions.update(owner=request.visitor.become_owner())
        messages.success(request, f"{count} session(s) now belong to your account.")
    return redirect("timelines:list")


def session_page(request: Request, session_id: UUID) -> HttpResponse:
    session = get_session(request, session_id)
    timeline = session.timeline
    assert timeline
    context = {
        "session": session,
        "summary": timeline.summary,
        "episodes": [event for event in timeline.events() if event.kind == "expression"],
        "neutrals": [describe_neutral(neutral) for neutral in timeline.neutrals],
        "runs": timeline.digest.overview.runs.get("expression", []),
        "files": FILES,
        "expressions": EXPRESSIONS,
    }
    return render(request, "timelines/session.html", context)


def export(request: Request, session_id: UUID, name: str) -> StreamingHttpResponse:
    session = get_session(request, session_id)
    if name not in FILES or session.timeline is None:
        raise Http404
    return download(f"{str(session.pk)[:8]}-{name}", FILES[name]([session.timeline.as_source()]))
