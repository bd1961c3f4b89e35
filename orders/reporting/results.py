"""What the review found in a period: orders and money, by what became of each finding."""

from calendar import monthrange
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, NamedTuple, Self

from django.db.models import Q

from orders.models import FINDINGS, Disposition, OrderState, Tally
from orders.state.dispositions import ON_PRINTED_RECORD, headings_of, with_found
from orders.state.tallies import Chart, stored_sums
from orders.support.batching import ORDERS_PER_BATCH
from rulebook.engine.money import from_minor

NOT_STATED = ":none"  # stands for a blank seller
HEADINGS = dict(Disposition.choices) | {ON_PRINTED_RECORD: "Of every PASS, on the order's own printed record"}


@dataclass(frozen=True)
class Selection:
    """Orders dated from `first` to `last`, both included. What is left blank selects everything."""

    first: date | None = None
    last: date | None = None
    seller: str = ""
    currency: str = ""

    @property
    def query(self) -> dict[str, str]:
        """As the results page and the order list take it."""
        chosen = {"from": self.first, "to": self.last, "seller": self.seller, "currency": self.currency}
        return {name: str(value) for name, value in chosen.items() if value}

    def takes(self, entry: "Entry") -> bool:
        is_theirs = self.seller.casefold() in ("", entry.seller.casefold() or NOT_STATED)
        return is_theirs and self.currency in ("", entry.currency)


class Entry(NamedTuple):
    month: str
    heading: str
    currency: str
    seller: str
    sums: Sequence[int]  # orders, overcharged, undercharged, in full


class Row(NamedTuple):
    """In minor units."""

    heading: str  # blank on a total
    currency: str
    orders: int = 0
    overcharged: int = 0
    undercharged: int = 0
    in_full: int = 0

    @property
    def label(self) -> str:
        return str(HEADINGS.get(self.heading, "Found in all"))

    @property
    def gross(self) -> int:
        return self.overcharged - self.undercharged + abs(self.in_full)

    @property
    def amounts(self) -> list[Decimal]:
        """Overcharged, undercharged, in full and net."""
        parts = self.overcharged, self.undercharged, self.in_full
        return [from_minor(each, self.currency) for each in (*parts, sum(parts))]


class Results:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = list(entries)
        self._sums: dict[tuple[str, str], list[Sequence[int]]] = defaultdict(list)
        for entry in self.entries:
            self._sums[entry.heading, entry.currency].append(entry.sums)

    @classmethod
    def of_everything(cls) -> Self:
        """Without months or sellers."""
        stored = stored_sums(Q(chart=Chart.DISPOSITION))
        return cls(Entry("", heading, currency, "", sums) for (_, heading, currency), sums in stored.items())

    @classmethod
    def of(cls, selection: Selection) -> Self:
        """Whole months come from the running totals. Only the days of a part month are read order by order."""
        first, last = selection.first or date.min, selection.last or date.max
        part_months = {_month(first)} if first.day > 1 else set()
        if last < date.max and (last + timedelta(1)).day > 1:
            part_months.add(_month(last))
        months = Q(chart=Chart.MONTH, key__range=(_month(first), _month(last))) & ~Q(key__in=part_months)
        entries = []
        for (_, month, part), sums in stored_sums(months).items():
            heading, currency, seller = part.split("|", 2)
            entries.append(Entry(month, heading, currency, seller, sums))
        for month in part_months:
            start = date.fromisoformat(f"{month}-01")
            days = OrderState.objects.filter(order_date__range=(max(first, start), min(last, _last_day(start))))
            entries += entries_of(days.iterator(ORDERS_PER_BATCH))
        return cls(filter(selection.takes, entries))

    def row(self, heading: str, currency: str) -> Row:
        return Row(heading, currency, *map(sum, zip(*self._sums.get((heading, currency), ()), strict=True)))

    def count(self, *headings: str) -> int:
        return sum(sums[0] for (heading, _), rows in self._sums.items() if heading in headings for sums in rows)

    @property
    def orders(self) -> int:
        return self.count(*Disposition.values)

    @property
    def findings(self) -> dict[str, list[Row]]:
        """For each currency, a row for each thing that can become of a finding, and then their total."""
        tables = {}
        for currency in sorted({currency for heading, currency in self._sums if heading in FINDINGS}):
            rows = [self.row(heading, currency) for heading in FINDINGS]
            tables[currency] = [*rows, Row("", currency, *map(sum, zip(*(row[2:] for row in rows), strict=True)))]
        return tables

    @property
    def others(self) -> list[Row]:
        """Orders that have no finding to count."""
        rows = (Row(heading, "", self.count(heading)) for heading in Disposition.values if heading not in FINDINGS)
        return [row for row in rows if row.orders]

    @property
    def on_printed_record(self) -> int:
        return self.count(ON_PRINTED_RECORD)

    def orders_by(self, field: str, headings: Sequence[str]) -> Counter[str]:
        """By "month" or "seller"."""
        counts: Counter[str] = Counter()
        for entry in self.entries:
            if entry.heading in headings:
                counts[getattr(entry, field)] += entry.sums[0]
        return counts

    def table(self) -> Iterator[Sequence[Any]]:
        """The same in an export and in the auditor's pack."""
        yield "currency", "result", "orders", "overcharged", "undercharged", "in_full", "net"
        for currency in sorted({currency for _, currency in self._sums}):
            for heading in HEADINGS:
                if (row := self.row(heading, currency)).orders:
                    yield currency, row.label, row.orders, *(row.amounts if heading in FINDINGS else [None] * 4)


