from asgiref.sync import async_to_sync
from django.http import HttpResponse, StreamingHttpResponse


def body_of(response: HttpResponse | StreamingHttpResponse) -> bytes:
    """Return what Django's test client was sent, streamed or not."""
    if isinstance(response, HttpResponse):
        return response.content

    async def gather() -> bytes:
        return b"".join([part async for part in response])

    return async_to_sync(gather)()
