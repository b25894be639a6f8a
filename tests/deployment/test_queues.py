import shutil

import pytest

from tests.harness.processes import redis_server
from tests.needs import require
from webapp.jobs.presence import redis_client
from webapp.jobs.runtime import empty_unattended_queues


@pytest.fixture
def redis(settings):
    require(shutil.which("redis-server"), "Redis is not installed")
    with redis_server() as settings.REDIS_URL:
        redis_client.cache_clear()
        yield redis_client()
    redis_client.cache_clear()


def test_pictures_do_not_pile_up_in_a_queue_that_has_no_worker(redis):
    redis.set("mien.worker jobs some-host 2 0123", b"")
    redis.lpush("jobs", b"a job")
    redis.lpush("live", b"a picture")

    empty_unattended_queues()

    assert (redis.llen("live"), redis.llen("jobs")) == (0, 1)
