"""The digest by which an order's content is known again."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from rulebook.digests import json_digest
from rulebook.engine import facts
from rulebook.fields import day_text, figure_text

# Fields that came after 0.1.0 enter a digest only when set, so that no stored order looks revised.
_LATER_ORDER_FIELDS = ("order_type", "unaccounted", "scanned")
_LATER_LINE_FIELDS = facts.LINE_FIELDS[facts.LINE_FIELDS.index("source_row") + 1 :]


def _set_fields(whole: object, names: Sequence[str]) -> dict[str, object]:
    return {
        name: figure_text(value) if isinstance(value, Decimal) else value
        for name in names
        if (value := getattr(whole, name)) is not None and (value or isinstance(value, Decimal))
    }


def with_factors_as(order: facts.Order, stored: Sequence[Decimal | None]) -> facts.Order | None:
    """The order with these factors, if they differ from its own only in the final zeros that a spreadsheet drops."""
    own = [line.factor for line in order.lines]
    if own != list(stored) or list(map(str, own)) == list(map(str, stored)):
        return None
    lines = (replace(line, factor=factor) for line, factor in zip(order.lines, stored, strict=True))
    return replace(order, lines=tuple(lines))


def content_digest(order: facts.Order, *, later_fields: bool = True) -> str:
    """Covers what the order says, not how its file was laid out or saved. Stored, so it must never change.

    Without `later_fields` it is the digest that 0.1.0, which read none of them, gave the same file.
    """
    printed, schedule = order.printed, order.printed.schedule
    content: list[object] = [
        [order.number, order.agreement, str(order.order_date), order.customer, order.vendor, order.region],
        [order.raised_by, order.sales_notes, figure_text(order.printed_total), order.disagreements],
        [term and [str(term), term.stated_length] for term in (printed.term, printed.initial_term)],
        [printed.convention, printed.rounding, printed.price_period_months, printed.currency],
        schedule and [schedule.price_book, figure_text(schedule.discount_pct)],
        schedule and [[p.sku, p.item, *map(figure_text, (p.protected_price, p.list_price))] for p in schedule.prices],
        [
            [line.number, line.sku, line.item, line.coded_type, line.currency, line.narrative]
            + [day_text(line.service_start), day_text(line.coterm_end), str(line.factor)]
            + [figure_text(line.quantity), figure_text(line.unit_price), figure_text(line.extended)]
            for line in order.lines
        ],
    ]
    later = [_set_fields(order, _LATER_ORDER_FIELDS), *(_set_fields(line, _LATER_LINE_FIELDS) for line in order.lines)]
    if later_fields and any(later):
        content.append(later)
    return json_digest(content, is_trusted=True)
