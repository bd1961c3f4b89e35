"""What every reader is given."""

from dataclasses import dataclass
from datetime import date

from orders.reading.catalogue import sellers_words
from orders.reading.sentences import with_stops
from rulebook.engine.facts import Kind, Line, Order, StoredRecord


@dataclass(frozen=True, slots=True)
class OrderToRead:
    order: Order
    stored: StoredRecord = StoredRecord()
    source_text: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Narrative:
    """One line's text with all that is needed to read it, and nothing about money."""

    text: str
    item: str
    order_date: date
    service_start: date
    coded_kind: Kind | None = None


def narrative_of(line: Line, subject: OrderToRead) -> Narrative:
    """The line's own words, without the price book's description of its product."""
    item = line.item
    if not item and (schedule := subject.stored.schedule or subject.order.printed.schedule):
        price = schedule.price_of(line.sku)
        item = price.item if price else ""
    sku = line.sku.casefold()
    text = line.narrative
    for product in subject.stored.catalogue:
        if product.sku.casefold() == sku:
            added, item = sellers_words(text, product.description), item or product.item
            is_only_its_name = added != text and not sellers_words(added, item)
            text = "" if is_only_its_name else added
    return Narrative(
        text=with_stops(text),
        item=item or line.sku,
        order_date=subject.order.order_date,
        service_start=line.service_start or subject.order.order_date,
        coded_kind=line.coded_kind,
    )
