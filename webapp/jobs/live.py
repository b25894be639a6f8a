"""Work on live frames: short, pure, and worthless once it is late."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

T = TypeVar("T")

DEADLINE_S = 1.0

LIVE_TASKS: dict[str, "LiveTask[Any]"] = {}


@dataclass(frozen=True)
class LiveTask(Generic[T]):
    name: str
    run: Callable[[bytes], T]
    warm_up: Callable[[], object]  # called once in each thread or process, so that the first frame is not late
    encode: Callable[[T], bytes]
    decode: Callable[[bytes], T]

    def __post_init__(self) -> None:
        LIVE_TASKS[self.name] = self


class LivePool(Protocol):
    async def run(self, task: LiveTask[T], payload: bytes) -> T:
        """Return the task's result, raise its MienError, or raise TimeoutError after `DEADLINE_S`."""


def warm_up_all() -> None:
    for task in LIVE_TASKS.values():
        task.warm_up()
