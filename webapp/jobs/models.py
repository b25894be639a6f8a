import uuid
from datetime import timedelta
from typing import Self

from django.db import models
from django.db.models import F, Q
from django.utils import timezone

LEASE = timedelta(seconds=20)


class JobQuerySet(models.QuerySet["Job"]):
    def unfinished(self) -> Self:
        return self.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING])

    def runnable(self) -> Self:
        """Jobs that wait, and those whose runner has stopped renewing its lease."""
        return self.filter(Q(state=Job.State.QUEUED) | Q(state=Job.State.RUNNING, leased_until__lt=timezone.now()))

    def cancel(self) -> int:
        """A running job notices at its next write or report of progress."""
        return self.unfinished().update(state=Job.State.CANCELLED)

    def claim(self) -> "Job | None":
        """Take the lease of the oldest runnable job. Of several runners that try at once, one gets it."""
        for job in self.runnable().order_by("created_at")[:8]:
            if (
                self.runnable()
                .filter(pk=job.pk, attempt=job.attempt)
                .update(state=Job.State.RUNNING, attempt=F("attempt") + 1, leased_until=timezone.now() + LEASE)
            ):
                job.attempt += 1
                return job
        return None


class Job(models.Model):
    """Long work. The row is the truth: runners are only woken, so a job survives a restart and runs once."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    kind = models.CharField(max_length=64)
    arguments = models.JSONField(default=dict)
    state = models.CharField(max_length=16, choices=State, default=State.QUEUED, db_index=True)
    progress = models.FloatField(default=0.0)
    problem = models.TextField(blank=True)
    attempt = models.PositiveIntegerField(default=0)  # also names the runner that holds the lease
    leased_until = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects = JobQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.kind} ({self.state})"

    @property
    def is_unfinished(self) -> bool:
        return self.state in (Job.State.QUEUED, Job.State.RUNNING)

    def as_progress(self) -> dict[str, object]:
        """Return what a progress bar asks for."""
        return {"state": self.state, "progress": self.progress, "problem": self.problem}

    def cancel(self) -> None:
        Job.objects.filter(pk=self.pk).cancel()
