"""The ASGI application: pages over HTTP, and the capture socket."""

import os

from channels.generic.websocket import AsyncWebsocketConsumer
from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.asgi import get_asgi_application
from django.urls import path, re_path

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")
pages = get_asgi_application()

from webapp.capture.consumer import CaptureConsumer  # noqa: E402 (models can be imported only now)
from webapp.studies.consumer import ParticipantConsumer  # noqa: E402


class Refusal(AsyncWebsocketConsumer):  # type: ignore[misc]
    async def connect(self) -> None:
        await self.close()


sockets = URLRouter(
    [
        path("record/<uuid:session_id>/socket", CaptureConsumer.as_asgi()),
        path("take-part/<slug:key>/socket", ParticipantConsumer.as_asgi()),
        re_path("", Refusal.as_asgi()),
    ]
)
application = ProtocolTypeRouter({"http": pages, "websocket": sockets})
