"""Sending the waiting notices: a thread for each channel, so that a dead one holds up no other."""

import logging
import threading
from contextlib import closing
from datetime import timedelta
from functools import partial

from django.conf import settings
from django.db import connection
from django.db.models import Count, Max, QuerySet
from django.utils import timezone

from orders.models import WaitingNotice
from orders.notifying.channels import ChannelDown, NoticeRefused, RefusedForGood, Send, channels, chat_name
from orders.notifying.refused_notes import give_up_note

logger = logging.getLogger(__name__)
CLAIM = timedelta(minutes=5)  # after which a notice whose sender died is due again
FIRST_RETRY, SLOWEST_RETRY = timedelta(seconds=30), timedelta(hours=1)


def start_delivering(on_sent: Send = lambda notice: None) -> list[threading.Thread]:
    def send_and_tell(send: Send, notice: WaitingNotice) -> None:
        send(notice)
        on_sent(notice)

    threads = [
        threading.Thread(target=_deliver, args=(name, partial(send_and_tell, send)), daemon=True)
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
        f"Waiting for {channel}: {count:,}. {_advice(channel, problem)}"
        for channel, count, problem in stuck.values_list("channel").annotate(Count("id"), Max("problem"))
    ]


def _advice(channel: str, problem: str) -> str:
    if channel not in channels():
        return f'It is no longer configured. Put its URL back, or run: coterm send_notices --discard "{channel}"'
    chats = [chat_name(url) for url in settings.COTERM_SECRET_CHAT_URLS]
    return f"{problem} Check URL {chats.index(channel) + 1} of COTERM_CHAT_URLS." if channel in chats else problem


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
        if isinstance(error, RefusedForGood) and notice.return_seq:
            give_up_note(notice, str(error))
            return None
        logger.warning("A notice waits for %s. %s", notice.channel, error)
        notice.due_at = timezone.now() + min(FIRST_RETRY * 2 ** min(notice.attempts, 10), SLOWEST_RETRY)
        claimed.update(due_at=notice.due_at, attempts=notice.attempts + 1, problem=str(error))
        return error
    claimed.delete()
    return None
