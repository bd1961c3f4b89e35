"""An agreement beside its orders: its timeline, and the changes to its records."""

from collections import Counter
from collections.abc import Collection, Iterator
from datetime import date, timedelta
from functools import cached_property

from django.db.models import QuerySet
from django.urls import reverse
from django.utils.safestring import SafeString

from orders.models import OrderState, Tally
from orders.reporting.charts import DateRow, Stretch, span_chart
from orders.state.tallies import Chart
from rulebook.agreement_records import AgreementRecords
from rulebook.engine.identifiers import number_key
from rulebook.models import Event
from rulebook.record_history import Load
from rulebook.trail.actions import RECORDS_CHANGED

ORDERS_SHOWN = 20
LOADS_SHOWN = 50
HOLDINGS_DRAWN = 20


def agreement_url(number: str, day: date | None = None) -> str:
    return reverse("admin:orders_agreement", query={"number": number} | ({"on": str(day)} if day else {}))


def orders_on(number: str) -> QuerySet[OrderState]:
    """However they spell it."""
    return OrderState.objects.filter(agreement__in=list(_tallies([number]).values_list("part", flat=True)))


def order_counts(numbers: Collection[str]) -> Counter[str]:
    """By each agreement's number_key."""
    counts: Counter[str] = Counter()
    for key, orders in _tallies(numbers).values_list("key", "orders"):
        counts[key] += orders
    return counts


def _tallies(numbers: Collection[str]) -> QuerySet[Tally]:
    return Tally.objects.filter(chart=Chart.AGREEMENT, key__in=list(map(number_key, numbers)))


def record_events(records: AgreementRecords) -> list[int]:
    """The numbers of the events that changed these records, the latest first."""
    # By subject alone: beside an action, SQLite would read every change to every record.
    events = Event.objects.filter(subject__in=records.subjects).values_list("seq", "action")
    return sorted((seq for seq, action in events if action == RECORDS_CHANGED), reverse=True)


class AgreementPage:
    def __init__(self, number: str, day: date) -> None:
        self.records = AgreementRecords(number, day)
        self.order_count = order_counts([number]).total()
        self.events = record_events(self.records)

    @property
    def exists(self) -> bool:
        """It may have been withdrawn, or have only its clauses or orders so far."""
        return bool(self.order_count) or Event.objects.filter(subject=f"agreement:{self.records.number}").exists()

    @cached_property
    def orders(self) -> list[OrderState]:
        return list(orders_on(self.records.number).order_by("-order_date", "-id")[:ORDERS_SHOWN])

    @cached_property
    def loads(self) -> list[Load]:
        return [Load.of(event) for event in Event.objects.filter(seq__in=self.events[:LOADS_SHOWN]).order_by("-seq")]

    @property
    def timeline(self) -> SafeString | None:
        rows = list(self._rows())
        return span_chart(f"Dates of {self.records.number}", rows) if rows else None

    def _rows(self) -> Iterator[DateRow]:
        records = self.records
        for term in records.terms:
            yield _row("Term", term.start, term.end, "info")
        ends = [each.effective_from - timedelta(1) for each in records.schedules[1:]]
        for schedule, end in zip(records.schedules, [*ends, None], strict=False):
            yield _row("Price schedule", schedule.effective_from, end, "muted")
        for holding in sorted(records.holdings, key=lambda each: each.start)[-HOLDINGS_DRAWN:]:
            label = holding.sku if holding.quantity is None else f"{holding.quantity.normalize():,f} {holding.sku}"
            yield _row(label, holding.start, holding.end, "good" if holding.covers(records.day) else "muted")
        approved = [
            Stretch(each.approved_on, each.approved_on, "warn", f"{each.reference}, {each.approved_on}")
            for each in records.exceptions
            if each.approved_on
        ]
        if approved:
            yield DateRow("Exceptions approved", str(len(approved)), approved)
        if self.orders:
            dates = f"{self.orders[-1].order_date} to {self.orders[0].order_date}"
            yield DateRow("Orders", dates, [*map(_dot, self.orders)])


def _row(label: str, first: date, last: date | None, tone: str) -> DateRow:
    return DateRow(label, f"{first} to {last}" if last else f"from {first}", [Stretch(first, last, tone)])


def _dot(order: OrderState) -> Stretch:
    tone = {"PASS": "good", "REPRICE": "bad"}.get(order.recommendation, "warn")
    url = reverse("admin:orders_orderstate_change", args=[order.id])
    return Stretch(order.order_date, order.order_date, tone, f"{order.number}, {order.order_date}", url)
