import pytest
from django.utils import timezone

from analysis.errors import MienError
from webapp.accounts.models import Owner
from webapp.jobs.long import MOST_ATTEMPTS, long_job, work_off
from webapp.jobs.models import Job

pytestmark = pytest.mark.django_db


@long_job
def add_owner(lease, mishap=None):
    match mishap:
        case "refusal":
            raise MienError("That will not do.")
        case "fault":
            raise KeyError("private")
        case "cancelled":
            lease.job.cancel()
        case "stalled" if lease.job.attempt == 1:
            Job.objects.update(leased_until=timezone.now())
            work_off("add_owner")
    with lease.finishing():
        Owner.objects.create()


def outcome():
    work_off("add_owner")
    job = Job.objects.get()
    return job.state, Owner.objects.count()


def test_a_job_that_is_woken_twice_runs_once():
    add_owner.start()
    assert outcome() == outcome() == ("done", 1)


def test_a_job_is_left_to_the_runner_that_holds_its_lease():
    add_owner.start()
    Job.objects.claim()
    assert outcome() == ("running", 0)


def test_a_runner_that_stalled_and_was_replaced_adds_no_second_result():
    add_owner.start(mishap="stalled")
    assert outcome() == ("done", 1)


def test_a_job_that_is_cancelled_while_it_runs_leaves_no_result():
    add_owner.start(mishap="cancelled")
    assert outcome() == ("cancelled", 0)


@pytest.mark.parametrize(("mishap", "problem"), [("refusal", "That will not do."), ("fault", "Mien ran into a fault.")])
def test_a_refusal_is_shown_as_it_is_and_a_fault_is_not(mishap, problem):
    add_owner.start(mishap=mishap)
    assert outcome() == ("failed", 0)
    assert Job.objects.get().problem.startswith(problem)


def test_a_job_that_keeps_killing_its_runner_is_given_up():
    add_owner.start()
    Job.objects.update(state="running", attempt=MOST_ATTEMPTS, leased_until=timezone.now())
    assert outcome() == ("failed", 0)
