from uuid import UUID

from django.http import StreamingHttpResponse

from analysis.errors import MienError
from webapp.accounts.refusals import checked, explains_refusals
from webapp.accounts.visitor import Request
from webapp.timelines.access import get_timeline
from webapp.timelines.exporting import export_response
from webapp.timelines.filters import SessionFilter
from webapp.timelines.models import Session, Timeline


def export_one(request: Request, session_id: UUID, name: str) -> StreamingHttpResponse:
    return export_response([get_timeline(request, session_id).as_source()], name, prefix=str(session_id)[:8])


@explains_refusals
def export_many(request: Request, name: str) -> StreamingHttpResponse:
    sessions = checked(SessionFilter(request.GET)).apply(Session.objects.visible_to(request.visitor))
    if not (sources := Timeline.sources_of(sessions.with_results())):
        raise MienError("No finished session matches, so there is nothing to export.")
    return export_response(sources, name, prefix="sessions")
