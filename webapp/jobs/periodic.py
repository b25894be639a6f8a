"""Chores that every web process does now and then. Each must be safe to run in several at once."""

import logging
import time
from collections.abc import Callable
from threading import Thread

from django.db import close_old_connections

EVERY_S = 5.0

logger = logging.getLogger(__name__)
_chores: list[Callable[[], None]] = []


def periodic(chore: Callable[[], None]) -> Callable[[], None]:
    _chores.append(chore)
    return chore


def start_chores() -> None:
    Thread(target=_repeat, name="chores", daemon=True).start()


def _repeat() -> None:
    while True:
        for chore in _chores:
            try:
                chore()
            except Exception:
                logger.exception("%s failed and will be tried again", chore.__name__)
            finally:
                close_old_connections()
        time.sleep(EVERY_S)
