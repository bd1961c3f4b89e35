"""The sync and notices in a server that has no broker, and so no Celery beat."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import closing

from django.conf import settings
from django.db import connection
from django.utils.module_loading import import_string

logger = logging.getLogger(__name__)


def keep_the_schedule() -> None:
    """A thread for each task, so that a long sync delays no notice."""
    if not settings.REDIS_URL:
        for name in settings.COTERM_SCHEDULED_TASKS:
            threading.Thread(target=_repeat, args=(name, import_string(name).run), daemon=True).start()


def _repeat(name: str, task: Callable[[], None]) -> None:
    while True:
        try:
            with closing(connection):
                task()
        except Exception:
            logger.exception("%s failed. It will run again.", name)
        time.sleep(settings.COTERM_SWEEP_SECONDS)
