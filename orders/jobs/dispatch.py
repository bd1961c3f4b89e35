"""Getting jobs done: by workers where there is a broker, and otherwise by this process."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing

from django.conf import settings
from django.db import connection
from django.utils.module_loading import import_string

from orders.jobs.queue import due_jobs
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


def _message_size() -> int:
    return min(_MOST_PER_MESSAGE, int(settings.COTERM_MODEL_CONCURRENCY) * _ROUNDS_PER_MESSAGE)


def orders_per_batch() -> int:
    """How many to queue at once: one message's worth for this process, and as many as may be for workers."""
    return _MOST_PER_MESSAGE if settings.REDIS_URL else _message_size()


def _messages(ids: Sequence[int]) -> Iterator[list[int]]:
    size = _message_size()
    return (list(ids[at : at + size]) for at in range(0, len(ids), size))


def _send(ids: Sequence[int]) -> None:
    app = import_string(settings.COTERM_CELERY_APP)  # only now, since most commands never need Celery
    for message in _messages(ids):
        app.send_task("orders.tasks.run_jobs", [message])


def run_here(ids: Sequence[int]) -> None:
    for message in _messages(ids):
        run_jobs(message)


def _hand_to_workers(ids: Sequence[int]) -> bool:
    """False if there is no broker, or it is down. Call it after the commit."""
    if not settings.REDIS_URL:
        return False
    from kombu.exceptions import OperationalError

    try:
        _send(ids)
    except OperationalError as error:
        logger.warning("The broker cannot be reached, so this process will do the work itself: %s", error)
        return False
    return True


def deliver(ids: Sequence[int]) -> None:
    if not _hand_to_workers(ids):
        run_here(ids)


def start(ids: Sequence[int]) -> None:
    """Does not wait. Without workers, a thread does these jobs and any that an earlier process left."""
    if not _hand_to_workers(ids):
        threading.Thread(target=_run_due_in_background, name=BACKGROUND, daemon=True).start()


def keep_sweeping() -> None:
    """Stands in for the scheduler in a server that has no broker."""

    def sweep_for_ever() -> None:
        while True:
            _run_due_in_background()
            time.sleep(settings.COTERM_SWEEP_SECONDS)

    if not settings.REDIS_URL:
        threading.Thread(target=sweep_for_ever, daemon=True).start()


def _run_due_in_background() -> None:
    try:
        with _one_background_run:
            if ids := due_ids():
                run_here(ids)
    except Exception:
        logger.exception("A job failed. It stays queued.")
    finally:
        connection.close()


def finishing(ids: Sequence[int], turn: threading.Lock) -> Future[None]:
    """`_finish` on a thread. Those that share a `turn` call one after another, so the concurrency setting holds."""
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
    patience = settings.COTERM_WORKER_WAIT_SECONDS if _hand_to_workers(ids) else 0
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
                logger.warning("No progress from the workers in %d seconds, so this process joins in.", patience)
            run_here(due)
        else:
            time.sleep(_POLL)


def due_ids() -> list[int]:
    return list(due_jobs().values_list("id", flat=True)[:_MOST_PER_SWEEP])


def sweep() -> int:
    """Makes up for lost messages and dead workers. Gives the number of jobs that were due."""
    if ids := due_ids():
        deliver(ids)
    return len(ids)
