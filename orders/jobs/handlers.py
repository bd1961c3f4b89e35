"""What each kind of job does. To add a kind, name it in `Job.Kind` and give it a row in HANDLERS."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from orders.checking.rechecking import follow_records
from orders.jobs import model_readings
from orders.models import Check, Job, OrderState


@dataclass(frozen=True, slots=True)
class Handler:
    # Is given claimed jobs of one kind, reader and actor, and may be given them again after a crash.
    # On return the jobs are deleted, except those that it postponed with `queue.release`. To fail, it raises.
    run: Callable[[Sequence[Job]], None]
    # Called in the transaction that gives a job up.
    give_up: Callable[[Job], None] = lambda job: None
    # Called before each sweep, to make due the postponed jobs that need wait no longer.
    resume: Callable[[], None] = lambda: None


def _recheck(jobs: Sequence[Job]) -> None:
    touched = OrderState.objects.filter(agreement__in=[job.agreement for job in jobs])
    for _ in follow_records(touched, actor=jobs[0].actor, cause=Check.Cause.RECORD_CHANGE):
        pass


HANDLERS: dict[str, Handler] = {
    Job.Kind.READ: Handler(model_readings.read, model_readings.give_up, model_readings.resume_under_the_cap),
    Job.Kind.RECHECK: Handler(_recheck),
}
