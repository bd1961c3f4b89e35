"""What an auditor runs: verifying the trail, and replaying checks from their own facts."""

import itertools
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from django.db import DatabaseError, transaction
from django.db.models import QuerySet

from orders.models import Check, OrderState
from orders.models.inputs import CheckInputs
from orders.state.originals import original_problems
from orders.state.rebuilding import state_problems
from orders.support.batching import ORDERS_PER_BATCH
from rulebook.engine.findings import OrderFinding
from rulebook.errors import CotermError
from rulebook.models import Verification
from rulebook.trail.verify import TrailBroken, verify_chain, verify_guards

_HEAD = re.compile("[0-9a-f]{64}")


class NotAHead(CotermError):
    """What was given as an earlier head is mistyped, which says nothing about the trail."""


@dataclass(frozen=True)
class Audit:
    orders: int
    events: int
    head: str


def verify_audit(*, earlier_head: str = "") -> Audit:
    """Raises TrailBroken, naming the first break. Either outcome is kept for the board."""
    earlier_head = earlier_head.strip().lower() or earlier_head  # a blank one is refused, not skipped
    if earlier_head and not _HEAD.fullmatch(earlier_head):
        raise NotAHead(
            f"That is not a head. A head has 64 characters, each 0 to 9 or a to f; this has {len(earlier_head)}."
        )
    try:
        chain = verify_chain(earlier_head=earlier_head)
        for problem in itertools.chain(original_problems(), state_problems()):
            raise TrailBroken(problem)
        verify_guards()
    except TrailBroken as broken:
        _keep(Verification(intact=False, events=0, problem=str(broken)))
        raise
    _keep(Verification(intact=True, events=chain.events, head=chain.head))
    return Audit(OrderState.objects.count(), chain.events, chain.head)


def _keep(verification: Verification) -> None:
    with suppress(DatabaseError), transaction.atomic():  # an auditor may be given a read-only copy
        verification.save()


def replay(checks: QuerySet[Check]) -> Iterator[tuple[Check, list[str]]]:
    """Each check, with every way in which it differs when judged again on the inputs and rulebook that it kept."""
    checks = checks.select_related("revision").prefetch_related("lines__line").order_by("id")
    after = 0
    while page := list(checks.filter(id__gt=after)[:ORDERS_PER_BATCH]):
        after = page[-1].id
        for check in page:
            yield check, list(_differences(check, CheckInputs.of(check).judge()))


def _differences(check: Check, again: OrderFinding) -> Iterator[str]:
    for name in ("recommendation", "held", "currency", "at_issue", "overcharged", "undercharged", "in_full"):
        if getattr(check, name) != getattr(again, name):
            yield f"{name} was {getattr(check, name)} and is now {getattr(again, name)}"
    for stored, found in zip(check.lines.all(), again.lines, strict=True):
        for name in ("kind", "effective_start", "verdict", "at_issue"):
            if getattr(stored, name) != getattr(found, name):
                yield f"line {found.line.number}: {name} was {getattr(stored, name)} and is now {getattr(found, name)}"
