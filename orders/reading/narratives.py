"""What every reader is given."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from orders.reading.catalogue import sellers_words
from orders.reading.named_lines import LineNames, repeated_sentences, sentences_of
from orders.reading.sentences import with_stops
from rulebook.engine.facts import Kind, Line, Order, StoredRecord


@dataclass(frozen=True)
class OrderToRead:
    order: Order
    stored: StoredRecord = StoredRecord()
    source_text: str = ""

    @cached_property
    def _of_other_lines(self) -> dict[Line, list[str]]:
        """An export repeats an order's note on every row. What it says of one product is not said of the others."""
        lines, found = self.order.lines, defaultdict(list)
        if len(lines) < 2 or not (repeated := repeated_sentences([line.narrative for line in lines])):
            return {}
        names = LineNames({at: (each.number, f"{_item_of(each, self)} {each.sku}") for at, each in enumerate(lines)})
        for sentence, places in repeated.items():
            meant = names.only_meant(sentence)
            for at in places - meant if places & meant else ():
                found[lines[at]].append(sentence)
        return found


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
    item, sku, text = _item_of(line, subject), line.sku.casefold(), line.narrative
    if subject._of_other_lines and (others := subject._of_other_lines.get(line)):
        text = " ".join(each for each in sentences_of(text) if each.rstrip(". ") not in others)
    for product in subject.stored.catalogue:
        if product.sku.casefold() == sku:
            added = sellers_words(text, product.description)
            is_only_its_name = added != text and not sellers_words(added, item)
            text = "" if is_only_its_name else added
    return Narrative(
        text=with_stops(text),
        item=item or line.sku,
        order_date=subject.order.order_date,
        service_start=line.service_start or subject.order.order_date,
        coded_kind=line.coded_kind,
    )


def _item_of(line: Line, subject: OrderToRead) -> str:
    if line.item:
        return line.item
    schedule, sku = subject.stored.schedule or subject.order.printed.schedule, line.sku.casefold()
    if schedule and (price := schedule.price_of(line.sku)) and price.item:
        return price.item
    return next((each.item for each in subject.stored.catalogue if each.sku.casefold() == sku and each.item), "")
