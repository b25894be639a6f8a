"""What the parts of other apps' pages need to know of datasets."""

from django import template
from django.db.models import Count, QuerySet

from webapp.datasets.forms import SpanSampleForm
from webapp.datasets.models import Dataset
from webapp.subjects.models import Subject

register = template.Library()


@register.simple_tag
def datasets_of(subject: Subject) -> QuerySet[Dataset]:
    return Dataset.objects.filter(samples__subject=subject).annotate(sample_count=Count("samples"))


@register.simple_tag
def span_sample_form() -> SpanSampleForm:
    return SpanSampleForm(auto_id="sample_%s", label_suffix="")
