"""Sets a labelled narrative on order lines: one priced rightly, and each faulty one that only its words reveal."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from enum import StrEnum
from zlib import crc32

from evaluations.narratives.rows import UNCLEAR, UNSTATED, Row
from rulebook.engine.conventions import Span, exact_factor
from rulebook.engine.facts import Kind, Line, Order, Price, PrintedRecord, Schedule, Term
from rulebook.engine.judge import judge_order
from rulebook.engine.money import COTERM_ROUNDING, extend, from_minor
from rulebook.engine.readings import Correction
from rulebook.engine.rules import Verdict

# Under actual days every day's difference changes the amount, so no misreading goes unseen.
CONVENTION = "actual-days"
SKU, QUANTITY, CURRENCY = "ITEM", 10, "USD"
PRICES = {Kind.EXPANSION: 20_000, Kind.NEW_PRODUCT: 27_000}
LIST_PRICE, DISCOUNT = Decimal(300), Decimal(10)
TYPES = {Kind.EXPANSION: "Expansion", Kind.NEW_PRODUCT: "New product"}
TERM_MARGIN = timedelta(days=180)


class Setting(StrEnum):
    SOUND = "sound"
    MISCODED_KIND = "miscoded-kind"
    PRINTED_START = "printed-start"
    UNCLEAR = "unclear"


@dataclass(frozen=True, slots=True)
class Trial:
    row: Row
    setting: Setting
    order: Order  # of one line
    expected: tuple[Verdict | None, int | None]  # verdict and amount at issue


def trials_of(row: Row) -> Iterator[Trial]:
    printed = row.narrative.service_start
    is_stated = row.kind not in (UNSTATED, UNCLEAR)
    # Where the words give no kind, the seller's coding is the truth, and half of such rows get each.
    kind = Kind(row.kind) if is_stated else list(Kind)[crc32(row.id.encode(errors="replace")) % 2]
    if row.kind == UNCLEAR or row.start is None:
        yield Trial(row, Setting.UNCLEAR, _order(row, kind, row.start or printed), (None, None))
        return
    orders = {Setting.SOUND: _order(row, kind, row.start)}
    if is_stated:
        orders[Setting.MISCODED_KIND] = _order(row, kind.other, row.start)
    if row.start != printed:
        orders[Setting.PRINTED_START] = _order(row, kind, printed)
    for setting, order in orders.items():
        [truth] = judge_order(order, corrections=[Correction(kind, row.start)]).lines
        yield Trial(row, setting, order, (truth.verdict, truth.at_issue))


def _order(row: Row, kind: Kind, priced_from: date) -> Order:
    narrative = row.narrative
    days = (narrative.order_date, narrative.service_start, row.start or narrative.service_start)
    term = Term(min(days) - TERM_MARGIN, max(days) + TERM_MARGIN)
    factor = exact_factor(CONVENTION, Span(priced_from, term.end, term.start, 12))
    line = Line(
        number=1,
        sku=SKU,
        item=narrative.item,
        coded_type=TYPES[kind],
        quantity=Decimal(QUANTITY),
        unit_price=from_minor(PRICES[kind], CURRENCY),
        service_start=narrative.service_start,
        coterm_end=term.end,
        factor=Decimal(int(factor * 10_000)).scaleb(-4),
        extended=from_minor(extend(QUANTITY, PRICES[kind], factor, COTERM_ROUNDING), CURRENCY),
        narrative=narrative.text,
    )
    price = Price(SKU, from_minor(PRICES[Kind.EXPANSION], CURRENCY), LIST_PRICE, narrative.item)
    record = PrintedRecord(term=term, schedule=Schedule((price,), DISCOUNT), convention=CONVENTION)
    return Order(number="TRIAL", agreement="TRIAL", order_date=narrative.order_date, lines=(line,), printed=record)
