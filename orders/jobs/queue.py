"""Adding, claiming and ending jobs. The trail's lock puts these in one order with the checks that they make."""

from collections.abc import Sequence
from datetime import datetime

from django.db.models import F, QuerySet
from django.utils import timezone

from orders.models import Job
from orders.support.leases import lease_end
from rulebook.trail.chain import writing


def enqueue(jobs: Sequence[Job]) -> list[int]:
    """Call it in the transaction that causes the work. A job that is already queued becomes due at once.

    A running read is left to finish. A running recheck may have passed the change by, so it is done again.
    """
    if not jobs:
        return []
    with writing():
        same = Job.objects.filter(key__in=[job.key for job in jobs])
        running = same.filter(kind=Job.Kind.READ).exclude(holder="").values_list("key", flat=True)
        left_alone = set(running)
        Job.objects.bulk_create(
            [job for job in jobs if job.key not in left_alone],
            update_conflicts=True,
            unique_fields=["key"],
            update_fields=["actor", "due_at", "holder", "attempts", "problem"],
        )
        return list(same.order_by("id").values_list("id", flat=True))


def due_jobs() -> QuerySet[Job]:
    """Not yet started, or abandoned by a holder that stopped renewing its lease."""
    return Job.objects.filter(due_at__lte=timezone.now()).order_by("id")


def claim(ids: Sequence[int], holder: str) -> list[Job]:
    """A second delivery of the same ids finds nothing due."""
    with writing():
        due_jobs().filter(id__in=ids).update(holder=holder, due_at=lease_end(), attempts=F("attempts") + 1)
        return list(Job.objects.filter(id__in=ids, holder=holder).order_by("id"))


def held(jobs: Sequence[Job]) -> QuerySet[Job]:
    """Those of one claim's jobs that nobody has taken over since."""
    return Job.objects.filter(id__in=[job.id for job in jobs], holder=jobs[0].holder) if jobs else Job.objects.none()


def renew(jobs: Sequence[Job]) -> None:
    with writing():
        held(jobs).update(due_at=lease_end())


def release(jobs: Sequence[Job], *, due_at: datetime | None, problem: str) -> None:
    with writing():
        held(jobs).update(holder="", due_at=due_at, problem=problem)


def finish(jobs: Sequence[Job]) -> None:
    if held(jobs).exists():  # a handler may have finished them in the transaction of its result
        with writing():
            held(jobs).delete()


def make_due(jobs: QuerySet[Job]) -> int:
    """Gives those that are postponed or given up a fresh start, and says how many they were."""
    waiting = jobs.filter(holder="").exclude(due_at__lte=timezone.now())
    if not waiting.exists():
        return 0
    with writing():
        return waiting.update(due_at=timezone.now(), attempts=0)
