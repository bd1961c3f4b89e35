"""Sending the waiting notices: a thread for each channel, so that a dead one holds up no other."""

import logging
import threading
from contextlib import closing
from datetime import timedelta

from django.db import connection
from django.db.models import Count, Max, QuerySet
from django.utils import timezone

from orders.models import WaitingNotice
from orders.notifying.channels import ChannelDown, NoticeRefused, Send, channels

logger = logging.getLogger(__name__)
CLAIM = timedelta(minutes=5)  # after which a notice whose sender died is due again
FIRST_RETRY, SLOWEST_RETRY = timedelta(seconds=30), timedelta(hours=1)


def start_delivering() -> list[threading.Thread]:
    threads = [
        threading.Thread(target=_deliver, args=(name, send), daemon=True)
        for name, send in channels().items()
        if _due(name).exists()
    ]
    for thread in threads:
        thread.start()
    return threads


def delivery_problems() -> list[str]:
    """A sentence for each channel on which notices are stuck."""
    stuck = WaitingNotice.objects.exclude(problem="", channel__in=list(channels())).order_by("channel")
    return [
        f"Waiting for {channel}: {count:,}. {problem if channel in channels() else 'It is no longer configured.'}"
        for channel, count, problem in stuck.values_list("channel").annotate(Count("id"), Max("problem"))
    ]


def _due(channel: str) -> QuerySet[WaitingNotice]:
    return WaitingNotice.objects.filter(channel=channel, due_at__lte=timezone.now())


def _deliver(channel: str, send: Send) -> None:
    with closing(connection):
        while notice := _due(channel).order_by("attempts", "id").first():
            claimed = WaitingNotice.objects.filter(id=notice.id)
            if not claimed.filter(due_at=notice.due_at).update(due_at=timezone.now() + CLAIM):
                continue
            try:
                send(notice)
            except (ChannelDown, NoticeRefused) as error:
                logger.warning("A notice waits for %s. %s", channel, error)
                retry_at = timezone.now() + min(FIRST_RETRY * 2 ** min(notice.attempts, 10), SLOWEST_RETRY)
                claimed.update(due_at=retry_at, attempts=notice.attempts + 1, problem=str(error))
                if isinstance(error, ChannelDown):
                    _due(channel).update(due_at=retry_at, problem=str(error))
            else:
                claimed.delete()
