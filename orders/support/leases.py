"""Short leases that a living holder keeps renewing, so that a dead one's work is soon free again."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.conf import settings
from django.db import Error, connection
from django.utils import timezone

logger = logging.getLogger(__name__)


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.COTERM_LEASE_SECONDS)


@contextmanager
def renewing(renew: Callable[[], object]) -> Iterator[None]:
    """Calls `renew` from another thread, three times in each lease, until the block ends."""
    ended = threading.Event()

    def keep_renewing() -> None:
        while not ended.wait(settings.COTERM_LEASE_SECONDS / 3):
            try:
                renew()
            except Error as error:
                logger.warning("A lease could not be renewed: %s", error)
            finally:
                connection.close()

    thread = threading.Thread(target=keep_renewing, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
