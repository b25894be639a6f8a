from django import template

from webapp.accounts.visitor import Visitor
from webapp.studies.models import Study

register = template.Library()


@register.filter
def study_titles(visitor: Visitor) -> dict[str, str]:
    return {str(study.pk): study.title for study in Study.objects.visible_to(visitor)}
