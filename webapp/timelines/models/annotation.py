from django.db import models
from django.utils import timezone

from analysis.timeline.annotations import AUTHOR, CORRECTION, MARKER, NOTE
from analysis.timeline.layout import Event
from webapp.accounts.models import Owner
from webapp.timelines.models.session import Session

MOST_PER_SESSION = 20_000


class Annotation(models.Model):
    """A marker, a note or a correction. It belongs to the session, so reading again leaves it alone."""

    class Kind(models.TextChoices):
        MARKER = MARKER.name
        NOTE = NOTE.name
        CORRECTION = CORRECTION.name

    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="annotations")
    kind = models.CharField(max_length=16, choices=Kind)
    onset_s = models.FloatField()
    duration_s = models.FloatField(default=0.0)
    label = models.CharField(max_length=2000)
    author = models.ForeignKey(Owner, on_delete=models.PROTECT, related_name="annotations")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ("onset_s", "pk")

    def __str__(self) -> str:
        return f"{self.kind} at {self.onset_s:.1f} s"

    def as_event(self) -> Event:
        details = {} if self.kind == Annotation.Kind.MARKER else {AUTHOR.name: str(self.author)}
        return Event(self.kind, self.onset_s, self.duration_s, self.label, details)
