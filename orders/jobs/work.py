"""Doing claimed jobs. Whatever happens here, a job's row goes only with its result."""

from collections import defaultdict
from collections.abc import Sequence
from uuid import uuid4

from django.utils import timezone

from orders.checking.rechecking import open_orders, recheck_orders
from orders.jobs import model_readings, queue
from orders.models import Check, Job
from orders.reading.base import ReaderUnavailable
from orders.support.leases import renewing
from rulebook.trail.chain import writing

ATTEMPTS_IN_COMPANY = 3  # after these a job runs alone, so that one bad order cannot sink the rest
MOST_ATTEMPTS = 5  # of a read, which may cost money each time; a recheck is never given up


def run_jobs(ids: Sequence[int]) -> None:
    claimed = queue.claim(ids, uuid4().hex)
    groups: dict[tuple[str, str, str, int], list[Job]] = defaultdict(list)
    for job in claimed:
        groups[job.kind, job.reader, job.actor, job.id if job.attempts > ATTEMPTS_IN_COMPANY else 0].append(job)
    failures = []
    with renewing(lambda: queue.renew(claimed)):
        for jobs in groups.values():
            try:
                _run(jobs)
            except KeyboardInterrupt:
                queue.release(claimed, due_at=timezone.now(), problem="")
                raise
            except Exception as error:
                problem = str(error) if isinstance(error, ReaderUnavailable) else f"{type(error).__name__}; see the log"
                queue.release(jobs, due_at=timezone.now(), problem=problem)
                failures.append(error)
    if failures:
        raise failures[0]


def _run(jobs: list[Job]) -> None:
    first = jobs[0]
    if first.kind == Job.Kind.READ and first.attempts > MOST_ATTEMPTS:
        with writing():
            model_readings.give_up(first)
            queue.release(jobs, due_at=None, problem=first.problem or "Its worker stopped every time.")
    elif first.kind == Job.Kind.READ:
        model_readings.read(jobs)
    else:
        touched = open_orders().filter(agreement__in=[job.agreement for job in jobs])
        for _ in recheck_orders(touched, actor=first.actor, cause=Check.Cause.RECORD_CHANGE):
            pass
        with writing():
            queue.held(jobs).delete()
