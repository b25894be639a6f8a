"""Chooses between the two ways of running."""

from functools import cache

from django.conf import settings

from webapp.jobs.live import LivePool
from webapp.jobs.live_threads import ThreadPool
from webapp.jobs.periodic import start_chores


@cache
def live_pool() -> LivePool:
    if not settings.REDIS_URL:
        return ThreadPool()
    from webapp.jobs.live_celery import CeleryPool

    return CeleryPool()


def start_in_web_process() -> None:
    live_pool()
    start_chores()
