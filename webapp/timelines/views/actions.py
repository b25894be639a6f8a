"""What a person does to a session."""

from uuid import UUID

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from analysis.tables import LARGEST_TABLE_MB
from analysis.timeline.markers import read_markers
from webapp.accounts.audit import Action, audit
from webapp.accounts.refusals import checked, explains_refusals
from webapp.accounts.visitor import Request
from webapp.timelines.access import chosen_timeline, get_session, get_session_to_change, may_change
from webapp.timelines.example import example_for
from webapp.timelines.forms import AnnotationForm, DetailsForm, MarkerImportForm, ReadAgainForm
from webapp.timelines.models import Annotation, Session, StoredModel
from webapp.timelines.reading import start_reading_again


@require_POST
def example(request: Request) -> HttpResponse:
    return redirect(example_for(request.visitor.become_owner()))


@require_POST
@explains_refusals
def edit(request: Request, session_id: UUID) -> HttpResponse:
    form = checked(DetailsForm(request.POST, get_session_to_change(request, session_id), request.visitor))
    session = form.save()
    if {"owner", "subject"} & {*form.changed_data}:
        what = f"Gave session {session.pk} to {session.owner}, with subject {session.subject_id or 'none'}."
        audit(request.visitor, Action.RIGHTS, what)
    return redirect(session)


@require_POST
def delete(request: Request, session_id: UUID) -> HttpResponse:
    get_session_to_change(request, session_id).delete()
    audit(request.visitor, Action.ERASURE, f"Deleted session {session_id}.")
    messages.success(request, "The session is deleted.")
    return redirect("timelines:list")


@require_POST
@explains_refusals
def read_again(request: Request, session_id: UUID) -> HttpResponse:
    timeline = chosen_timeline(request, get_session_to_change(request, session_id))
    form = checked(ReadAgainForm(request.POST, timeline, StoredModel.offered()))
    start_reading_again(timeline.session, *form.choice())
    return redirect(timeline.session)


@require_POST
def make_current(request: Request, session_id: UUID) -> HttpResponse:
    timeline = chosen_timeline(request, get_session_to_change(request, session_id))
    Session.objects.filter(pk=session_id, state=Session.State.READY).update(timeline=timeline)
    return redirect(timeline.session)


def progress(request: Request, session_id: UUID) -> JsonResponse:
    if job := get_session(request, session_id).job:
        return JsonResponse(job.as_progress())
    return JsonResponse({"state": "done", "progress": 1, "problem": ""})


@require_POST
def cancel(request: Request, session_id: UUID) -> HttpResponse:
    """Stop reading the session again, or dismiss what its job had to say."""
    session = get_session_to_change(request, session_id)
    if session.job and session.state != Session.State.PENDING:
        session.job.delete()
    return redirect(session)


@require_POST
@explains_refusals
def annotate(request: Request, session_id: UUID) -> HttpResponse:
    session = get_session(request, session_id)
    Annotation.add(session, request.visitor.become_owner(), checked(AnnotationForm(request.POST)).events())
    return redirect(session)


@require_POST
@explains_refusals
def import_markers(request: Request, session_id: UUID) -> HttpResponse:
    session = get_session(request, session_id)
    values = checked(MarkerImportForm(request.POST, request.FILES)).cleaned_data
    markers = read_markers(values["file"].read(LARGEST_TABLE_MB * 10**6 + 1), values["file"].name, values["offset_s"])
    added = len(Annotation.add(session, request.visitor.become_owner(), markers))
    known = f" {len(markers) - added} were there already." if added < len(markers) else ""
    messages.success(request, f"Added {added} marker{pluralize(added)}.{known}")
    if outside := sum(not session.reaches(marker) for marker in markers):
        messages.warning(
            request, f"{outside} of them lie outside the session. If the offset is wrong, remove all markers first."
        )
    return redirect(session)


@require_POST
def delete_annotation(request: Request, session_id: UUID, annotation_id: int) -> HttpResponse:
    session = get_session(request, session_id)
    get_object_or_404(_removable(request, session), pk=annotation_id).delete()
    return redirect(session)


@require_POST
def delete_markers(request: Request, session_id: UUID) -> HttpResponse:
    session = get_session(request, session_id)
    _removable(request, session).filter(kind=Annotation.Kind.MARKER).delete()
    return redirect(session)


def _removable(request: Request, session: Session) -> QuerySet[Annotation]:
    annotations = session.annotations.all()
    return annotations if may_change(request, session) else annotations.filter(author__in=request.visitor.as_owner)
