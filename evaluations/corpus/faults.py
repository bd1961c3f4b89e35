"""A sound line, and each way of spoiling one. The fault that is planted names the verdict."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from evaluations.corpus.accounts import WHOLE_FACTOR, Account, Product
from evaluations.corpus.narratives import Move, Narrator
from evaluations.corpus.plan import Dice, Family
from rulebook.engine.conventions import WHOLE_MONTHS
from rulebook.engine.facts import Kind
from rulebook.engine.rules import Verdict


@dataclass(slots=True, kw_only=True)
class PlantedLine:
    """Money is in cents."""

    account: Account
    narrator: Narrator
    # What is true.
    kind: Kind
    available_on: date
    verdict: Verdict = Verdict.TIES
    # What the seller printed.
    coded_kind: Kind
    unit_price: int
    service_start: date
    coterm_end: date
    factor: int
    extension_slip: int = 0
    narrative: str = ""

    @property
    def sku(self) -> str:
        return self.narrator.product.sku

    @property
    def quantity(self) -> int:
        return self.narrator.quantity

    @property
    def extended(self) -> int:
        return self.quantity * self.unit_price * self.factor // WHOLE_FACTOR + self.extension_slip

    @property
    def at_issue(self) -> int:
        if self.verdict in (Verdict.TERM_NOT_COTERMINOUS, Verdict.ADDON_OUTSIDE_TERM):
            return self.extended
        price, factor = self.account.basis(self.sku, self.kind), self.account.factor(self.available_on)
        return self.extended - self.quantity * price * factor // WHOLE_FACTOR

    @property
    def needs_reading(self) -> bool:
        return (self.kind, self.available_on) != (self.coded_kind, self.service_start)


def sound_line(account: Account, product: Product, order_date: date, dice: Dice) -> PlantedLine:
    kind, start = account.kind_of(product.sku), dice.day_near(order_date, -6, 14)
    narrator = Narrator(dice, product, dice.randint(2, product.most_ordered), order_date)
    return PlantedLine(
        account=account,
        narrator=narrator,
        kind=kind,
        available_on=start,
        coded_kind=kind,
        unit_price=account.basis(product.sku, kind),
        service_start=start,
        coterm_end=account.term.end,
        factor=account.factor(start),
        narrative=narrator.everyday(kind, start),
    )


def _end_on_initial_term(line: PlantedLine, dice: Dice) -> None:
    line.verdict = Verdict.TERM_NOT_COTERMINOUS
    line.coterm_end = line.account.terms[0].end


def _start_outside_term(line: PlantedLine, dice: Dice) -> None:
    line.verdict = Verdict.ADDON_OUTSIDE_TERM
    term = line.account.term
    if dice.deal(("before", "after")) == "before":
        line.service_start = dice.day_near(term.start, -40, -1)
        line.factor = line.account.factor(line.service_start)
    else:
        line.service_start = dice.day_near(term.end, 1, 30)
    line.available_on = line.service_start
    line.narrative = line.narrator.kind(line.kind)


def _price_off_book(line: PlantedLine, dice: Dice) -> None:
    line.verdict = Verdict.UNIT_PRICE_NOT_CONTRACTED
    match dice.deal(("list price", "uplift", "side deal")):
        case "list price":
            line.unit_price = line.account.list_prices[line.sku]
        case "uplift":
            line.unit_price = line.unit_price * dice.randint(101, 102) // 100
        case _:
            line.unit_price = line.unit_price * dice.randint(88, 97) // 10_000 * 100


def _miscode_kind(line: PlantedLine, dice: Dice) -> None:
    line.verdict = Verdict.UNIT_PRICE_NOT_CONTRACTED
    line.coded_kind = line.kind.other
    line.unit_price = line.account.basis(line.sku, line.coded_kind)
    line.narrative = line.narrator.kind(line.kind)


def _miscompute_factor(line: PlantedLine, dice: Dice) -> None:
    line.verdict = Verdict.PRORATION_MISCOMPUTED
    account, start = line.account, line.service_start
    match dice.deal(("one short", "not prorated", "year of 360 days")):
        case "one short":
            next_month = (start.replace(day=1) + timedelta(31)).replace(day=1)
            factor = account.factor(next_month if account.convention == WHOLE_MONTHS else start + timedelta(1))
        case "year of 360 days":
            factor = ((account.term.end - start).days + 1) * WHOLE_FACTOR // 360
        case _:
            factor = WHOLE_FACTOR
    line.factor = WHOLE_FACTOR if factor == line.factor else factor


def _move_start(line: PlantedLine, dice: Dice) -> None:
    line.verdict = Verdict.PRORATION_MISCOMPUTED
    move, factor = dice.deal(tuple(Move)), line.account.factor
    # Under whole-months, a move within the month would change nothing.
    while factor(line.service_start) == factor(line.available_on):
        line.service_start, line.available_on, line.narrative = line.narrator.moved_start(move)
        if move in (Move.EARLY, Move.POSTPONED):
            move = Move.LATE  # these stay near the order date, from which the month's end may be out of reach
    line.factor = factor(line.service_start)


def _miscompute_extension(line: PlantedLine, dice: Dice) -> None:
    line.verdict = Verdict.EXTENDED_AMOUNT_WRONG
    one_unit = line.extended // line.quantity
    slips = {"a cent": 1, "a unit more": one_unit, "a unit fewer": -one_unit, "a wrong digit": 10_000}
    line.extension_slip = slips[dice.deal(tuple(slips))]


FAULTS: dict[Family, Callable[[PlantedLine, Dice], None]] = {
    Family.WRONG_ANCHOR: _end_on_initial_term,
    Family.OUTSIDE_TERM: _start_outside_term,
    Family.OFF_BOOK_PRICE: _price_off_book,
    Family.MISCODED_KIND: _miscode_kind,
    Family.WRONG_FACTOR: _miscompute_factor,
    Family.MOVED_START: _move_start,
    Family.WRONG_EXTENSION: _miscompute_extension,
}
