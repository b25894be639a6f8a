from collections.abc import Mapping

from django import template

register = template.Library()


@register.filter
def pairs(fields: Mapping[str, str]) -> list[tuple[str, str]]:
    """In a template, `fields.items` would be the value of a free field that happens to be called items."""
    return list(fields.items())
