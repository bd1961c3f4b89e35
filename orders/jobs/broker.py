"""Telling the workers which jobs are due. A message only points at rows, so losing one loses nothing."""

import logging
import time
from collections.abc import Iterable

from django.conf import settings
from django.utils.module_loading import import_string

logger = logging.getLogger(__name__)
# By address: until when a broker that failed is left alone, so that a long import waits for it once.
_down_until: dict[str, float] = {}


def send(messages: Iterable[list[int]]) -> bool:
    """False if there is no broker, or it is down or silent. Call it after the commit."""
    if not settings.REDIS_URL or time.monotonic() < _down_until.get(settings.REDIS_URL, 0):
        return False
    from kombu.exceptions import OperationalError  # only now, since most commands never need Celery

    app = import_string(settings.COTERM_CELERY_APP)
    try:
        # A pooled connection would try again, and so wait out a silent broker twice.
        with app.connection_for_write(transport_options={"max_retries": 0}) as connection:
            for ids in messages:
                app.send_task("orders.tasks.run_jobs", [ids], connection=connection)
    except OperationalError as error:
        logger.warning("The broker cannot be reached, so this process will do the work itself: %s", error)
        _down_until[settings.REDIS_URL] = time.monotonic() + settings.COTERM_SWEEP_SECONDS
        return False
    return True
