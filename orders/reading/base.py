"""What every reader is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from rulebook.engine.facts import Kind, Line, Order, StoredRecord
from rulebook.engine.readings import NarrativeReading
from rulebook.errors import CotermError


class ReaderUnavailable(CotermError):
    """The reader is unknown, or is not set up. The message says which setting to change."""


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
    item = line.item
    if not item and (schedule := subject.stored.schedule or subject.order.printed.schedule):
        price = schedule.price_of(line.sku)
        item = price.item if price else ""
    return Narrative(
        text=line.narrative,
        item=item or line.sku,
        order_date=subject.order.order_date,
        service_start=line.service_start or subject.order.order_date,
        coded_kind=line.coded_kind,
    )


class Reader(ABC):
    name: str
    version: str  # changes whenever the same text could be read differently
    recognizer_set = ""  # names the ratified recognizers that apply, if any
    calls_a_model = False

    @abstractmethod
    def read_orders(self, subjects: Sequence[OrderToRead]) -> list[list[NarrativeReading]]:
        """One reading for each line of each order, in order. Never called inside a transaction."""


class LineReader(Reader):
    """A reader that judges each narrative alone."""

    @abstractmethod
    def read(self, narratives: Sequence[Narrative]) -> list[NarrativeReading]: ...

    def read_orders(self, subjects: Sequence[OrderToRead]) -> list[list[NarrativeReading]]:
        readings = iter(self.read([narrative_of(line, each) for each in subjects for line in each.order.lines]))
        return [[next(readings) for _ in each.order.lines] for each in subjects]
