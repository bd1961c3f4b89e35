"""What holds an order, whatever its lines come to."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta

from rulebook.engine.agreement import Agreement
from rulebook.engine.facts import OUTDATED, Order, Schedule, StoredRecord
from rulebook.engine.findings import LineFinding
from rulebook.engine.identifiers import may_be_one_customer, name_key, quotes
from rulebook.engine.notes import Note, note

_SIGNED_AHEAD = timedelta(days=92)  # an add-on may be ordered in the quarter before its term begins


def order_notes(
    order: Order, stored: StoredRecord, agreement: Agreement, lines: Sequence[LineFinding]
) -> Iterator[Note]:
    for detail in (each for each in order.unaccounted if not _quotes_the_price_book(each, order, stored)):
        yield note("held-outdated" if detail.startswith(OUTDATED) else "held-unaccounted", detail=detail)
    for conflict in stored.conflicts:
        yield note(conflict.code, detail=conflict.detail)
    if stored.subscription and not may_be_one_customer(order.customer, stored.subscription.customer):
        yield note("held-customer", printed=order.customer, stored=stored.subscription.customer)
    if len({line.sku.casefold() for line in order.lines}) < len(order.lines):
        yield from _repeated_lines(order)
    if agreement.schedule:
        yield from _misnamed_lines(order, agreement.schedule)
    term, day = agreement.term, order.order_date
    if term and not term.start - _SIGNED_AHEAD <= day <= term.end and not any(line.fails for line in lines):
        yield note("held-order-date", day=day, term=term)
    if order.scanned:
        yield note("scanned")


def _quotes_the_price_book(detail: str, order: Order, stored: StoredRecord) -> bool:
    """Intake has no records, so it may take a figure in a product's own description for a charge."""
    quoted_lines = [line for line in order.lines if quotes(detail, line.narrative)]
    described = {product.sku.casefold(): product.description for product in stored.catalogue}
    is_the_books = all(_adds_nothing(line.narrative, described.get(line.sku.casefold(), "")) for line in quoted_lines)
    return bool(quoted_lines) and is_the_books and not quotes(detail, order.sales_notes)


def _adds_nothing(text: str, description: str) -> bool:
    """Whether it is the description, repeated or cut short, whatever its punctuation."""
    said, wanted = ("".join(filter(str.isalnum, each.casefold())) for each in (text, description))
    return bool(said and wanted) and (wanted * (len(said) // len(wanted) + 1)).startswith(said)


def _misnamed_lines(order: Order, schedule: Schedule) -> Iterator[Note]:
    for line in order.lines:
        own = schedule.price_of(line.sku) if line.item else None
        if not own or own.item in ("", line.item) or name_key(own.item) == name_key(line.item):
            continue
        if other := next((each for each in schedule.prices if name_key(each.item) == name_key(line.item)), None):
            yield note("held-item-name", number=line.number, sku=line.sku, item=line.item, other=other.sku)


def _repeated_lines(order: Order) -> Iterator[Note]:
    alike = defaultdict(list)
    for line in order.lines:
        figures = line.quantity, line.unit_price, line.prorated_unit_price, line.extended
        if not (line.bundled and not line.extended):  # two bundles may include the same thing
            words = line.sku.casefold(), name_key(line.narrative).rstrip(".!"), line.group
            alike[figures, line.service_start, line.coterm_end, words].append(str(line.number))
    for numbers in alike.values():
        if len(numbers) > 1:
            yield note("held-repeated-line", numbers=", ".join(numbers))
