"""How a recognizer's statement and the reader's are made into one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from orders.reading.base import Narrative, OrderToRead, Reader, narrative_of
from orders.reading.order_notes import with_notes
from orders.reading.recognizers.recognizer import BY_RECOGNIZER, Recognizer, S
from rulebook.engine.readings import SILENCE, Doubt, KindStatement, NarrativeReading, Stance, StartStatement

# Knowing a phrase lifts no other doubt: not a contradiction, and not text that was never judged.
_LIFTED = (Doubt.VAGUE, Doubt.WEAK_EVIDENCE)


def apply_recognizers(
    recognizers: Sequence[Recognizer], narrative: Narrative, reading: NarrativeReading
) -> NarrativeReading:
    """For each point, the first recognizer that matches wins. A phrase that its guards decline leaves doubt."""
    present = [each for each in recognizers if each.occurs_in(narrative.text)]
    matches = [each.read(narrative) for each in present]
    if not matches:
        return reading
    text, quotes = narrative.text, [said.quote for each in matches for said in (each.kind, each.start)]
    # Words that the desk uses for availability are no evidence of kind, whatever the reader made of them.
    kind_explained = (
        any(_overlap(reading.kind.quote, quote, text) for quote in quotes) and reading.kind.doubt is not None
    )
    kind = _combined(reading.kind, (each.kind for each in matches), text, explained=kind_explained)
    start = _combined(reading.start, (each.start for each in matches), text)
    for declined in (each.declined(narrative) for each in present):
        kind = _kind_beside(kind, declined.kind, narrative)
        start = _start_beside(start, declined.start, narrative)
    return NarrativeReading(kind, start)


def _kind_beside(read: KindStatement, declined: KindStatement, narrative: Narrative) -> KindStatement:
    """A declined phrase matters unless it means the kind that stands anyway."""
    if declined.stance is Stance.SILENT or read.doubt not in (None, *_LIFTED):
        return read
    agrees = declined.value is not None and declined.value is (read.value or narrative.coded_kind)
    return read if agrees else declined


def _start_beside(read: StartStatement, declined: StartStatement, narrative: Narrative) -> StartStatement:
    if declined.stance is Stance.SILENT or read.doubt not in (None, *_LIFTED):
        return read
    standing = read.candidates if read.doubt else (read.value or narrative.service_start,)
    if declined.candidates and set(declined.candidates) <= set(standing):
        return read
    days = sorted({*standing, *declined.candidates}) if standing and declined.candidates else ()
    return replace(declined, candidates=tuple(days))


def without_withdrawn(reading: NarrativeReading, in_force: Sequence[Recognizer]) -> NarrativeReading:
    """A stored reading, with doubt in place of each statement by a recognizer that is not in force."""

    def point(said: S) -> S:
        is_withdrawn = said.by.startswith(BY_RECOGNIZER) and not any(said.by.startswith(each.by) for each in in_force)
        return type(said)(stance=Stance.DOUBTFUL, doubt=Doubt.WITHDRAWN, quote=said.quote) if is_withdrawn else said

    return NarrativeReading(point(reading.kind), point(reading.start))


def teach(
    recognizers: Sequence[Recognizer], subject: OrderToRead, readings: Sequence[NarrativeReading]
) -> list[NarrativeReading]:
    """One order's readings, with the recognizers applied to its narratives, its names and its notes."""
    taught = []
    for line, reading in zip(subject.order.lines, readings, strict=True):
        narrative = narrative_of(line, subject)
        reading = apply_recognizers(recognizers, narrative, reading)
        for name in filter(None, (line.item, line.group)):
            reading = _minding_a_name(recognizers, replace(narrative, text=name), reading)
        taught.append(reading)

    def read(notes: Sequence[Narrative]) -> list[NarrativeReading]:
        return [apply_recognizers(recognizers, each, SILENCE) for each in notes]

    return with_notes(subject, taught, read, wishes_too=True)


def _minding_a_name(recognizers: Sequence[Recognizer], name: Narrative, reading: NarrativeReading) -> NarrativeReading:
    """A phrase in an item or a group may be only the product's name, so it can hold the line but not change it."""
    kind, start = reading.kind, reading.start
    for doubted in (each.doubted(name) for each in recognizers if each.occurs_in(name.text)):
        kind, start = _kind_beside(kind, doubted.kind, name), _start_beside(start, doubted.start, name)
    return NarrativeReading(kind, start)


def _combined(read: S, matches: Iterable[S], text: str, *, explained: bool = False) -> S:
    taught = next((each for each in matches if each.stance is not Stance.SILENT), None)
    if taught is None or (read.stance is Stance.DOUBTFUL and taught.stance is Stance.DOUBTFUL):
        return read
    if read.stance is Stance.SILENT or taught.stance is Stance.DOUBTFUL:
        return taught
    same_words = explained or _overlap(read.quote, taught.quote, text)
    if read.stance is Stance.DOUBTFUL:
        lifted = same_words or not read.quote or _only_a_guess(read, taught)  # a doubt about other words stands
        return taught if read.doubt in _LIFTED and lifted else read
    if read.value == taught.value:
        return read
    if same_words:  # the reader misread the desk's wording
        return taught
    return replace(taught, stance=Stance.DOUBTFUL, doubt=Doubt.CONFLICT)


def _only_a_guess(read: S, taught: S) -> bool:
    """A reader that knows none of the words still leans to some kind. Another date is never a mere guess."""
    is_faint = isinstance(read, KindStatement) and (read.confidence or 0) < 50
    return read.doubt is Doubt.WEAK_EVIDENCE and (is_faint or read.value == taught.value)


def _overlap(one: str, other: str, text: str) -> bool:
    at, other_at = text.find(one), text.find(other)
    return bool(one and other) and at >= 0 and at < other_at + len(other) and other_at < at + len(one)


class TaughtReader(Reader):
    """A reader with recognizers applied to what it reads."""

    def __init__(self, reader: Reader, recognizers: Sequence[Recognizer], recognizer_set: str) -> None:
        self.reader, self.recognizers, self.recognizer_set = reader, recognizers, recognizer_set
        self.name, self.version, self.calls_a_model = reader.name, reader.version, reader.calls_a_model

    def read_orders(self, subjects: Sequence[OrderToRead]) -> list[list[NarrativeReading]]:
        readings = self.reader.read_orders(subjects)
        return [self.apply(subject, each) for subject, each in zip(subjects, readings, strict=True)]

    def apply(self, subject: OrderToRead, readings: Sequence[NarrativeReading]) -> list[NarrativeReading]:
        return teach(self.recognizers, subject, readings)
