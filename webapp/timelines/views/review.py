"""One session's pages."""

from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render

from analysis.expression.labels import EXPRESSIONS
from analysis.face.status import MEANING
from analysis.timeline.annotations import with_annotations
from analysis.timeline.methods import methods_paragraph
from analysis.timeline.neutrals import describe_neutral
from analysis.timeline.summary import episode_lengths_s, transitions
from analysis.timeline.trials import summarise_trials
from webapp.accounts.visitor import Request
from webapp.timelines.access import chosen_timeline, get_session, get_timeline, may_change
from webapp.timelines.exporting import EXPORTS
from webapp.timelines.forms import AnnotationForm, DetailsForm, MarkerImportForm, ReadAgainForm
from webapp.timelines.models import Annotation, StoredModel, Timeline
from webapp.timelines.outline import CURVES


def session_page(request: Request, session_id: UUID) -> HttpResponse:
    session = get_session(request, session_id)
    if session.timeline_id is None:
        return render(request, "timelines/pending.html", {"session": session})
    timeline = chosen_timeline(request, session)
    layout = with_annotations(timeline.layout)
    context = _findings(timeline) | {
        "review": {
            "session": session.pk,
            "timeline": timeline.pk,
            "end_s": timeline.digest.overview.end_s,
            "lanes": [asdict(lane) for lane in layout.lanes],
            "event_kinds": {kind.name: kind.title for kind in layout.event_kinds},
            "text_columns": [column.name for column in layout.columns if column.decimals is None],
            "events": [asdict(event) for event in timeline.events_and_annotations()],
            "curves": CURVES,
        },
        "statuses": MEANING,
        "exports": EXPORTS,
        "timelines": session.timelines.filter(is_draft=False).with_descriptions().order_by("-pk"),
        "notes": session.annotations.exclude(kind=Annotation.Kind.MARKER).select_related("author__user"),
        "may_change": may_change(request, session),
        "details_form": DetailsForm(None, session, request.visitor),
        "annotation_form": AnnotationForm(label_suffix=""),
        "marker_form": MarkerImportForm(label_suffix=""),
        "again_form": ReadAgainForm(None, timeline, StoredModel.offered()),
    }
    return render(request, "timelines/session.html", context)


def trials(request: Request, session_id: UUID) -> HttpResponse:
    """A part of the session's page that is fetched afterwards, since it takes a pass over every frame."""
    return render(request, "timelines/trials.html", _trials(get_timeline(request, session_id)))


def report(request: Request, session_id: UUID) -> HttpResponse:
    timeline = get_timeline(request, session_id)
    counted = {Annotation.Kind.MARKER, *(kind.name for kind in timeline.layout.event_kinds if kind.watched_in)}
    context = {
        "methods": methods_paragraph(timeline.as_source().provenance, timeline.layout, timeline.summary),
        "events": [event for event in timeline.events_and_annotations() if event.kind not in counted],
    }
    return render(request, "timelines/report.html", _findings(timeline) | _trials(timeline) | context)


def _findings(timeline: Timeline) -> dict[str, Any]:
    events, summary, layout = timeline.events(), timeline.summary, timeline.layout
    titled = [column for column in layout.columns if column.title]
    lengths_s = episode_lengths_s(events)
    return {
        "session": timeline.session,
        "timeline": timeline,
        "summary": summary,
        "groups": [
            (group, share, share * summary.usable_s, lengths_s.get(group, []))
            for group, share in summary.shares.items()
            if share or group in lengths_s
        ],
        "rates": [(kind.title, rate) for kind in layout.event_kinds if (rate := summary.rate_of(kind))],
        "means": [(each, summary.means[each.name]) for each in titled if each.name in summary.means],
        "levels": [(each, shares) for each in titled if (shares := summary.level_shares(each))],
        "transitions": transitions(events).most_common(),
        "neutrals": [(neutral, describe_neutral(neutral)) for neutral in timeline.neutrals],
        "expressions": EXPRESSIONS,
    }


def _trials(timeline: Timeline) -> dict[str, Any]:
    markers = timeline.session.annotations.filter(kind=Annotation.Kind.MARKER)
    events = [*timeline.events(), *(each.as_event() for each in markers)]
    by_start = {(each.onset_s, each.label): each for each in markers}
    trials = summarise_trials(timeline.readings(), events)
    return {
        "session": timeline.session,
        "markers": markers,
        "trials": [(by_start.get((trial.start_s, trial.label)), trial, summary) for trial, summary in trials],
    }
