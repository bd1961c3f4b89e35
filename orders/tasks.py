"""Celery's way into `orders.jobs`, the sync and notices."""

from celery import shared_task

from orders.connectors.salesforce import syncing
from orders.jobs import dispatch, work
from orders.notifying.delivering import start_delivering
from orders.notifying.following import queue_notices


@shared_task
def run_jobs(ids: list[int]) -> None:
    work.run_jobs(ids)


@shared_task
def sweep() -> None:
    dispatch.sweep()


@shared_task
def send_notices() -> None:
    """Does not wait for the channels, so that a dead one holds no worker."""
    queue_notices()
    start_delivering()


@shared_task
def sync_if_due() -> None:
    syncing.sync_if_due()
