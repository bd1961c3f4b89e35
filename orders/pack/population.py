"""Every revision of a period, and where it stood at one event of the trail."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain, zip_longest
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery, TextField, Value
from django.db.models.functions import Concat

from orders.models import Check, Closure, OrderState, Revision, SignOff, Status, order_subject
from orders.state.deriving import pages_from_evidence
from rulebook.models import Event
from rulebook.records import KEYS_PER_QUERY
from rulebook.trail.actions import ORDER_IMPORTED

STANDINGS = ("superseded", "signed", "closed", "open")
LATER_STANDINGS = ("held", "returned", "checked by hand", "unchecked")  # listed only where there are some
RECEIVED, ORDER_DATE = "received", "order-date"

_STANDING_OF: dict[str, str] = {
    Status.RESOLVED: "open",
    Status.CONTESTED: "returned",
    Status.BY_HAND: "checked by hand",
}


@dataclass(frozen=True)
class Period:
    """Both days count. Evidence after event `seq` is ignored, so the pack is consistent without a lock."""

    first: date
    last: date
    seq: int
    by: str = RECEIVED

    @property
    def revisions(self) -> QuerySet[Revision]:
        """By order date, it has every revision of each order whose latest one is dated in it."""
        known = Revision.objects.filter(event_seq__lte=self.seq)
        known = known.alias(later=Exists(known.filter(order=OuterRef("order"), id__gt=OuterRef("id"))))
        if self.by == RECEIVED:
            return known.filter(recorded_at__date__range=(self.first, self.last))
        return known.filter(
            order__in=known.filter(later=False, order_date__range=(self.first, self.last)).values("order")
        )


@dataclass(frozen=True, slots=True)
class Member:
    """Each part is a named tuple of its row's columns."""

    revision: Any
    check: Any
    sign_off: Any
    closure: Any
    state: OrderState | None = None  # as the order list had it then; a superseded revision has none

    @property
    def standing(self) -> str:
        """As the home page counts it."""
        return _STANDING_OF.get(self.state.status, str(self.state.status)) if self.state else "superseded"

    @property
    def result(self) -> str:
        return (self.check.recommendation or "held") if self.check else "unchecked"


def population(period: Period) -> Iterator[Member]:
    known = {"event_seq__lte": period.seq}
    revisions = (
        period.revisions.annotate(
            superseded=F("later"),
            check_id=Subquery(Check.objects.filter(revision=OuterRef("id"), **known).order_by("-id").values("id")[:1]),
        )
        .order_by("id")
        .values_list(
            *("id", "order", "number", "agreement", "customer", "raised_by", "order_date", "recorded_at"),
            *("recorded_by", "source_name", "source_digest", "superseded", "check_id"),
            named=True,
        )
    )
    current = pages_from_evidence(Q(id__in=period.revisions.values("id")), seq=period.seq)
    states = {state.revision_id: state for page in current for state in page}
    after = 0
    while page := list(revisions.filter(id__gt=after)[:KEYS_PER_QUERY]):
        after, ids = page[-1].id, [each.check_id for each in page]
        checks = Check.objects.filter(id__in=ids).values_list(
            *("id", "recommendation", "held", "currency", "overcharged", "undercharged", "in_full", "at_issue"),
            named=True,
        )
        decided = {"order_check__in": ids, **known}
        stamp = ("order_check_id", "recorded_by", "recorded_at")
        sign_offs = SignOff.objects.filter(**decided).values_list(*stamp, "agrees", "comment", "in_bulk", named=True)
        closures = Closure.objects.filter(**decided).values_list(*stamp, "reason", "conclusion", named=True)
        by_check = [{row[0]: row for row in rows} for rows in (checks, sign_offs, closures)]
        for revision in page:
            check, sign_off, closure = (rows.get(revision.check_id) for rows in by_check)
            yield Member(revision, check, sign_off, closure, states.get(revision.id))


def received_per_trail(period: Period) -> int:
    """Counted from the events, not the revisions, so that the reconciliation has two independent sides."""
    imports = Event.objects.filter(action=ORDER_IMPORTED, seq__lte=period.seq)
    if period.by == ORDER_DATE:
        subjects = period.revisions.values(subject=Concat(Value(order_subject("")), "order", output_field=TextField()))
        return imports.filter(subject__in=subjects).count()
    return imports.filter(at__date__range=(period.first, period.last)).count()


def draw_sample(members: Sequence[Member], *, size: int, seed: str) -> list[Member]:
    """Takes from each result in turn, PASS first, since a false PASS is what nobody else will look at."""

    def rank(member: Member) -> str:
        return hashlib.sha256(f"{seed}:{member.revision.order}".encode()).hexdigest()

    by_result = defaultdict(list)
    for member in sorted(members, key=rank):
        if member.standing != "superseded":
            by_result[member.result].append(member)
    in_turn = chain.from_iterable(zip_longest(*(by_result[result] for result in sorted(by_result))))
    return [member for member in in_turn if member][:size]
