from django import template

from webapp.accounts.visitor import Visitor
from webapp.studies.models import Study

register = template.Library()


@register.filter
def study_titles(visitor: Visitor) -> list[str]:
    return sorted(set(Study.objects.visible_to(visitor).values_list("title", flat=True)), key=str.casefold)
