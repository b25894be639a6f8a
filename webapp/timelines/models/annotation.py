from collections.abc import Sequence
from typing import Self

from django.db import models, transaction
from django.db.models import F
from django.utils import timezone

from analysis.errors import MienError
from analysis.timeline.annotations import AUTHOR, CORRECTION, MARKER, NOTE
from analysis.timeline.layout import Event
from analysis.timeline.signal import Family
from webapp.accounts.models import Owner
from webapp.timelines.models.session import Session

MOST_PER_SESSION = 20_000
LONGEST_LABEL = 2000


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
    label = models.CharField(max_length=LONGEST_LABEL)
    author = models.ForeignKey(Owner, on_delete=models.PROTECT, related_name="annotations")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ("onset_s", "pk")

    def __str__(self) -> str:
        return f"{self.kind} at {self.onset_s:.1f} s"

    @classmethod
    @transaction.atomic
    def add(cls, session: Session, author: Owner, events: Sequence[Event]) -> list[Self]:
        """Store all the events or none. One that the session has already is not stored again."""
        _check(session, events)
        onsets_s = [event.onset_s for event in events]
        nearby = session.annotations.filter(onset_s__range=(min(onsets_s, default=0), max(onsets_s, default=0)))
        known = set(nearby.values_list("kind", "onset_s", "duration_s", "label"))
        return cls.objects.bulk_create(
            cls(
                session=session,
                author=author,
                kind=each.kind,
                onset_s=each.onset_s,
                duration_s=each.duration_s,
                label=each.label,
            )
            for each in events
            if (each.kind, each.onset_s, each.duration_s, each.label) not in known
        )

    def as_event(self) -> Event:
        details = {} if self.kind == Annotation.Kind.MARKER else {AUTHOR.name: str(self.author)}
        return Event(self.kind, self.onset_s, self.duration_s, self.label, details)


def _check(session: Session, events: Sequence[Event]) -> None:
    if session.annotations.count() + len(events) > MOST_PER_SESSION:
        raise MienError(f"A session can have {MOST_PER_SESSION:,} markers and notes.")
    if any(len(event.label) > LONGEST_LABEL or "\0" in event.label for event in events):
        raise MienError(f"A label can have {LONGEST_LABEL:,} characters, none of them NUL.")
    if events and not any(map(session.reaches, events)):
        raise MienError(
            f"Nothing was added: the first time is {events[0].onset_s:g} s, and none lies within the session, "
            f"which runs from 0 to {session.log_end_s() or 0:g} s. Check the times, their unit and any clock offset."
        )
    for event in (each for each in events if each.kind == CORRECTION.name):
        if Family.EXPRESSION not in session.families:
            raise MienError("Expression is not read in this session, so there is none to correct.")
        earlier = session.annotations.filter(kind=event.kind, onset_s__lt=event.offset_s - 1e-6)
        if other := earlier.filter(onset_s__gt=event.onset_s + 1e-6 - F("duration_s")).first():
            raise MienError(f"This overlaps the correction from {other.onset_s:g} s. Remove that one first.")
