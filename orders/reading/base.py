"""What every reader does."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from orders.reading.narratives import Narrative, OrderToRead, narrative_of
from orders.reading.order_notes import with_notes
from rulebook.engine.readings import NarrativeReading
from rulebook.errors import CotermError

__all__ = ["LineReader", "Narrative", "OrderToRead", "Reader", "ReaderUnavailable", "narrative_of"]


class ReaderUnavailable(CotermError):
    """The reader is unknown, or is not set up. The message says which setting to change."""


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
        narratives = [[narrative_of(line, each) for line in each.order.lines] for each in subjects]
        distinct = list(dict.fromkeys(narrative for order in narratives for narrative in order))
        readings = dict(zip(distinct, self.read(distinct), strict=True))
        return [
            with_notes(subject, [readings[each] for each in order], self.read)
            for subject, order in zip(subjects, narratives, strict=True)
        ]
