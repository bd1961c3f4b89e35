"""The one place where a job runs, whether a worker, a thread or a command asks."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from uuid import uuid4

from django.utils import timezone

from orders.jobs import queue
from orders.jobs.handlers import HANDLERS
from orders.models import Job
from orders.support.leases import renewing
from rulebook.errors import CotermError
from rulebook.trail.chain import writing

# The pause after each failure in turn. The failure after the last of these gives the job up.
BACK_OFF = (timedelta(0), timedelta(minutes=1), timedelta(minutes=5), timedelta(minutes=30))
MOST_ATTEMPTS = len(BACK_OFF) + 1
ATTEMPTS_IN_COMPANY = 3  # after these a job runs alone, so that one bad order cannot sink the rest


class UnknownJobKind(CotermError):
    """The job is kept, since a newer release may know its kind."""


def run_jobs(ids: Sequence[int]) -> None:
    """Claims those that are due, and gives each to the handler of its kind.

    A job that succeeds is deleted. One that fails is tried again after BACK_OFF, and given up after MOST_ATTEMPTS.
    The first failure is raised once every job has had its turn.
    """
    claimed = queue.claim(ids, uuid4().hex)
    failures = []
    with renewing(lambda: queue.renew(claimed)):
        for jobs in _in_groups(claimed):
            try:
                _run(jobs)
            except KeyboardInterrupt:
                queue.release(claimed, due_at=timezone.now(), problem="")
                raise
            except Exception as error:
                _fail(jobs, str(error) if isinstance(error, CotermError) else f"{type(error).__name__}; see the log")
                failures.append(error)
    if failures:
        raise failures[0]


def _in_groups(claimed: Sequence[Job]) -> list[list[Job]]:
    groups: dict[tuple[object, ...], list[Job]] = defaultdict(list)
    for job in claimed:
        alone = job.id if job.attempts > ATTEMPTS_IN_COMPANY else None
        groups[job.kind, job.reader, job.actor, job.attempts, alone].append(job)
    return list(groups.values())


def _run(jobs: list[Job]) -> None:
    first = jobs[0]
    if first.attempts > MOST_ATTEMPTS:  # its last holder died without recording a failure
        _fail(jobs, first.problem or "Its worker stopped every time.")
        return
    if first.kind not in HANDLERS:
        raise UnknownJobKind(f'Job {first.id} is of the kind "{first.kind}", which this release cannot run.')
    HANDLERS[first.kind].run(jobs)
    queue.finish(jobs)


def _fail(jobs: list[Job], problem: str) -> None:
    first = jobs[0]
    if first.attempts < MOST_ATTEMPTS:
        queue.release(jobs, due_at=timezone.now() + BACK_OFF[first.attempts - 1], problem=problem)
        return
    with writing():
        if handler := HANDLERS.get(first.kind):
            handler.give_up(first)
        queue.release(jobs, due_at=None, problem=problem)
