"""Chores that are done now and then. Each must be safe to run in several processes at once."""

import logging
import time
from collections.abc import Callable
from typing import NoReturn

from django.db import close_old_connections

EVERY_S = 5.0

logger = logging.getLogger(__name__)
_chores: list[Callable[[], None]] = []


def periodic(chore: Callable[[], None]) -> Callable[[], None]:
    _chores.append(chore)
    return chore


def repeat_chores() -> NoReturn:
    while True:
        for chore in _chores:
            try:
                chore()
            except Exception:
                logger.exception("%s failed and will be tried again", chore.__name__)
            finally:
                close_old_connections()
        time.sleep(EVERY_S)
