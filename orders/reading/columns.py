"""The reader that trusts the seller's coding."""

from collections.abc import Sequence

from orders.reading.base import OrderToRead, Reader
from rulebook.engine.readings import SILENCE, NarrativeReading


class ColumnsReader(Reader):
    name = "columns"
    version = "1"

    def read_orders(self, subjects: Sequence[OrderToRead]) -> list[list[NarrativeReading]]:
        return [[SILENCE] * len(subject.order.lines) for subject in subjects]
