"""What every kind of job shares: one handler, back-off and a limit."""

from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from orders.jobs import dispatch, queue, work
from orders.jobs.handlers import HANDLERS, Handler
from orders.models import Job

pytestmark = pytest.mark.django_db


def enqueue(kind, *keys):
    return queue.enqueue([Job(key=key, kind=kind, actor="ida") for key in keys])


def fail_once_more():
    Job.objects.update(due_at=timezone.now())
    with pytest.raises(ZeroDivisionError):
        dispatch.sweep()


def test_every_kind_has_a_handler():
    assert set(HANDLERS) == set(Job.Kind)


def test_an_unknown_kind_fails_loudly_and_is_kept_while_the_rest_are_done():
    enqueue("from-a-later-release", "unknown")
    enqueue(Job.Kind.RECHECK, "known")
    with pytest.raises(CommandError, match='kind "from-a-later-release", which this release cannot run'):
        call_command("run_jobs")
    job = Job.objects.get()
    assert (job.key, "cannot run" in job.problem) == ("unknown", True)


def test_a_failing_job_backs_off_is_given_up_and_can_be_retried(monkeypatch):
    given_up, minutes = [], []
    monkeypatch.setitem(HANDLERS, "test", Handler(lambda jobs: 1 / 0, give_up=given_up.append))
    enqueue("test", "a")
    for _ in range(work.MOST_ATTEMPTS - 1):
        fail_once_more()
        minutes.append(round((Job.objects.get().due_at - timezone.now()) / timedelta(minutes=1)))
    assert (minutes, given_up, dispatch.sweep()) == ([0, 1, 5, 30], [], 0)
    fail_once_more()
    job = Job.objects.get()
    assert (job.state, job.problem, given_up) == ("given up", "ZeroDivisionError; see the log", [job])

    monkeypatch.setitem(HANDLERS, "test", Handler(lambda jobs: None))
    call_command("run_jobs")
    assert Job.objects.exists()
    call_command("run_jobs", "--retry")
    assert not Job.objects.exists()


def test_one_bad_job_does_not_sink_its_group(monkeypatch):
    monkeypatch.setitem(HANDLERS, "test", Handler(lambda jobs: [1 / (job.key != "bad") for job in jobs]))
    enqueue("test", "good", "bad", "also good")
    for _ in range(work.ATTEMPTS_IN_COMPANY + 1):
        fail_once_more()
    assert Job.objects.get().key == "bad"


def test_a_job_that_kills_its_worker_is_given_up():
    ids = enqueue(Job.Kind.RECHECK, "a")
    for attempt in range(work.MOST_ATTEMPTS):
        queue.claim(ids, f"worker {attempt}")
        Job.objects.update(due_at=timezone.now())
    dispatch.sweep()
    job = Job.objects.get()
    assert (job.state, job.problem) == ("given up", "Its worker stopped every time.")