def entries_of(states: Iterable[OrderState]) -> Iterator[Entry]:
    for state, (currency, *amounts) in with_found(states):
        for heading in headings_of(state):
            yield Entry(_month(state.order_date), heading, currency, state.seller, (1, *amounts))


class Sellers:
    """Names that differ only in case are one seller, who is shown by the spelling on the most orders."""

    def __init__(self) -> None:
        self._spellings: dict[str, list[str]] = defaultdict(list)
        raised = Tally.objects.filter(chart=Chart.RAISED).values_list("key", "orders")
        for name, _ in sorted(raised, key=lambda each: (-each[1], each[0].isupper(), each[0])):
            self._spellings[name.casefold()].append(name)

    def spellings(self, value: str) -> list[str]:
        """Of the seller that a filter's value names."""
        return [""] if value == NOT_STATED else self._spellings.get(value.casefold(), [value])

    def choices(self, chosen: str = "") -> dict[str, str]:
        """Each one's value in a filter, and name. The chosen one keeps its spelling, so that any link works."""
        return {
            (chosen if key == chosen.casefold() else name) if name else NOT_STATED: name or "Not stated"
            for key, (name, *_) in sorted(self._spellings.items())
        }

    def ranked(self, counts: Iterable[tuple[str, int]]) -> dict[str, int]:
        """Each seller's spellings added up, the highest first."""
        sums: Counter[str] = Counter()
        for name, orders in counts:
            sums[self.spellings(name)[0]] += orders
        return dict(sorted(sums.items(), key=lambda each: (-each[1], each[0])))


def currencies() -> list[str]:
    return sorted(set(Tally.objects.filter(chart=Chart.DISPOSITION).values_list("part", flat=True)) - {""})


def quarters() -> dict[str, tuple[date, date]]:
    """The calendar quarters that have orders, the latest first."""
    months = Tally.objects.filter(chart=Chart.MONTH).values_list("key", flat=True).distinct()
    found = sorted({(int(month[:4]), (int(month[5:]) + 2) // 3) for month in months}, reverse=True)
    return {f"{year} Q{n}": (date(year, 3 * n - 2, 1), _last_day(date(year, 3 * n, 1))) for year, n in found}


def _month(day: date) -> str:
    return day.isoformat()[:7]


def _last_day(day: date) -> date:
    return day.replace(day=monthrange(day.year, day.month)[1])
