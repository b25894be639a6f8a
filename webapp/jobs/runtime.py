"""Chooses between the two ways of running."""

from collections.abc import Callable
from functools import cache

from django.conf import settings

from webapp.jobs.live import LivePool
from webapp.jobs.live_threads import ThreadPool
from webapp.jobs.long_local import LocalRunners
from webapp.jobs.models import Job
from webapp.jobs.periodic import periodic, start_chores

_wakers: list[Callable[[str], None]] = []


@cache
def live_pool() -> LivePool:
    if not settings.REDIS_URL:
        return ThreadPool()
    from webapp.jobs.live_celery import CeleryPool

    return CeleryPool()


def start_in_web_process() -> None:
    live_pool()
    if settings.REDIS_URL:
        from webapp.jobs.long_celery import CeleryRunners

        _wakers.append(CeleryRunners().wake)
    else:
        _wakers.append(LocalRunners().wake)
    start_chores()


def wake(kind: str) -> None:
    """Have a runner look for jobs now. Outside a web process this does nothing: they wait for one's next round."""
    for waker in _wakers:
        waker(kind)


@periodic
def wake_waiting_jobs() -> None:
    for kind in set(Job.objects.runnable().values_list("kind", flat=True)):
        wake(kind)
