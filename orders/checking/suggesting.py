"""Which convention and rounding explain a desk's orders. It only counts: nothing is stored or applied."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from random import Random
from typing import NamedTuple

from orders.models import OrderState
from rulebook.engine.conventions import CONVENTIONS
from rulebook.engine.facts import Order, StoredRecord
from rulebook.engine.findings import OrderFinding
from rulebook.engine.judge import judge_order
from rulebook.engine.money import ROUNDINGS
from rulebook.engine.rules import Verdict
from rulebook.lookup import subscriptions_of
from rulebook.shared_records import shared_records

MOST_ORDERS = 300  # each is judged once for every pair
_CPQ_CONVENTIONS = ("months-rounded-up", "months-plus-days-365-12", "calendar-months-plus-days")
_CPQ_ROUNDING = "unit-half-up"


class Pair(NamedTuple):
    convention: str
    rounding: str
    explained: int  # lines that tie under it


@dataclass(frozen=True, slots=True)
class Suggestion:
    ranked: list[Pair]  # best first
    orders: int
    lines: int
    held: int  # lines, under the best pair
    holds: Counter[str]  # and why
    overruled: list[str]  # agreements whose own record names other settings, which outrank the default

    @property
    def best(self) -> Pair | None:
        """None if no line tells one pair from another."""
        return self.ranked[0] if self.ranked[0].explained > self.ranked[-1].explained else None

    @property
    def ties(self) -> list[Pair]:
        return [each for each in self.ranked[1:] if self.best and each.explained == self.best.explained]

    @property
    def runners_up(self) -> list[Pair]:
        return self.ranked[1 + len(self.ties) :] if self.best else []


def sample_of(orders: Iterable[Order], most: int) -> tuple[list[Order], int]:
    """An even draw that is the same each time, and how many orders there were."""
    dice, count = Random(0), 0
    kept: list[Order] = []
    for count, order in enumerate(orders, 1):
        if count <= most:
            kept.append(order)
        elif (place := dice.randrange(count)) < most:
            kept[place] = order
    return kept, count


def suggest(cases: Sequence[tuple[Order, StoredRecord]]) -> Suggestion:
    """Lines are taken as their columns and the records give them, so no reader or model is asked."""
    pairs = []
    for convention, rounding in product(CONVENTIONS, ROUNDINGS):
        findings = _judged(cases, convention, rounding)
        pairs.append(
            Pair(convention, rounding, sum(x.verdict is Verdict.TIES for each in findings for x in each.lines))
        )
    # Of pairs that tie, CPQ's come first where the orders print only prorated prices, as it does.
    if any(line.unit_price is None for order, _ in cases for line in order.lines):
        pairs.sort(key=lambda pair: (pair.convention not in _CPQ_CONVENTIONS, pair.rounding != _CPQ_ROUNDING))
    pairs.sort(key=lambda pair: -pair.explained)
    convention, rounding, _ = pairs[0]
    lines = [line for each in _judged(cases, convention, rounding) for line in each.lines]
    holds = Counter(note.message for line in lines for note in line.notes if note.holds)
    overruled = {order.agreement for order, record in cases if _names_other_settings(record, convention, rounding)}
    return Suggestion(pairs, len(cases), len(lines), sum(line.held for line in lines), holds, sorted(overruled))


def _judged(cases: Sequence[tuple[Order, StoredRecord]], convention: str, rounding: str) -> Iterable[OrderFinding]:
    for order, record in cases:
        # A tolerance would hide the very cents that tell one rounding from another.
        own = replace(record.clauses, convention=convention, rounding=rounding, tolerance=None)
        default = replace(record.default_clauses, tolerance=None)
        yield judge_order(order, replace(record, clauses=own, default_clauses=default, limits=()))


def _names_other_settings(record: StoredRecord, convention: str, rounding: str) -> bool:
    own, kept = record.clauses, record.subscription or record.clauses
    its_convention, its_rounding = own.convention or kept.convention, own.rounding or kept.rounding
    return its_convention not in ("", convention) or its_rounding not in ("", rounding)


def settings_not_on_record() -> list[str]:
    """Of "convention" and "rounding", those that some stored order's agreement is left without."""
    shared = shared_records()
    agreements = set(OrderState.objects.values_list("agreement", flat=True).distinct())
    subscriptions = subscriptions_of(agreements, shared).items()
    lacking = {
        setting
        for setting in ("convention", "rounding")
        for name, kept in subscriptions
        if not any(getattr(each, setting) for each in (shared.clauses_of(name)[0], kept, shared.clauses_of()[0]))
    }
    if OrderState.objects.filter(note_codes__contains=" held-convention ").exists():
        lacking.add("convention")
    return sorted(lacking)
