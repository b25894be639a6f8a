"""Start the web application, setting up its database and the face model first."""

import os
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

import django
from daphne.endpoints import build_endpoint_description_strings
from django.core.management import call_command
from django.db import OperationalError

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
    from webapp.server import run_server

    start_in_web_process(chores=True)
    [endpoint] = build_endpoint_description_strings(host=args.host, port=args.port)
    run_server(endpoint, partial(_announce, args.host))


def _announce(host: str, port: int) -> None:
    from django.conf import settings

    from webapp.accounts.first_administrator import invitation_path

    address = f"http://{'127.0.0.1' if host in _EVERY_ADDRESS else _in_url(host)}:{port}"
    lines = [f"Mien is running at {address}/", f"Its data is in {settings.DATA_DIR}"]
    if invitation := invitation_path():
        lines.append(f"To create the administrator, open this one-time link: {address}{invitation}")
    print(*lines, "Press Ctrl-C to stop.", sep="\n", flush=True)


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host
