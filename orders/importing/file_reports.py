"""What an uploaded file holds, or what came of importing it."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from orders.intake.drafts import Notice, Rejection
from orders.models import Job, OrderState
from rulebook.engine.facts import Line, Order
from rulebook.engine.notes import NOT_CLEAN
from rulebook.records import KEYS_PER_QUERY

SHOWN_PER_FILE = 50
LINES_SHOWN_PER_FILE = 200
_LONGEST_SHOWN = 300


@dataclass
class FileReport:
    name: str
    imported: bool = False
    lines: int = 0
    orders: list[str] = field(default_factory=list)
    arrivals: dict[str, int] = field(default_factory=dict)
    results: dict[str, int] = field(default_factory=dict)
    rejected: int = 0
    rejections: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # every one, since each names an order that changes
    as_read: list[dict[str, Any]] = field(default_factory=list)  # the first orders, for the preview

    @property
    def order_count(self) -> int:
        return sum(self.arrivals.values())

    @property
    def lines_shown(self) -> int:
        return sum(len(order["lines"]) for order in self.as_read)

    def add_order(self, number: str, lines: int, arrival: str, result: str = "") -> None:
        self.lines += lines
        self.orders = [*self.orders, number][:SHOWN_PER_FILE]
        self.arrivals[arrival] = self.arrivals.get(arrival, 0) + 1
        if result:
            self.results[result] = self.results.get(result, 0) + 1

    def add_message(self, item: Rejection | Notice) -> None:
        if isinstance(item, Rejection):
            self.rejected += 1
            self.rejections = [*self.rejections, str(item)][:SHOWN_PER_FILE]
        else:
            self.notices = [*self.notices, item.message][:SHOWN_PER_FILE]

    def show(self, order: Order) -> None:
        if len(self.as_read) < SHOWN_PER_FILE and (room := LINES_SHOWN_PER_FILE - self.lines_shown):
            facts = {name: _text(getattr(order, name)) for name in ("number", "agreement", "customer", "order_date")}
            doubts = [_text(each) for each in order.unaccounted[:SHOWN_PER_FILE]]
            lines = [_cells(line, order) for line in order.lines[:room]]
            self.as_read.append(facts | {"scanned": order.scanned, "unaccounted": doubts, "lines": lines})


def _text(value: object) -> str:
    text = "" if value is None else str(value)
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}\N{HORIZONTAL ELLIPSIS}"


def _cells(line: Line, order: Order) -> dict[str, str]:
    figures = ("quantity", "unit_price", "prorated_unit_price", "factor", "extended")
    texts = ("number", "sku", "item", "coded_type", "service_start", "coterm_end", "narrative", "unsure")
    return {
        **{name: "" if (value := getattr(line, name)) is None else f"{value:,f}" for name in figures},
        **{name: _text(getattr(line, name)) for name in texts},
        "months": _text(line.price_period_months),
        "currency": line.currency or order.printed.currency,
    }


def results_now(numbers: Collection[str]) -> dict[str, str]:
    """By number, the result that each order has now, which a later file or a model's reply may have changed."""
    wanted, results = list(numbers), {}
    for at in range(0, len(wanted), KEYS_PER_QUERY):
        states = OrderState.objects.filter(number__in=wanted[at : at + KEYS_PER_QUERY])
        jobs = Job.objects.filter(kind=Job.Kind.READ, revision__in=states.values("revision"), due_at__isnull=False)
        waiting = set(jobs.values_list("revision", flat=True))
        for state in states.only("number", "revision", "recommendation", "held", "marked", "note_codes"):
            results[state.number] = "waiting for the model" if state.revision_id in waiting else _result(state)
    return results


def _result(state: OrderState) -> str:
    if state.recommendation == "PASS" and (state.marked or NOT_CLEAN.intersection(state.note_codes.split())):
        return "PASS, not clean"
    return ", ".join(filter(None, (state.recommendation, "held" * state.held)))
