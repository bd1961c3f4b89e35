"""Why a plain add-on is off."""

from collections.abc import Iterator
from datetime import date
from fractions import Fraction

from rulebook.engine.causes import Case, amount_causes, end_causes
from rulebook.engine.facts import Kind
from rulebook.engine.money import divide, to_minor
from rulebook.engine.notes import Note, note
from rulebook.engine.rules import Verdict
from rulebook.engine.v1.rules import basis_price


def causes_of(case: Case, verdict: Verdict, order_date: date) -> Iterator[Note]:
    if verdict is Verdict.TERM_NOT_COTERMINOUS:
        yield from end_causes(case.line, case.start, case.term, case.agreement)
    elif verdict is Verdict.UNIT_PRICE_NOT_CONTRACTED:
        yield from _price_causes(case)
    elif verdict in (Verdict.PRORATION_MISCOMPUTED, Verdict.EXTENDED_AMOUNT_WRONG):
        yield from amount_causes(case, verdict, order_date)


def _price_causes(case: Case) -> Iterator[Note]:
    list_price = case.price.list_price if case.price else None
    if case.unit_price == basis_price(case.price, case.kind.other, case.agreement):
        yield note("cause-other-basis", kind="a new product" if case.kind is Kind.EXPANSION else "an expansion")
    elif list_price is not None and case.unit_price == to_minor(list_price, case.agreement.currency):
        yield note("cause-list-price")
    elif case.kind is Kind.NEW_PRODUCT and _is_discount_rounded_up(case):
        yield note("cause-rounding", names="rounding the discounted price half up")


def _is_discount_rounded_up(case: Case) -> bool:
    schedule, price = case.agreement.schedule, case.price
    if schedule is None or schedule.discount_pct is None or price is None or price.list_price is None:
        return False
    exact = (to_minor(price.list_price, case.agreement.currency) or 0) * (1 - Fraction(schedule.discount_pct) / 100)
    return case.unit_price == divide(exact.numerator, exact.denominator, half_up=True)
