"""Declaring, starting and running long jobs."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from threading import Event, Thread

from django.db import DatabaseError, InterfaceError, OperationalError, connection, transaction
from django.utils import timezone

from analysis.errors import MienError
from webapp.jobs.models import LEASE, Job
from webapp.jobs.runtime import wake

MOST_ATTEMPTS = 5
_REPORT_EVERY_S = 0.5

JOB_KINDS: dict[str, Callable[..., None]] = {}

logger = logging.getLogger(__name__)


class LeaseLostError(Exception):
    """The job was cancelled, or another runner has taken it."""


class Lease:
    """A runner's right to do a job. Work may be started again from the top, so it must clear what it left before."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._reported_at = 0.0

    def report(self, progress: float) -> None:
        """Note the share that is done. Call it often: this is also where a cancelled job stops."""
        if time.monotonic() - self._reported_at > _REPORT_EVERY_S:
            self._reported_at = time.monotonic()
            self.renew(progress=progress)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that commits only while the job is this runner's."""
        with transaction.atomic():
            self.renew()
            yield

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """The job's last transaction. Its result and its being done are one commit, so there is one result."""
        with transaction.atomic():
            self.renew(state=Job.State.DONE, progress=1.0)
            yield

    def renew(self, **changes: object) -> None:
        held = Job.objects.filter(pk=self.job.pk, state=Job.State.RUNNING, attempt=self.job.attempt)
        if not held.update(leased_until=timezone.now() + LEASE, **changes):
            raise LeaseLostError


@dataclass(frozen=True, slots=True)
class JobKind:
    name: str

    def start(self, **arguments: object) -> Job:
        """Queue a job, with arguments that JSON can hold. It begins once the current transaction commits."""
        job = Job.objects.create(kind=self.name, arguments=arguments)
        transaction.on_commit(lambda: wake(self.name), robust=True)
        return job


def long_job(work: Callable[..., None]) -> JobKind:
    """Declare `work(lease, **arguments)` as a kind of job. A MienError that it raises is shown to the user."""
    JOB_KINDS[work.__name__] = work
    return JobKind(work.__name__)


def work_off(kind: str) -> None:
    """Run jobs of one kind until none is left."""
    while job := Job.objects.filter(kind=kind).claim():
        lease = Lease(job)
        with suppress(LeaseLostError), _heartbeat(lease):
            problem = _attempt(lease)
            lease.renew(state=Job.State.FAILED if problem else Job.State.DONE, problem=problem)


def _attempt(lease: Lease) -> str:
    """Return why the job failed, or nothing."""
    job = lease.job
    if job.attempt > MOST_ATTEMPTS:
        return f"This was interrupted {MOST_ATTEMPTS} times, so Mien gave up on it."
    try:
        JOB_KINDS[job.kind](lease, **job.arguments)
    except MienError as error:
        return str(error)
    except (LeaseLostError, OperationalError, InterfaceError):
        raise  # without the database the lease runs out, and the job is tried again
    except Exception:
        lease.renew()  # what a cancelled job was working on may have been deleted, which is no fault
        logger.exception("Job %s (%s) failed", job.pk, job.kind)
        return "Mien ran into a fault. The server's log has the details."
    return ""


@contextmanager
def _heartbeat(lease: Lease) -> Iterator[None]:
    """Keep the lease through steps that report no progress."""
    ended = Event()

    def beat() -> None:
        while not ended.wait(LEASE.total_seconds() / 4):
            with suppress(LeaseLostError, DatabaseError, InterfaceError):
                lease.renew()
            connection.close()

    Thread(target=beat, name="heartbeat", daemon=True).start()
    try:
        yield
    finally:
        ended.set()
