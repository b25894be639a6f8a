"""Long jobs on Celery workers. A task only wakes a runner, so one that is lost or delivered twice does no harm."""

import logging

from kombu.exceptions import OperationalError
from redis import RedisError

from webapp.celery import app
from webapp.jobs.long import work_off

QUEUE = "jobs"
_EXPIRES_S = 30  # waiting jobs are woken again every few seconds

logger = logging.getLogger(__name__)


class CeleryRunners:
    def wake(self, kind: str) -> None:
        try:
            _work_off.apply_async((kind,), queue=QUEUE, expires=_EXPIRES_S)
        except (OperationalError, RedisError) as error:
            logger.warning("Redis cannot be reached, so jobs wait: %s", error)


_work_off = app.task(name="mien.jobs")(work_off)
