"""Following the trail. A notice is queued in the transaction that moves its cursor, and so only once."""

import logging
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Max, Min, QuerySet
from django.utils import timezone

from orders.models import NoticeCursor, WaitingNotice
from orders.notifying.channels import EMAIL, channels
from orders.notifying.message import Message
from orders.notifying.topics import TOPICS, Topic
from orders.support.plain_text import one_line
from rulebook.models import Event

logger = logging.getLogger(__name__)
FIRST_LOOK_BACK = timedelta(hours=1)
QUIET, LONGEST_WAIT = timedelta(minutes=1), timedelta(hours=1)


def queue_notices(*, at_once: bool = False) -> None:
    """With `at_once`, an import that may still be running is not waited for."""
    if not channels():
        return
    head = Event.objects.aggregate(seq=Max("seq"))["seq"] or 0
    wanted = {*settings.COTERM_NOTICES, *(["returned"] if settings.COTERM_SELLER_DOMAINS else [])}
    for name, topic in TOPICS.items():
        try:
            _follow(_cursor(name), topic, head, is_wanted=name in wanted, at_once=at_once)
        except Exception:  # one topic's fault must not silence the others
            logger.exception("The notices about %s could not be written. They will be tried again.", name)


def _cursor(name: str) -> NoticeCursor:
    """A new one passes over the desk's history."""
    if cursor := NoticeCursor.objects.filter(topic=name).first():
        return cursor
    now = timezone.now()
    older = Event.objects.filter(at__lt=now - FIRST_LOOK_BACK).order_by("-seq").values_list("seq", flat=True).first()
    start = {"seq": older or 0, "moved_at": now - FIRST_LOOK_BACK}
    return NoticeCursor.objects.get_or_create(topic=name, defaults=start)[0]


def _follow(cursor: NoticeCursor, topic: Topic, head: int, *, is_wanted: bool, at_once: bool) -> None:
    events = Event.objects.filter(action__in=topic.actions, seq__gt=cursor.seq, seq__lte=head)
    if not (_is_digest_due(cursor) if topic.is_daily else events.exists()):
        return
    if topic.waits_for_quiet and not at_once and _is_still_arriving(events):
        return
    notices = [notice for message in topic.compose(events) for notice in addressed(message)] if is_wanted else []
    with transaction.atomic():
        unmoved = NoticeCursor.objects.filter(topic=cursor.topic, seq=cursor.seq, moved_at=cursor.moved_at)
        if unmoved.update(seq=max(head, cursor.seq), moved_at=timezone.now()):  # or another process got there first
            WaitingNotice.objects.bulk_create(notices)


def _is_digest_due(cursor: NoticeCursor) -> bool:
    now = timezone.localtime()
    return cursor.moved_at < now.replace(hour=settings.COTERM_DIGEST_HOUR, minute=0, second=0, microsecond=0) <= now


def _is_still_arriving(events: QuerySet[Event]) -> bool:
    span, now = events.aggregate(first=Min("at"), last=Max("at")), timezone.now()
    return bool(now - span["last"] < QUIET and now - span["first"] < LONGEST_WAIT)


def addressed(message: Message) -> list[WaitingNotice]:
    places = []
    for channel in channels():
        if channel == EMAIL:
            places += [(channel, address) for address in dict.fromkeys(message.emails) if address]
        elif message.to_chat:
            places.append((channel, ""))
    content = {
        "subject": one_line(message.subject),
        "body": "\n".join(map(one_line, message.lines)),
        "link": message.path and settings.COTERM_SITE_URL + message.path,
        "return_seq": message.return_seq,
    }
    return [WaitingNotice(channel=channel, recipient=recipient, **content) for channel, recipient in places]
