"""Downloads that are made while they are sent."""

from collections.abc import AsyncIterator, Iterator, Sequence

from asgiref.sync import sync_to_async
from django.http import Http404, StreamingHttpResponse
from django.utils.http import content_disposition_header

from analysis.timeline.export.formats import FORMATS, zipped
from analysis.timeline.export.source import Source
from analysis.timeline.export.tidy import FILES

EXPORTS = {name: name for name in FILES} | {f"{name}.zip": each.title for name, each in FORMATS.items()}
"""What can be downloaded, by its name in an address, with its title."""

_CONTENT_TYPES = {"csv": "text/csv; charset=utf-8", "json": "application/json", "zip": "application/zip"}


def export_response(sources: Sequence[Source], name: str, prefix: str) -> StreamingHttpResponse:
    if name not in EXPORTS:
        raise Http404(f"There is no such export. Choose from: {', '.join(EXPORTS)}.")
    parts = FILES[name](sources) if name in FILES else zipped(FORMATS[name.removesuffix(".zip")].files(sources))
    return download(f"{prefix}-{name}", parts)


def download(filename: str, parts: Iterator[str] | Iterator[bytes]) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(as_attachment=True, filename=filename) or ""}
    return StreamingHttpResponse(_one_by_one(parts), _CONTENT_TYPES[filename.rpartition(".")[2]], headers=headers)


async def _one_by_one(parts: Iterator[str | bytes]) -> AsyncIterator[str | bytes]:
    """Under ASGI, Django would gather an ordinary iterator into a list before sending any of it."""
    while (part := await sync_to_async(lambda: next(parts, None))()) is not None:
        yield part
