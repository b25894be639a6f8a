"""Start a Celery worker that analyses frames for `mien serve`. Both need the same REDIS_URL."""

import os
from argparse import ArgumentParser, Namespace

import django
from django.conf import settings

from analysis.errors import MienError
from analysis.face.weights import ensure_weights


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--processes", type=int, default=os.cpu_count(), metavar="N", help="default: one a core")


def run(args: Namespace) -> None:
    if not settings.REDIS_URL:
        raise MienError("Set REDIS_URL, such as redis://127.0.0.1:6379/0. Without it `mien serve` needs no worker.")
    django.setup()
    ensure_weights()

    from webapp.jobs.live_celery import run_worker

    run_worker(args.processes)
