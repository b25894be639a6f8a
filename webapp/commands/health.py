"""Succeed if a part of Mien on this host is well, and fail if not. It is meant for a container's health check."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from http.client import HTTPConnection

from django.conf import settings
from django.db import OperationalError, connection
from redis import RedisError

from analysis.errors import MienError
from webapp.jobs.presence import QUEUES, is_present, redis_client


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("part", choices=["web", *QUEUES, "chores"])
    parser.add_argument("--port", type=int, default=8000, help="of the web process (default: 8000)")


def run(args: Namespace) -> None:
    if args.part != "web" and not settings.REDIS_URL:
        raise MienError("Set REDIS_URL. Without it Mien has no part but the web process.")
    if args.part == "web":
        _check_web(args.port)
    elif args.part == "chores":
        _check_what_chores_need()
    elif not is_present(args.part):
        raise MienError(f"No {args.part} worker on this host has been heard lately.")


def _check_web(port: int) -> None:
    with closing(HTTPConnection("127.0.0.1", port, timeout=10)) as web:
        web.request("GET", "/health/")
        if (status := web.getresponse().status) != 200:
            raise MienError(f"/health/ answers with status {status}.")


def _check_what_chores_need() -> None:
    try:
        connection.ensure_connection()
        redis_client().ping()
    except (OperationalError, RedisError) as error:
        raise MienError(f"The database or Redis cannot be reached: {error}") from error
