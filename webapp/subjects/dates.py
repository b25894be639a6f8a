"""Days as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime

from analysis.errors import MienError

_TIME = re.compile(r"[ T]+\d{1,2}:\d\d.*")
_EITHER_WAY = re.compile(r"(\d{1,2})[/-](\d{1,2})[/-](\d{4}|\d\d)")
_PLAIN_FORMATS = ("%Y %m %d", "%Y%m%d", "%d %B %Y", "%d %b %Y", "%d %b %y", "%B %d %Y", "%b %d %Y")


class DayReader:
    """Reads one table's days. Which month 01/02/2026 is in is settled by its other days, or not at all."""

    def __init__(self, texts: Iterable[str]) -> None:
        pairs = [found for text in texts if (found := _EITHER_WAY.fullmatch(_TIME.sub("", text)))]
        self._day_is_first = any(int(found[1]) > 12 for found in pairs)
        self._month_is_first = any(int(found[2]) > 12 for found in pairs)

    def read(self, text: str) -> date:
        bare = _TIME.sub("", text)
        words = re.sub(r"[\s,./-]+", " ", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", bare)).strip()
        for pattern in self._formats_for(bare):
            with suppress(ValueError):
                if (day := datetime.strptime(words, pattern).date()).year >= 1900:  # noqa: DTZ007 (a day has no zone)
                    return day
        raise MienError(f"“{text}” is not a day. Write it as 2026-03-31.")

    def _formats_for(self, text: str) -> tuple[str, ...]:
        if re.fullmatch(r"\d{1,2}\. ?\d{1,2}\. ?\d+", text):  # with dots, the day is always first
            return "%d %m %Y", "%d %m %y"
        if not (found := _EITHER_WAY.fullmatch(text)):
            return _PLAIN_FORMATS
        if self._day_is_first == self._month_is_first and int(found[1]) != int(found[2]):
            raise MienError(f"“{text}” could have the day or the month first. Write it as 2026-03-31.")
        return ("%d %m %Y", "%d %m %y") if self._day_is_first else ("%m %d %Y", "%m %d %y")
