"""Plain words and numbers for pages."""

from collections.abc import Mapping

from django import template

from analysis.face.status import MEANING, Status

register = template.Library()


@register.filter
def clock(seconds: float) -> str:
    """Return a time or a length as 1:05.3, with hours only where there are any.

    >>> clock(65.27), clock(3659.96)
    ('1:05.3', '1:01:00.0')
    """
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{tenths / 10:04.1f}" if hours else f"{minutes}:{tenths / 10:04.1f}"


@register.filter
def plain(label: str) -> str:
    """Return an answer, a status or a cause in words.

    >>> plain("smile|disgust"), plain("tab_hidden")
    ('smile or disgust', 'tab hidden')
    """
    return label.replace("|", " or ").replace("_", " ")


@register.filter
def meaning(status: str) -> str:
    return MEANING[Status(status)]


@register.filter
def longest_first(times_s: Mapping[str, float]) -> list[tuple[str, float]]:
    return sorted(((name, time_s) for name, time_s in times_s.items() if time_s), key=lambda item: -item[1])


@register.filter
def percent_of(part: float, whole: float) -> str:
    return f"{100 * part / whole:.0f}%" if whole else "n/a"


@register.inclusion_tag("timelines/answer.html")
def answer(label: str) -> dict[str, object]:
    return {"label": label, "candidates": label.split("|")}
