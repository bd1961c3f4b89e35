"""Who calls `work.run_jobs`: the workers where a broker answers, and otherwise this process.

Queue jobs with `queue.enqueue`, and after the commit call `deliver`, or `start` where nobody should wait.
`sweep` delivers whatever is due, so a job that nobody delivered is still done.
"""

import logging
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import closing

from django.conf import settings
from django.db import connection

from orders.jobs import broker
from orders.jobs.handlers import HANDLERS
from orders.jobs.queue import due_jobs
from orders.jobs.signals import sweeping
from orders.jobs.work import run_jobs
from orders.models import Job
from orders.reading.model.buying import TURN

logger = logging.getLogger(__name__)
_ROUNDS_PER_MESSAGE = 8  # enough to keep every call slot busy, and few enough to share a batch among workers
_MOST_PER_MESSAGE = 250
_MOST_PER_SWEEP = 10_000
_POLL = 0.1
BACKGROUND = "coterm-jobs"
_one_background_run = threading.Lock()


def deliver(ids: Sequence[int]) -> None:
    if not broker.send(_messages(ids)):
        run_here(ids)


def start(ids: Sequence[int]) -> None:
    """Does not wait. Without workers, a thread does these jobs and any that an earlier process left."""
    if not broker.send(_messages(ids)):
        threading.Thread(target=_run_due_in_background, name=BACKGROUND, daemon=True).start()


def sweep() -> int:
    """Makes up for lost messages and dead workers. Gives the number of jobs that were due."""
    if ids := due_ids():
        deliver(ids)
    return len(ids)


def keep_sweeping() -> None:
    """Stands in for the scheduler in a server that has no broker."""

    def sweep_for_ever() -> None:
        while True:
            _run_due_in_background()
            time.sleep(settings.COTERM_SWEEP_SECONDS)

    if not settings.REDIS_URL:
        threading.Thread(target=sweep_for_ever, daemon=True).start()


def due_ids() -> list[int]:
    """Begins every sweep. Gives the jobs that are due, with any postponed ones that need wait no longer."""
    sweeping.send_robust(None)
    for handler in HANDLERS.values():
        handler.resume()
    return list(due_jobs().values_list("id", flat=True)[:_MOST_PER_SWEEP])


def run_here(ids: Sequence[int]) -> None:
    for message in _messages(ids):
        run_jobs(message)


def orders_per_batch() -> int:
    """How many to queue at once: as many as may be for workers, and few here, where no call goes before the first."""
    return _MOST_PER_MESSAGE if settings.REDIS_URL else _message_size() // 2


def _message_size() -> int:
    return min(_MOST_PER_MESSAGE, int(settings.COTERM_MODEL_CONCURRENCY) * _ROUNDS_PER_MESSAGE)


def _messages(ids: Sequence[int]) -> list[list[int]]:
    size = _message_size()
    return [list(ids[at : at + size]) for at in range(0, len(ids), size)]


def _run_due_in_background() -> None:
    try:
        with _one_background_run, closing(connection):
            run_here(due_ids())
    except Exception:
        logger.exception("A job failed. It stays queued.")


def finishing(ids: Sequence[int], turn: threading.Lock) -> Future[None]:
    """`_finish` on a thread. Those that share a `turn` queue their calls one after another."""
    finished: Future[None] = Future()

    def on_a_thread() -> None:
        TURN.set(turn)
        try:
            with closing(connection):
                _finish(ids)
        except BaseException as error:
            finished.set_exception(error)
        else:
            finished.set_result(None)

    if connection.in_atomic_block:  # no other connection could see the jobs
        _finish(ids)
        finished.set_result(None)
    else:
        threading.Thread(target=on_a_thread, daemon=True).start()
    return finished


def _finish(ids: Sequence[int]) -> None:
    """Returns once each job is done, postponed or given up. If the workers stall, this process joins in."""
    patience = settings.COTERM_WORKER_WAIT_SECONDS if broker.send(_messages(ids)) else 0
    last_progress, seen = time.monotonic(), None
    while True:
        states = {job.id: job.state for job in Job.objects.filter(id__in=ids).order_by("id").only("due_at", "holder")}
        due = [id for id, state in states.items() if state == Job.State.DUE]
        if not due and Job.State.RUNNING not in states.values():
            return
        if states != seen:
            last_progress, seen = time.monotonic(), states
        if due and time.monotonic() - last_progress >= patience:
            if patience:
                logger.warning("No progress from the workers in %d s, so this process joins in.", patience)
            run_here(due)
        else:
            time.sleep(_POLL)
