"""What all workers share about calls: the replies already bought, the requests now out, and today's count."""

from collections.abc import Collection, Sequence
from datetime import datetime, time, timedelta
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import F, Max
from django.utils import timezone

from orders.leases import lease_end
from orders.models import CallClaim, DailyCalls, ModelCall
from rulebook.records import KEYS_PER_QUERY


class Grant(NamedTuple):
    """A digest that is in none of these is being sent by another worker."""

    granted: list[str]
    recorded: dict[str, ModelCall]
    over_cap: list[str]


def recorded_replies(digests: Collection[str]) -> dict[str, ModelCall]:
    """The first reply bought for each request, so that a later repeat cannot change a reading."""
    wanted, found = list(digests), {}
    for at in range(0, len(wanted), KEYS_PER_QUERY):
        calls = ModelCall.objects.filter(digest__in=wanted[at : at + KEYS_PER_QUERY], outcome__in=ModelCall.BOUGHT)
        found.update({call.digest: call for call in calls.order_by("-id") if call.is_intact})
    return found


def claim(digests: Sequence[str], holder: str, *, reuse: bool) -> Grant:
    """Counts a call before it is sent, so that the cap holds even if the sender dies."""
    day = timezone.localdate()
    with transaction.atomic():
        today, _ = DailyCalls.objects.select_for_update().get_or_create(day=day)
        recorded, free = {}, list(digests)
        if reuse:
            CallClaim.objects.filter(expires_at__lt=timezone.now()).delete()
            # Claims first: one that has gone by now left its reply behind.
            taken = set(CallClaim.objects.filter(digest__in=digests).values_list("digest", flat=True))
            recorded = recorded_replies(digests)
            free = [digest for digest in digests if digest not in taken and digest not in recorded]
        room = max(0, settings.COTERM_MAX_CALLS_PER_DAY - today.calls)
        if granted := free[:room]:
            DailyCalls.objects.filter(day=day).update(calls=F("calls") + len(granted))
            claims = [CallClaim(digest=digest, holder=holder, expires_at=lease_end()) for digest in granted]
            CallClaim.objects.bulk_create(claims, ignore_conflicts=True)
    return Grant(granted, recorded, free[room:])


def record(calls: Sequence[ModelCall], holder: str) -> None:
    for call in calls:
        call.seal = call.expected_seal()
    with transaction.atomic():
        ModelCall.objects.bulk_create(calls)
        CallClaim.objects.filter(holder=holder, digest__in=[call.digest for call in calls]).delete()


def calls_today() -> int:
    return DailyCalls.objects.filter(day=timezone.localdate()).values_list("calls", flat=True).first() or 0


def next_opening() -> datetime:
    """When a call that had to wait, for the cap or for the provider, is worth trying again."""
    now = timezone.now()
    if calls_today() >= settings.COTERM_MAX_CALLS_PER_DAY:
        return timezone.make_aware(datetime.combine(timezone.localdate() + timedelta(days=1), time()))
    asked = ModelCall.objects.filter(at__gt=now - timedelta(days=1)).aggregate(latest=Max("retry_at"))["latest"]
    return max(asked or now, lease_end())
