"""Celery's way into `orders.jobs`."""

from celery import shared_task

from orders.jobs import dispatch, work


@shared_task
def run_jobs(ids: list[int]) -> None:
    work.run_jobs(ids)


@shared_task
def sweep() -> None:
    dispatch.sweep()
