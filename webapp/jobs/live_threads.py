"""Live work on this process's own threads. The face model releases the GIL, so they run side by side."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from webapp.jobs.live import DEADLINE_S, LiveTask, T, warm_up_all


class ThreadPool:
    def __init__(self) -> None:
        size = min(os.cpu_count() or 1, 8)
        self._executor = ThreadPoolExecutor(size, "live", initializer=warm_up_all)
        everyone = Barrier(size)  # the executor starts a thread only when the others are busy
        for started in [self._executor.submit(everyone.wait, 60) for _ in range(size)]:
            started.result()

    async def run(self, task: LiveTask[T], payload: bytes) -> T:
        async with asyncio.timeout(DEADLINE_S):
            return await asyncio.wrap_future(self._executor.submit(task.run, payload))
