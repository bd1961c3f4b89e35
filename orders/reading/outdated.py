"""A stored reading of text that the price book has since shown to be only the product's description."""

from collections.abc import Sequence

from orders.reading.narratives import OrderToRead, narrative_of
from orders.reading.order_notes import IN_THE_NOTES, S
from rulebook.engine.readings import Doubt, NarrativeReading, Stance

_OF_OTHER_TEXT = (Doubt.SHORTHAND, Doubt.MODEL_PENDING)  # an item's name, or notes that are still to be read


def without_descriptions(subject: OrderToRead, readings: Sequence[NarrativeReading]) -> list[NarrativeReading]:
    return [
        NarrativeReading(_silenced(reading.kind), _silenced(reading.start))
        if line.narrative and not narrative_of(line, subject).text
        else reading
        for line, reading in zip(subject.order.lines, readings, strict=True)
    ]


def _silenced(said: S) -> S:
    stands = said.stance is Stance.SILENT or IN_THE_NOTES in said.by or said.doubt in _OF_OTHER_TEXT
    return said if stands else type(said)()
