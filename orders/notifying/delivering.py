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
        # The least tried leads, so that a notice which the channel will never take holds up no other.
        while notice := _due(channel).order_by("attempts", "id").first():
            if not _claim(notice):
                continue
            _catch_up(notice, send)
            if isinstance(error := _attempt(notice, send), ChannelDown):
                _due(channel).update(due_at=notice.due_at, problem=str(error))


def _catch_up(notice: WaitingNotice, send: Send) -> None:
    """Its reader's earlier notices go first, due or not: else "the sync failed" could follow "it works again"."""
    earlier = WaitingNotice.objects.filter(channel=notice.channel, recipient=notice.recipient, id__lt=notice.id)
    for each in list(earlier.exclude(problem="").order_by("id")):
        if _attempt(each, send):
            break


def _claim(notice: WaitingNotice) -> bool:
    """A claimed notice has no problem, so nothing that retries early takes it from its sender."""
    unchanged = WaitingNotice.objects.filter(id=notice.id, due_at=notice.due_at)
    if is_ours := bool(unchanged.update(due_at=(until := timezone.now() + CLAIM), problem="")):
        notice.due_at = until
    return is_ours


def _attempt(notice: WaitingNotice, send: Send) -> ChannelDown | NoticeRefused | None:
    """Claims it afresh, since catching up can outlast a claim."""
    if not _claim(notice):
        return None
    claimed = WaitingNotice.objects.filter(id=notice.id)
    try:
        send(notice)
    except (ChannelDown, NoticeRefused) as error:
        logger.warning("A notice waits for %s. %s", notice.channel, error)
        notice.due_at = timezone.now() + min(FIRST_RETRY * 2 ** min(notice.attempts, 10), SLOWEST_RETRY)
        claimed.update(due_at=notice.due_at, attempts=notice.attempts + 1, problem=str(error))
        return error
    claimed.delete()
    return None
