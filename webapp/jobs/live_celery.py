"""Live work on Celery workers. Results come back over a Redis channel that belongs to the asking process."""

import asyncio
import itertools
import logging
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache

import msgpack
import redis
import redis.asyncio
from django.conf import settings
from kombu.exceptions import OperationalError

from analysis.errors import MienError
from webapp.celery import app
from webapp.jobs.live import DEADLINE_S, LIVE_TASKS, LiveTask, T

QUEUE = "live"

logger = logging.getLogger(__name__)


class CeleryPool:
    def __init__(self) -> None:
        self._channel = f"mien.replies.{uuid.uuid4().hex}"
        self._tickets = itertools.count()
        self._waiting: dict[int, asyncio.Future[bytes]] = {}
        self._sender = ThreadPoolExecutor(1, "publish")  # publishing blocks, so it stays off the event loop
        self._listener: asyncio.Task[None] | None = None
        self._subscribed = asyncio.Event()

    async def run(self, task: LiveTask[T], payload: bytes) -> T:
        self._listener = self._listener or asyncio.create_task(self._listen())
        ticket = next(self._tickets)
        reply = self._waiting[ticket] = asyncio.get_running_loop().create_future()
        try:
            async with asyncio.timeout(DEADLINE_S):
                await self._subscribed.wait()
                await asyncio.wrap_future(self._sender.submit(self._publish, task.name, payload, ticket))
                return task.decode(await reply)
        finally:
            del self._waiting[ticket]

    def _publish(self, name: str, payload: bytes, ticket: int) -> None:
        with suppress(OperationalError, redis.RedisError):  # the frame times out, and the listener logs the outage
            _perform.apply_async(
                (name, payload, self._channel, ticket),
                queue=QUEUE,
                expires=5 * DEADLINE_S,  # with room for machines' clocks to differ
                argsrepr="(not logged)",
            )

    async def _listen(self) -> None:
        while True:
            try:
                async with (
                    redis.asyncio.Redis.from_url(settings.REDIS_URL, socket_timeout=None) as client,
                    client.pubsub(ignore_subscribe_messages=True) as replies,
                ):
                    await replies.subscribe(self._channel)
                    self._subscribed.set()
                    async for message in replies.listen():
                        self._deliver(*msgpack.unpackb(message["data"]))
            except (redis.RedisError, OSError) as error:
                self._subscribed.clear()
                logger.warning("Redis cannot be reached: %s", error)
                await asyncio.sleep(1)

    def _deliver(self, ticket: int, result: bytes, refusal: str | None) -> None:
        reply = self._waiting.get(ticket)
        if reply is None or reply.done():
            return
        if refusal is None:
            reply.set_result(result)
        else:
            reply.set_exception(MienError(refusal))


@app.task(name="mien.live")  # type: ignore[untyped-decorator]
def _perform(name: str, payload: bytes, channel: str, ticket: int) -> None:
    task = LIVE_TASKS[name]
    try:
        result, refusal = task.encode(task.run(payload)), None
    except MienError as error:
        result, refusal = b"", str(error)
    _redis().publish(channel, msgpack.packb((ticket, result, refusal)))


@cache
def _redis() -> redis.Redis:
    return redis.Redis.from_url(settings.REDIS_URL)
