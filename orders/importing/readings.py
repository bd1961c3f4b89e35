"""The readings that a batch's checks rest on."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from django.db.models import prefetch_related_objects

from orders.checking.checks import ReadBy, ReadRevision
from orders.importing.arrivals import Arrival, Received
from orders.importing.history import History
from orders.models import LaterSource
from orders.reading.base import OrderToRead, Reader
from rulebook.engine.facts import Line, Order, StoredRecord
from rulebook.engine.readings import Doubt, NarrativeReading, Stance
from rulebook.lookup import stored_records

if TYPE_CHECKING:
    from orders.importing.receiving import Plan

_OF_THE_WORDS = (Doubt.VAGUE, Doubt.AMBIGUOUS_DATE, Doubt.CONFLICT, Doubt.ORDER_NOTES)  # and not of the reader
_NOT_READ = NarrativeReading.unread(Doubt.CONFLICT, detail="the order changed during its import; check it again")


class Readings:
    """Reads all that a plan needs, outside the lock. It is kept by content, so it outlasts a change of plan."""

    def __init__(self, reader: Reader, plan: "Plan", due: Sequence[History]) -> None:
        self._read_by = ReadBy.reader(reader)
        wanted = _to_read(plan, due)
        records = stored_records([order for order, _ in wanted.values()])
        pairs = zip(wanted.values(), records, strict=True)
        subjects = [OrderToRead(order, record, text) for (order, text), record in pairs]
        self._records = dict(zip(wanted, records, strict=True))
        self._narratives = dict(zip(wanted, reader.read_orders(subjects), strict=True))

    def cover(self, plan: "Plan", due: Sequence[History]) -> bool:
        return self._narratives.keys() >= _to_read(plan, due).keys()

    def note_sources(self, plan: "Plan") -> None:
        """Puts on each of the plan's second sources what it says."""
        for each in plan.received:
            if source := _counterpart(each):
                order = each.draft.order
                read = self._of(source.content_digest, order)
                source.telling_words, source.statements = _telling_words(order, read), _statements(order, read)

    def subjects(self, plan: "Plan", due: Sequence[History]) -> list[ReadRevision]:
        """Each order's current revision, as read. It also notes what the plan's second sources say."""
        self.note_sources(plan)
        given = _given(plan)
        kept = [each.state for each in due if each.state and each.number not in given]
        prefetch_related_objects(kept, "current_check__lines", "current_check__revision__lines")
        return [self._subject(history, given.get(history.number)) for history in due]

    def records_of(self, subjects: Sequence[ReadRevision]) -> list[StoredRecord] | None:
        """The records that they were read with, if all of them were read here."""
        digests = [each.revision.content_digest for each in subjects]
        return [self._records[each] for each in digests] if self._records.keys() >= set(digests) else None

    def _subject(self, history: History, given: Order | None) -> ReadRevision:
        revision = history.current
        if not given and history.check:
            return ReadRevision.as_in(history.check)
        order = given or history.order
        return ReadRevision(revision, history.lines, order, self._of(revision.content_digest, order), self._read_by)

    def _of(self, digest: str, order: Order) -> list[NarrativeReading]:
        return self._narratives.get(digest) or [_NOT_READ] * len(order.lines)


def _to_read(plan: "Plan", due: Sequence[History]) -> dict[str, tuple[Order, str]]:
    """Each order with its source's text, by its content's digest."""
    given, wanted = _given(plan), {}
    for history in due:
        if history.number in given or not (history.state and history.state.current_check_id):
            order = given.get(history.number) or history.order
            wanted[history.current.content_digest] = (order, history.current.source_text)
    for each in plan.received:
        if source := _counterpart(each):
            wanted.setdefault(source.content_digest, (each.draft.order, source.source_text))
    return wanted


def _given(plan: "Plan") -> dict[str, Order]:
    """The orders whose current revision is in the batch. They are read afresh, and cite the rows as just given."""
    given: dict[str, Order] = {}
    for each in plan.received:
        if each.is_new or (each.arrival is Arrival.ALREADY_STORED and each.is_its_content):
            given.setdefault(each.revision.order, each.draft.order)
    return given


def _counterpart(received: Received) -> LaterSource | None:
    return received.source if received.source and received.source.role != LaterSource.Role.CLASH else None


def _telling_words(order: Order, readings: Sequence[NarrativeReading]) -> list[str] | None:
    said = (_words(line, each, order) for line, each in zip(order.lines, readings, strict=True))
    return list(dict.fromkeys(filter(None, said))) or None


def _statements(order: Order, readings: Sequence[NarrativeReading]) -> dict[str, dict[str, str]] | None:
    stated: dict[str, dict[str, str]] = {}
    for line, reading in zip(order.lines, readings, strict=True):
        for point, said in (("kind", reading.kind), ("start", reading.start)):
            if said.stance is Stance.STATED and said.value:
                stated.setdefault(str(line.number), {})[point] = str(said.value)
        if reading.start.doubt in _OF_THE_WORDS:
            stated.setdefault(str(line.number), {})["doubt"] = str(reading.start.doubt)
    return stated or None


def _words(line: Line, reading: NarrativeReading, order: Order) -> str:
    """What the line's words say, unless they leave its columns standing."""
    start, kind = reading.start, reading.kind
    if start.stance is Stance.DOUBTFUL or (start.stance is Stance.STATED and start.value != line.service_start):
        return start.quote or line.narrative or order.sales_notes
    if kind.stance is Stance.STATED and line.coded_kind not in (None, kind.value):
        return kind.quote or line.narrative
    return ""
