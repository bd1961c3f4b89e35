"""A line's shape, from the vendor's records and its quantity's sign. A line of no known shape is held by name."""

import re
from collections.abc import Iterator
from enum import StrEnum
from functools import lru_cache

from rulebook.engine.agreement import Agreement
from rulebook.engine.conventions import CONVENTIONS
from rulebook.engine.facts import Charge, Line, Order, StoredRecord
from rulebook.engine.money import ROUNDINGS, minor_places, resolve_currency
from rulebook.engine.notes import Note, note
from rulebook.engine.v2.figures import in_minor, places_of
from rulebook.engine.v2.sku_record import SkuRecord


class Shape(StrEnum):
    ADDITION = "addition"
    REDUCTION = "reduction"
    ONE_TIME = "one-time"
    USAGE = "usage"
    PERCENTAGE = "percentage"
    BUNDLED = "bundled"
    UNLISTED = "unlisted"  # its SKU is not on record, so only its dates can be judged


NOT_PRORATED = (Shape.ONE_TIME, Shape.USAGE)
_SHAPE_OF_CHARGE = {
    Charge.ONE_TIME: Shape.ONE_TIME,
    Charge.USAGE: Shape.USAGE,
    Charge.PERCENT_OF_TOTAL: Shape.PERCENTAGE,
}
_RENEWAL = re.compile(r"renew|extension|evergreen")
_TAKES_AWAY = re.compile(
    r"reduc|credit(?!.*pack)|cancel|remov|terminat|refund|down.?(?:grad|sell|siz)|decreas|contraction|churn|return"
    r"|rebate|revers|suspen|drop|discount|true.?down"
)
_CLAIMS = {
    Charge.ONE_TIME: re.compile(r"(?:one|once).?(?:time|off)|non.?recurring|^fee$"),
    Charge.USAGE: re.compile(r"usage|overage|metered"),
}


def shape_of(line: Line, record: SkuRecord) -> Shape:
    if not record.is_known:
        return Shape.UNLISTED
    if line.bundled and not line.extended:
        return Shape.BUNDLED
    return _SHAPE_OF_CHARGE.get(record.charge) or (Shape.REDUCTION if line.quantity < 0 else Shape.ADDITION)


def agreement_holds(order: Order, stored: StoredRecord, agreement: Agreement, any_sku_known: bool) -> Iterator[Note]:
    """These hold every line."""
    if _RENEWAL.search(order.order_type.lower()):
        yield note("held-renewal")
    elif _meaning_of(order.order_type)[1] and all(line.quantity > 0 for line in order.lines):
        yield note("held-type", type=order.order_type)
    if stored.subscription and stored.subscription.evergreen:
        yield note("held-evergreen")
    elif agreement.term is None:
        yield note("held-no-term")
    elif agreement.convention not in CONVENTIONS:
        unknown = f'not known: "{agreement.convention}"'
        yield note("held-convention", problem=unknown if agreement.convention else "missing")
    if len(stored.price_books) > 1:
        yield note("held-price-book", currency=agreement.currency, names=", ".join(stored.price_books))
    elif not (agreement.schedule or stored.price_books or any_sku_known):
        yield note("held-no-schedule")
    if agreement.rounding not in ROUNDINGS:
        yield note("held-rounding", rounding=agreement.rounding)


def shape_holds(
    line: Line, shape: Shape, record: SkuRecord, order: Order, stored: StoredRecord, agreement: Agreement
) -> Iterator[Note]:
    """These come before any rule."""
    if line.unsure:
        yield note("held-unsure", detail=line.unsure)
    renews, takes_away, typed_charge = _meaning_of(line.coded_type)
    if renews:
        yield note("held-renewal")
    elif takes_away and line.quantity > 0:
        yield note("held-type", type=line.coded_type)
    claimed = line.charge or typed_charge
    if claimed and claimed != record.charge and (shape is not Shape.UNLISTED or claimed != Charge.RECURRING):
        if shape is Shape.UNLISTED:
            yield note("held-sku", sku=line.sku)
        else:
            yield note("held-charge", claimed=claimed, sku=line.sku, recorded=record.charge)
    elif record.charge is not Charge.ONE_TIME:
        yield from _date_holds(line, order, stored, agreement)
    if record.product and record.product.unsupported and shape is not Shape.BUNDLED:
        yield note("held-pricing", sku=line.sku, detail=record.product.unsupported)
    if shape is Shape.BUNDLED and not any(each.extended > 0 for each in order.lines):
        yield note("held-bundle")
    if shape is Shape.BUNDLED and line.quantity < 0 and record.is_paid_for:
        yield note("held-bundled-removal", sku=line.sku)
    yield from _figure_holds(line, shape, record, agreement)


@lru_cache(maxsize=256)
def _meaning_of(coded_type: str) -> tuple[bool, bool, Charge | None]:
    words = coded_type.lower()
    claim = next((charge for charge, pattern in _CLAIMS.items() if pattern.search(words)), None)
    return bool(_RENEWAL.search(words)), bool(_TAKES_AWAY.search(words)), claim


def _date_holds(line: Line, order: Order, stored: StoredRecord, agreement: Agreement) -> Iterator[Note]:
    if line.service_start is None or line.coterm_end is None:
        yield note("held-undated", sku=line.sku)
    elif agreement.term and line.coterm_end < agreement.term.start:
        for term in (*stored.terms, order.printed.initial_term):
            if term and term.covers(line.service_start) and term.covers(line.coterm_end):
                yield note("held-earlier-term", term=term)
                return


def _figure_holds(line: Line, shape: Shape, record: SkuRecord, agreement: Agreement) -> Iterator[Note]:
    quantity = line.quantity
    if not quantity or (quantity != int(quantity) and record.charge is not Charge.ONE_TIME):
        yield note("held-quantity", quantity=f"{quantity:f}")
    elif quantity < 0 and shape in _SHAPE_OF_CHARGE.values():
        yield note("held-negative", figure="quantity")
    prices = [price for price in (line.unit_price, line.prorated_unit_price) if price is not None]
    if not prices:
        yield note("held-unsure", detail="it has no price.")
    elif min(prices) < 0 and shape is not Shape.PERCENTAGE:
        yield note("held-negative", figure="price")
    currency = resolve_currency(line.currency, agreement.currency)
    if currency != agreement.currency:
        yield note("held-currency", line_currency=currency, currency=agreement.currency)
    if line.unit_price is not None and _is_finer_than_recorded(line, record, currency):
        yield note("held-precision", figure="The unit price", currency=currency)
    if not isinstance(in_minor(line.extended, currency), int):
        yield note("held-precision", figure="The extended amount", currency=currency)


def _is_finer_than_recorded(line: Line, record: SkuRecord, currency: str) -> bool:
    if line.unit_price is None or isinstance(in_minor(line.unit_price, currency), int):
        return False
    if record.charge is Charge.PERCENT_OF_TOTAL or line.price_period_months not in (None, record.months):
        return False  # such a price is only a figure for display
    recorded = [price for step in record.steps for price in (step.protected_price, step.list_price)]
    recorded += [each.unit_price for each in (record.contracted, record.exception, *(record.holdings or ())) if each]
    recorded.append(record.product.list_price if record.product else None)
    finest = max([minor_places(currency), *(places_of(price.normalize()) for price in recorded if price)])
    return places_of(line.unit_price.normalize()) > finest
