import uuid
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Self

from django.db import models
from django.db.models import Max
from django.urls import reverse
from django.utils import timezone

from analysis import VERSION
from analysis.expression.models import Model
from analysis.expression.neutral import Neutral
from analysis.timeline.export.source import Provenance, Source
from analysis.timeline.interpreter import Passage
from analysis.timeline.layout import Event, Layout
from analysis.timeline.log import Record
from analysis.timeline.log_format import decode_log, encode_log
from analysis.timeline.readings import Readings
from analysis.timeline.summary import Summary, summarise
from webapp.accounts.models import Owner
from webapp.accounts.visitor import Visitor
from webapp.timelines.chunks import Chunk


class SessionQuerySet(models.QuerySet["Session"]):
    def owned_by(self, visitor: Visitor) -> Self:
        return self.filter(owner__in=visitor.as_owner)

    def visible_to(self, visitor: Visitor) -> Self:
        return self if visitor.is_administrator else self.owned_by(visitor)


class Session(models.Model):
    class State(models.TextChoices):
        RECORDING = "recording"
        READY = "ready"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(Owner, on_delete=models.PROTECT, related_name="sessions")
    started_at = models.DateTimeField(default=timezone.now, db_index=True)
    state = models.CharField(max_length=16, choices=State)
    locator = models.CharField(max_length=64, default="mesh")
    timeline = models.OneToOneField("Timeline", null=True, on_delete=models.SET_NULL, related_name="+")

    objects = SessionQuerySet.as_manager()

    class Meta:
        ordering = ("-started_at",)

    def __str__(self) -> str:
        return f"Session of {timezone.localtime(self.started_at):%Y-%m-%d %H:%M}"

    def get_absolute_url(self) -> str:
        return reverse("timelines:session", args=[self.pk])

    def append_to_log(self, records: Sequence[Record]) -> None:
        self.log_chunks.create(start_s=records[0].time_s, end_s=records[-1].time_s, data=encode_log(records))

    def log(self, from_s: float = 0.0) -> Iterator[Record]:
        """Yield the records from the start of the chunk that holds `from_s`."""
        for chunk in LogChunk.contents(self.log_chunks.filter(end_s__gte=from_s)):
            yield from decode_log(chunk)

    def log_end_s(self) -> float | None:
        end_s: float | None = self.log_chunks.aggregate(end=Max("end_s"))["end"]
        return end_s


class LogChunk(Chunk):
    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="log_chunks", db_index=False)

    class Meta:
        indexes = (models.Index(fields=["session", "end_s"]),)


class StoredModel(models.Model):
    """A model that some timeline was read with. It never changes, whatever later versions ship."""

    digest = models.CharField(primary_key=True, max_length=64)
    classifier = models.CharField(max_length=64)
    fitted_on = models.TextField()
    data = models.JSONField()

    def __str__(self) -> str:
        return f"{self.classifier} ({self.digest[:8]})"

    @classmethod
    def keep(cls, model: Model) -> Self:
        fields = {"classifier": model.classifier, "fitted_on": model.fitted_on, "data": model.to_data}
        return cls.objects.get_or_create(digest=model.digest, defaults=fields)[0]

    def load(self) -> Model:
        return Model.from_data(self.data)


class Timeline(models.Model):
    """One interpretation of a session's log."""

    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="timelines")
    model = models.ForeignKey(StoredModel, on_delete=models.PROTECT)
    created_at = models.DateTimeField(default=timezone.now)
    mien_version = models.CharField(max_length=32, default=VERSION)
    layout_data = models.JSONField()
    neutrals_data = models.JSONField(default=list)
    summary_data = models.JSONField(null=True)

    def __str__(self) -> str:
        return f"Timeline {self.pk}"

    @cached_property
    def layout(self) -> Layout:
        return Layout.from_data(self.layout_data)

    @property
    def neutrals(self) -> list[Neutral]:
        return [Neutral.from_data(data) for data in self.neutrals_data]

    @property
    def summary(self) -> Summary:
        return Summary(**self.summary_data) if self.summary_data else summarise(self.readings(), self.events())

    def add_neutral(self, neutral: Neutral) -> None:
        self.neutrals_data.append(neutral.to_data())
        self.save(update_fields=["neutrals_data"])

    def append(self, passage: Passage, *, provisional: bool = False) -> None:
        if len(readings := passage.readings):
            self.reading_chunks.create(start_s=readings.times_s[0], end_s=readings.times_s[-1], data=readings.encode())
        StoredEvent.objects.bulk_create(
            StoredEvent(timeline=self, provisional=provisional, **asdict(event)) for event in passage.events
        )

    def close(self, summary: Summary) -> None:
        self.summary_data = asdict(summary)
        self.save(update_fields=["summary_data"])

    def reopen(self) -> None:
        self.stored_events.filter(provisional=True).delete()
        self.summary_data = None
        self.save(update_fields=["summary_data"])

    def readings(self) -> Iterator[Readings]:
        for chunk in ReadingChunk.contents(self.reading_chunks.all()):
            yield Readings.decode(self.layout.columns, chunk)

    def events(self) -> list[Event]:
        rows = self.stored_events.order_by("onset_s", "pk")
        return [Event(*row) for row in rows.values_list("kind", "onset_s", "duration_s", "label", "details")]

    def as_source(self) -> Source:
        model = self.model
        provenance = Provenance(
            self.mien_version, self.session.locator, model.classifier, model.digest, model.fitted_on, self.neutrals
        )
        return Source(str(self.session_id), self.layout, provenance, self.readings, self.events)


class ReadingChunk(Chunk):
    timeline = models.ForeignKey(Timeline, on_delete=models.CASCADE, related_name="reading_chunks", db_index=False)

    class Meta:
        indexes = (models.Index(fields=["timeline", "end_s"]),)


class StoredEvent(models.Model):
    timeline = models.ForeignKey(Timeline, on_delete=models.CASCADE, related_name="stored_events")
    kind = models.CharField(max_length=32)
    onset_s = models.FloatField()
    duration_s = models.FloatField()
    label = models.TextField()
    details = models.JSONField(default=dict)
    provisional = models.BooleanField(default=False)  # closed by a lost connection; it goes on if the session resumes

    def __str__(self) -> str:
        return f"{self.kind} at {self.onset_s:.1f} s"
