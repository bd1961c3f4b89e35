"""What a form and an export of one order each charge, line against line."""

import re
from collections.abc import Iterator
from datetime import timedelta
from decimal import Decimal
from itertools import product
from typing import NamedTuple

from rulebook.engine.facts import Line, Order
from rulebook.engine.identifiers import may_be_one_customer, number_key
from rulebook.engine.money import resolve_currency

_USUAL_PERIODS = (1, 3, 6, 12, 24, 36)  # the months that a price may buy, where its source does not say
_SIGNED_WITHIN = timedelta(92)  # of its quote
_TAKES_AWAY = re.compile(r"(?i)credit|refund|cancel|reduc|remov")
_CENT = Decimal("0.01")


class LinePair(NamedTuple):
    """A line that only one source has is paired with None."""

    form: Line | None
    export: Line | None
    differs: tuple[str, ...] = ()

    @property
    def agrees(self) -> bool:
        return self.form is not None and self.export is not None and not self.differs


def pair_lines(form: Order, export: Order) -> list[LinePair]:
    """In the form's order. A bundle's free parts count only where both sources list them."""
    left: dict[str, list[Line]] = {}
    for line in export.lines:
        left.setdefault(line.sku.casefold(), []).append(line)
    pairs: dict[int, LinePair] = {}
    for only_equal in (True, False):  # equal lines first, so that one changed line does not shift the rest
        for place, line in enumerate(form.lines):
            others = [] if place in pairs else left.get(line.sku.casefold(), [])
            for at, other in enumerate(others):
                differs = tuple(_differences(line, form, other, export))
                if not (only_equal and differs):
                    pairs[place] = LinePair(line, others.pop(at), differs)
                    break
    paired = [pairs.get(place) or LinePair(line, None) for place, line in enumerate(form.lines)]
    paired += [LinePair(None, line) for lines in left.values() for line in lines]
    return [pair for pair in paired if not _is_a_free_part(pair)]


def differences(form: Order, export: Order) -> Iterator[str]:
    if number_key(form.agreement) != number_key(export.agreement):
        yield f"the form is on agreement {form.agreement} and the export on {export.agreement}"
    if not may_be_one_customer(form.customer, export.customer):
        yield f"the form is for {form.customer} and the export for {export.customer}"
    if ("renewal" in form.order_type.lower()) != ("renewal" in export.order_type.lower()):
        yield "only one of them is a renewal"
    if abs(form.order_date - export.order_date) > _SIGNED_WITHIN:
        yield f"the form is dated {form.order_date} and the export {export.order_date}"
    for pair in pair_lines(form, export):
        if pair.form and pair.differs:
            yield f"{pair.form.sku} differs in {', '.join(pair.differs)}"
        elif pair.form and not pair.export:
            yield f"{pair.form.sku} is only on the form"
        elif pair.export and not pair.form:
            yield f"{pair.export.sku} is only in the export"


def _is_a_free_part(pair: LinePair) -> bool:
    lines = [line for line in (pair.form, pair.export) if line]
    return len(lines) == 1 and bool(lines[0].bundled) and not lines[0].extended


def _differences(one: Line, its_order: Order, other: Line, other_order: Order) -> Iterator[str]:
    if one.quantity != other.quantity:
        yield "quantity"
    if one.quantity > 0 and bool(_TAKES_AWAY.search(one.coded_type)) != bool(_TAKES_AWAY.search(other.coded_type)):
        yield "type"
    if not _may_be_one_price(one, other) or _is_a_yearly_price_called_otherwise(one, other):
        yield "unit price"
    elif one.unit_price == other.unit_price and one.factor and other.factor and abs(one.factor - other.factor) > _CENT:
        yield "factor"
    if one.service_start and other.service_start and one.service_start != other.service_start:
        yield "start"
    if one.coterm_end and other.coterm_end and one.coterm_end != other.coterm_end:
        yield "end"
    if one.extended != other.extended:
        yield "amount"
    its, others = one.currency or its_order.printed.currency, other.currency or other_order.printed.currency
    if its and others and resolve_currency(its, others) != resolve_currency(others, its):
        yield "currency"


def _may_be_one_price(one: Line, other: Line) -> bool:
    """A price may be printed by the month, by the year or for the line's whole span."""
    if one.unit_price is None or other.unit_price is None:
        return _may_prorate_to(*((other, one) if one.unit_price is None else (one, other)))
    if (one.factor and one.factor == other.factor) or not (one.service_start and other.service_start):
        return one.unit_price == other.unit_price
    if _is_for_the_span(one) != _is_for_the_span(other):
        return True  # the amounts decide
    return any(
        abs(one.unit_price * others - other.unit_price * its) < _CENT * max(its, others)
        for its, others in _periods(one, other)
    )


def _is_a_yearly_price_called_otherwise(one: Line, other: Line) -> bool:
    """Only one gives the price a period, and the amount is about what it would be by the year."""
    periods = {one.price_period_months, other.price_period_months}
    if one.unit_price != other.unit_price or len(periods) < 2 or periods.isdisjoint((1, 3)):
        return False
    if not (one.unit_price and one.service_start and one.coterm_end):
        return False
    by_the_year = abs(one.quantity * one.unit_price) * ((one.coterm_end - one.service_start).days + 1) / 365
    return abs(abs(one.extended) - by_the_year) < by_the_year / 4


def _may_prorate_to(line: Line, prorated: Line) -> bool:
    """`prorated` prints only a price for its span. Where no factor links the two prices, the amounts decide."""
    price, wanted, factor = line.unit_price, prorated.prorated_unit_price, prorated.factor
    if price is None or _is_for_the_span(line):
        own = line.prorated_unit_price if price is None else price
        return own is None or wanted is None or abs(own - wanted) <= _CENT
    if wanted is None or not factor:
        return True
    last_place = Decimal(1).scaleb(min(int(factor.as_tuple().exponent), -2))
    for its, others in _periods(line, prorated):
        whole = abs(price) * others / its
        if abs(whole * factor - abs(wanted)) <= whole * last_place + _CENT * (1 + factor * others / its):
            return True
    return False


def _is_for_the_span(line: Line) -> bool:
    return line.unit_price is not None and line.unit_price * line.quantity == line.extended


def _periods(one: Line, other: Line) -> Iterator[tuple[int, int]]:
    its, others = ((line.price_period_months,) if line.price_period_months else _USUAL_PERIODS for line in (one, other))
    return product(its, others)
