"""The home page's figures, read from the running totals alone."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from functools import cached_property
from typing import NamedTuple

from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.safestring import SafeString

from orders.models import FINISHED, TO_REVIEW, WITH_SELLER, Status, Tally
from orders.reporting.charts import Bar, bar_chart, column_chart
from orders.reporting.results import NOT_STATED, Sellers
from orders.reporting.workings import VERDICT_NAMES
from orders.state.tallies import Chart
from rulebook.engine.findings import Recommendation
from rulebook.engine.money import from_minor

SELLERS_SHOWN = 6
WEEKS_SHOWN = 12
MARKED = "marked"  # a tab, though not a status


class Group(NamedTuple):
    label: str
    statuses: tuple[Status, ...]
    tone: str


class Age(NamedTuple):
    label: str
    days: range
    tone: str


GROUPS = {
    "to-review": Group("To review", TO_REVIEW, "info"),
    "open": Group("Open", (Status.OPEN, Status.RESOLVED), "info"),
    "held": Group("Held", (Status.HELD,), "warn"),
    "with-seller": Group("Returned", WITH_SELLER, "bad"),
    "signed": Group("Signed off", (Status.SIGNED,), "good"),
    "closed": Group("Cannot be checked", (Status.CLOSED,), "muted"),
    "by-hand": Group("Checked by hand", (Status.BY_HAND,), "muted"),
    "unchecked": Group("Unchecked", (Status.UNCHECKED,), "warn"),
}
AGES = {
    "0-1": Age("Today or yesterday", range(2), "info"),
    "2-7": Age("2 to 7 days", range(2, 8), "info"),
    "8-30": Age("8 to 30 days", range(8, 31), "warn"),
    "31-": Age("Over 30 days", range(31, 100_000), "bad"),
}
_MONEY_ROWS = {"To review": TO_REVIEW, "Returned": WITH_SELLER, "Reviewed": FINISHED}


class Figure(NamedTuple):
    key: str
    label: str
    orders: int
    tone: str


def list_url(**query: str) -> str:
    return reverse("admin:orders_orderstate_changelist", query=query)


def _tallies(chart: Chart) -> QuerySet[Tally]:
    return Tally.objects.filter(chart=chart)


def waiting_by_age() -> Counter[str]:
    """Unfinished orders, by their key in AGES."""
    today = timezone.now().date()
    waiting: Counter[str] = Counter()
    for day, orders in _tallies(Chart.WAITING).values_list("key", "orders"):
        waited = max(0, (today - date.fromisoformat(day)).days)
        waiting[next(key for key, age in AGES.items() if waited in age.days)] += orders
    return waiting


class Overview:
    @cached_property
    def _by_status(self) -> list[Tally]:
        return list(_tallies(Chart.STATUS))

    @property
    def orders(self) -> int:
        return sum(row.orders for row in self._by_status)

    @cached_property
    def figures(self) -> list[Figure]:
        figures = [
            Figure(key, label, sum(row.orders for row in self._by_status if row.key in statuses), tone)
            for key, (label, statuses, tone) in GROUPS.items()
        ]
        figures.append(Figure(MARKED, "Marked", sum(row.orders for row in _tallies(Chart.MARKED)), "warn"))
        return [figure for figure in figures if figure.orders or figure.key not in ("by-hand", "unchecked", MARKED)]

    @property
    def money(self) -> Iterator[tuple[str, str, list[str]]]:
        """Of the findings that stand: currency, stage, and the overcharged, undercharged, in-full and net amounts.
        No stage is the total."""
        for currency in sorted({row.part for row in self._by_status if row.part}):
            own = [row for row in self._by_status if row.part == currency]
            stages = {label: [row for row in own if row.key in statuses] for label, statuses in _MONEY_ROWS.items()}
            stages = {label: rows for label, rows in stages.items() if rows}
            for label, rows in ({"": own} | (stages if len(stages) > 1 else {})).items():
                sums = [
                    sum(int(getattr(row, name)) for row in rows) for name in ("overcharged", "undercharged", "in_full")
                ]
                yield currency, label, [f"{from_minor(each, currency):,f}" for each in (*sums, sum(sums))]

    @property
    def ageing(self) -> SafeString:
        waiting = waiting_by_age()
        bars = [Bar(label, waiting[key], tone=tone, url=list_url(age=key)) for key, (label, _, tone) in AGES.items()]
        return bar_chart("Unfinished orders by age", bars)

    @property
    def by_verdict(self) -> SafeString:
        orders = dict(_tallies(Chart.VERDICT).values_list("key", "orders"))
        bars = [
            Bar(name, orders.get(verdict, 0), tone="bad", url=list_url(result=verdict, found="standing"))
            for verdict, name in VERDICT_NAMES.items()
        ]
        bars.append(
            Bar("Every line ties", orders.get(Recommendation.PASS, 0), tone="good", url=list_url(result="PASS"))
        )
        return bar_chart("Orders by verdict", bars)

    @cached_property
    def by_seller(self) -> SafeString | None:
        counts = Sellers().ranked(_tallies(Chart.SELLER).values_list("key", "orders"))
        bars = [
            Bar(name or "Not stated", orders, tone="bad", url=list_url(found="standing", seller=name or NOT_STATED))
            for name, orders in list(counts.items())[:SELLERS_SHOWN]
        ]
        return bar_chart("Findings that stand, by seller", bars) if bars else None

    @property
    def by_week(self) -> SafeString:
        weeks: dict[str, Counter[str]] = defaultdict(Counter)
        for row in _tallies(Chart.WEEK).order_by("-key")[: WEEKS_SHOWN * (len(Recommendation) + 1)]:
            weeks[row.key][row.part] = row.orders
        bars = [
            Bar(f"{date.fromisoformat(monday):%d %b}", results.total(), flagged=results[Recommendation.REPRICE])
            for monday, results in sorted(weeks.items())[-WEEKS_SHOWN:]
        ]
        return column_chart("Orders by week", bars)
