"""The database from the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from django.db import connection

P = ParamSpec("P")
T = TypeVar("T")

_threads = ThreadPoolExecutor(4, "database")


async def in_database_thread(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """These threads keep their connections. Every stream writes every second, and connecting costs more than that."""

    def run() -> T:
        if connection.connection is not None and not connection.is_usable():
            connection.close()
        return work(*args, **kwargs)

    return await asyncio.wrap_future(_threads.submit(run))
