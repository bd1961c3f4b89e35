"""What all workers share about calls: the replies already bought, the requests now out, and today's count."""

from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime, time, timedelta
from functools import wraps
from time import sleep
from typing import NamedTuple, ParamSpec, TypeVar

from django.conf import settings
from django.db import OperationalError, connection, transaction
from django.db.models import F, Max
from django.utils import timezone

from orders.models import CallClaim, DailyCalls, ModelCall
from orders.models.calls import SharedCall
from orders.support.leases import lease_end
from rulebook.records import KEYS_PER_QUERY

_RECONNECT_SECONDS = 0.5
P = ParamSpec("P")
T = TypeVar("T")
Usable = Callable[[ModelCall], bool]


class Grant(NamedTuple):
    """A digest that is in none of these is being sent by another worker."""

    granted: list[str]
    recorded: dict[str, ModelCall]
    over_cap: list[str]


def recorded_replies(digests: Collection[str], usable: Usable = lambda call: True) -> dict[str, ModelCall]:
    """The latest usable reply to each request, so that checks use the replies that a fresh evaluation measured.

    `usable` is asked too because 0.1.0 recorded every complete reply as answered.
    """
    wanted, found = list(digests), {}
    for at in range(0, len(wanted), KEYS_PER_QUERY):
        calls = ModelCall.objects.filter(
            digest__in=wanted[at : at + KEYS_PER_QUERY], outcome=ModelCall.Outcome.ANSWERED
        )
        found.update({call.digest: call for call in calls.order_by("id") if call.is_intact and usable(call)})
    return found


def _outlasting_an_outage(write: Callable[P, T]) -> Callable[P, T]:
    """Replies that are paid for are in memory, so a lost database is waited for, as long as a lease lasts."""

    @wraps(write)
    def patiently(*args: P.args, **kwargs: P.kwargs) -> T:
        deadline = lease_end()
        while True:
            try:
                return write(*args, **kwargs)
            except OperationalError:
                if connection.vendor != "postgresql" or connection.in_atomic_block or timezone.now() > deadline:
                    raise
                connection.close()
                sleep(_RECONNECT_SECONDS)

    return patiently


@_outlasting_an_outage
def claim(digests: Sequence[str], holder: str, *, reuse: bool, usable: Usable = lambda call: True) -> Grant:
    """Counts a call before it is sent, so that the cap holds even if the sender dies."""
    day = timezone.localdate()
    with transaction.atomic():
        today, _ = DailyCalls.objects.select_for_update().get_or_create(day=day)
        recorded, free = {}, list(digests)
        if reuse:
            CallClaim.objects.filter(expires_at__lt=timezone.now()).delete()
            # Claims first: one that has gone by now left its reply behind.
            others = CallClaim.objects.filter(digest__in=digests).exclude(holder=holder)
            taken = set(others.values_list("digest", flat=True))
            recorded = recorded_replies(digests, usable)
            free = [digest for digest in digests if digest not in taken and digest not in recorded]
        room = max(0, settings.COTERM_MAX_CALLS_PER_DAY - today.calls)
        if granted := free[:room]:
            DailyCalls.objects.filter(day=day).update(calls=F("calls") + len(granted))
            claims = [CallClaim(digest=digest, holder=holder, expires_at=lease_end()) for digest in granted]
            CallClaim.objects.bulk_create(claims, ignore_conflicts=True)
    return Grant(granted, recorded, free[room:])


@_outlasting_an_outage
def record(calls: Sequence[ModelCall], holder: str) -> None:
    for call in calls:
        call.seal = call.expected_seal()
    with transaction.atomic():
        # With ids, this is a second try, and the first may have been committed unheard.
        ModelCall.objects.bulk_create(calls, ignore_conflicts=any(call.pk for call in calls))
        CallClaim.objects.filter(holder=holder, digest__in=[call.digest for call in calls]).delete()


def give_back(digests: Sequence[str], holder: str) -> None:
    """For requests that were claimed and never sent."""
    with transaction.atomic():
        today = DailyCalls.objects.filter(day=timezone.localdate(), calls__gte=len(digests))
        today.update(calls=F("calls") - len(digests))
        CallClaim.objects.filter(holder=holder, digest__in=digests).delete()


def record_shares(uses: Iterable[tuple[ModelCall, str]]) -> None:
    """Each pair is a call and an order that used it. The call itself names only the first."""
    shares = [SharedCall(call=call, order=order) for call, order in uses if call.order != order]
    SharedCall.objects.bulk_create(shares, ignore_conflicts=True)


def calls_today() -> int:
    return DailyCalls.objects.filter(day=timezone.localdate()).values_list("calls", flat=True).first() or 0


def cap_is_reached() -> bool:
    return calls_today() >= int(settings.COTERM_MAX_CALLS_PER_DAY)


def next_opening() -> datetime:
    """When a call that had to wait, for the cap or for the provider, is worth trying again."""
    now = timezone.now()
    if cap_is_reached():
        return timezone.make_aware(datetime.combine(timezone.localdate() + timedelta(days=1), time()))
    asked = ModelCall.objects.filter(at__gt=now - timedelta(days=1)).aggregate(latest=Max("retry_at"))["latest"]
    return max(asked or now, lease_end())
