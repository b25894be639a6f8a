"""Start the web application, setting up its database and the face model first."""

import asyncio
import os
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import django
from daphne.endpoints import build_endpoint_description_strings
from daphne.server import Server
from django.core.management import call_command
from django.db import OperationalError
from twisted.python.failure import Failure

from analysis.errors import MienError
from analysis.face.weights import ensure_weights

_EVERY_ADDRESS = ("0.0.0.0", "::")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: this computer only)")
    parser.add_argument("--port", type=int, default=8000, help="default: 8000; 0 takes any free port")
    parser.add_argument("--data-dir", type=Path, metavar="DIR", help="the folder for the database and the secret key")


def run(args: Namespace) -> None:
    if not 0 <= args.port <= 65535:
        raise MienError(f"A port is a number from 0 to 65535, not {args.port}.")
    if args.data_dir:
        os.environ["MIEN_DATA_DIR"] = str(args.data_dir)
    os.environ.setdefault("MIEN_HOSTS", "*" if args.host in _EVERY_ADDRESS else _in_url(args.host))
    django.setup()
    ensure_weights()
    try:
        call_command("migrate", interactive=False, verbosity=0)
    except OperationalError as error:
        raise MienError(f"The database cannot be used: {error}") from error

    from webapp.jobs.runtime import start_in_web_process

    start_in_web_process()
    _Server(args.host, args.port).run()


class _Server(Server):  # type: ignore[misc]
    def __init__(self, host: str, port: int) -> None:
        from webapp.asgi import application
        from webapp.capture.protocol import MAX_MESSAGE_BYTES

        super().__init__(
            application,
            build_endpoint_description_strings(host=host, port=port),
            ping_interval=5,
            ping_timeout=15,
            websocket_max_message_size=2 * MAX_MESSAGE_BYTES,
            websocket_max_frame_size=2 * MAX_MESSAGE_BYTES,
            ready_callable=self._ready,
        )
        self._host = host
        self._listen_failure: Failure | None = None

    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        """Hold a download back while its reader is behind. Daphne would otherwise buffer all of it in memory."""
        await super().handle_reply(protocol, message)
        while message.get("more_body") and protocol.channel and protocol.channel._waitingForTransport:
            await asyncio.sleep(0.01)

    def listen_error(self, failure: Failure) -> None:
        self._listen_failure = failure

    def _ready(self) -> None:
        from django.conf import settings

        from webapp.accounts.first_administrator import invitation_path

        if self._listen_failure:
            raise MienError(f"{self._listen_failure.getErrorMessage()} Choose another --port or --host.")
        self.ws_factory.setProtocolOptions(failByDrop=False)  # say why an oversized message ends the connection
        host = "127.0.0.1" if self._host in _EVERY_ADDRESS else _in_url(self._host)
        address = f"http://{host}:{self.listening_addresses[0][1]}"
        lines = [f"Mien is running at {address}/", f"Its data is in {settings.DATA_DIR}"]
        if invitation := invitation_path():
            lines.append(f"To create the administrator, open this one-time link: {address}{invitation}")
        print(*lines, "Press Ctrl-C to stop.", sep="\n", flush=True)


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host
