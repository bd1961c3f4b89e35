"""Running the rules again on stored readings, which costs nothing."""

from collections.abc import Iterator

from django.db.models import QuerySet

from orders.checking.checks import Checked, ReadRevision, store_checks
from orders.models import FINISHED, Check, OrderState
from orders.support.batching import ORDERS_PER_BATCH
from rulebook.trail.chain import writing


def open_orders() -> QuerySet[OrderState]:
    return OrderState.objects.exclude(status__in=FINISHED)


def recheck_orders(
    states: QuerySet[OrderState], *, actor: str, cause: Check.Cause = Check.Cause.RECHECK
) -> Iterator[Checked]:
    """Yields each checked order as it is committed. One whose inputs have not changed gets no new check."""
    after = 0
    while True:
        with writing():  # chosen under the lock, so that neither a sign-off nor a newer reading is overtaken
            remaining = states.filter(id__gt=after, current_check__isnull=False).order_by("id")
            page = list(remaining.values_list("id", "current_check_id")[:ORDERS_PER_BATCH])
            checks = Check.objects.filter(id__in=[check_id for _, check_id in page]).order_by("id")
            checks = checks.select_related("revision").prefetch_related("lines", "revision__lines")
            results = store_checks([ReadRevision.as_in(check) for check in checks], cause=cause, actor=actor)
        if not page:
            return
        after = page[-1][0]
        yield from results
