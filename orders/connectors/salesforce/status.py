"""What the desk's pages say about the sync."""

from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.utils import timezone

from orders.connectors.salesforce.feeds import QUOTES
from orders.models import SyncedGroup, SyncState

SALESFORCE = "salesforce"
PROBLEMS_SHOWN = 10
_MISSED_TURNS = 3


class SyncStatus(NamedTuple):
    state: SyncState
    is_overdue: bool
    rejected: list[SyncedGroup]
    rejected_count: int


class QuoteLink(NamedTuple):
    url: str
    is_gone: bool


def sync_status() -> SyncStatus | None:
    if not settings.COTERM_SALESFORCE_URL:
        return None
    state = SyncState.objects.filter(source=SALESFORCE).first() or SyncState()
    allowed = timedelta(minutes=_MISSED_TURNS * settings.COTERM_SYNC_MINUTES)
    is_overdue = bool(allowed and state.started_at and timezone.now() - state.started_at > allowed)
    rejected = SyncedGroup.objects.exclude(problem="")
    return SyncStatus(state, is_overdue, list(rejected.order_by("feed", "name")[:PROBLEMS_SHOWN]), rejected.count())


def quote_link(number: str) -> QuoteLink | None:
    if group := SyncedGroup.objects.filter(feed=QUOTES.name, name=number).order_by("-rows").first():
        org = SyncState.objects.filter(source=SALESFORCE).values_list("org", flat=True).first()
        return QuoteLink(f"{org}/{group.key}", not group.rows)
    return None
