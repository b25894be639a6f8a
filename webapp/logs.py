"""Log lines that say what went wrong and where, and never about whom.

Addresses, names and tokens reach a log as a message's arguments or as an exception's text, from any library. So the
formatter keeps only what programmers wrote: message templates, numbers, kinds of exception and places in the code.
"""

import logging
import os
import re
import traceback
from collections.abc import Iterator

_PLACEHOLDER = re.compile(r"%(\(\w+\))?[\d.]*[a-z]")


class ImpersonalFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        lines = [f"{self.formatTime(record)} {record.levelname} {record.name}: {_message(record)}"]
        if record.exc_info and record.exc_info[1]:
            lines.extend(_traceback(record.exc_info[1]))
        return "\n".join(lines)


def _message(record: logging.LogRecord) -> str:
    if record.name.startswith("webapp."):  # Mien's own messages name things by identifier only
        if isinstance(record.args, tuple) and record.args:
            return str(record.msg) % tuple(_kind(each) if isinstance(each, Exception) else each for each in record.args)
        return record.getMessage()
    place = f"(from {record.module}.{record.funcName}, line {record.lineno})"
    if not record.args:  # it may have been filled in already
        return place
    return f"{_PLACEHOLDER.sub('_', str(record.msg))} {place}"


def _traceback(error: BaseException | None) -> Iterator[str]:
    heading, seen = "Traceback (most recent call last):", set()
    while error and id(error) not in seen:
        seen.add(id(error))
        yield f"{heading}\n{''.join(traceback.format_tb(error.__traceback__))}{_kind(error)}"
        heading, error = "Which followed:", error.__cause__ or error.__context__


def _kind(error: BaseException) -> str:
    name = f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.")
    if isinstance(error, OSError) and isinstance(error.errno, int):
        return f"{name}: {os.strerror(error.errno)}"
    code = getattr(error, "sqlite_errorname", None)
    return f"{name}: {code}" if code else name
