"""Which reading of a line counts: a correction, else a record, else the narrative, else the columns."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Generic, TypeVar

from rulebook.engine.facts import Kind, Line, Order, StoredRecord, Term
from rulebook.engine.notes import DOUBT_REASONS, Note, note
from rulebook.engine.readings import Correction, Doubt, NarrativeReading, Source, Stance, Statement

T = TypeVar("T")
BOTH_KINDS = tuple(Kind)


@dataclass(slots=True)
class Settled(Generic[T]):
    """One point of a reading. With a `doubt`, `value` is only for display and any of `candidates` may be true."""

    value: T
    source: Source
    doubt: str = ""
    candidates: tuple[T, ...] = ()


@dataclass(slots=True)
class Reading:
    kind: Settled[Kind | None]
    start: Settled[date]
    notes: list[Note] = field(default_factory=list)


def settle_readings(
    order: Order,
    stored: StoredRecord,
    narratives: Sequence[NarrativeReading],
    corrections: Sequence[Correction],
    recorded_kind: Callable[[Line], Kind | None] | None = None,
) -> list[Reading]:
    """An undated line is read as starting on the order date."""
    readings = []
    by_sku = defaultdict(list)
    for line, narrative, correction in zip(order.lines, narratives, corrections, strict=True):
        notes: list[Note] = []
        recorded = recorded_kind(line) if recorded_kind else _recorded_kind(line, order, stored)
        kind = _kind(line, narrative, correction, recorded, notes)
        start = _start(
            line.service_start or order.order_date, narrative, correction, recorded_start(line, stored), notes
        )
        readings.append(Reading(kind, start, notes))
        if line.quantity > 0 or not recorded_kind:  # since version 2, a credit has no say in this
            by_sku[line.sku.casefold()].append((line, readings[-1]))
    for siblings in by_sku.values():
        if len(siblings) > 1:
            _reconcile_same_sku(siblings)
    return readings


def possible_starts(reading: Reading, term: Term) -> tuple[date, ...]:
    start = reading.start
    if not start.doubt:
        return (start.value,)
    if not start.candidates or (min(start.candidates) < term.start and max(start.candidates) >= term.end):
        return (start.value, term.start, term.end)  # one day inside the term and one outside stand for any day
    return (start.value, *start.candidates)


def _reason(statement: Statement) -> str:
    reason = DOUBT_REASONS[statement.doubt or Doubt.VAGUE]
    return f"{reason} ({statement.detail})" if statement.detail else reason


def _kind(
    line: Line, narrative: NarrativeReading, correction: Correction, recorded: Kind | None, notes: list[Note]
) -> Settled[Kind | None]:
    said, coded = narrative.kind, line.coded_kind
    if correction.kind:
        return Settled(correction.kind, Source.CORRECTION)
    if recorded:
        if said.stance is Stance.STATED and said.value != recorded:
            notes.append(note("record-overrules-narrative", record="entitlement", recorded=recorded, read=said.value))
        return Settled(recorded, Source.RECORD)
    if said.stance is Stance.STATED and said.value:
        return Settled(said.value, Source.NARRATIVE)
    if said.stance is not Stance.SILENT:
        return Settled(coded, Source.NARRATIVE, _reason(said), BOTH_KINDS)
    if coded is None:
        return Settled(None, Source.COLUMN, DOUBT_REASONS[Doubt.TYPE_NOT_UNDERSTOOD], BOTH_KINDS)
    return Settled(coded, Source.COLUMN)


def _start(
    printed: date, narrative: NarrativeReading, correction: Correction, recorded: date | None, notes: list[Note]
) -> Settled[date]:
    said = narrative.start
    if correction.start:
        return Settled(correction.start, Source.CORRECTION)
    if recorded:
        if said.stance is Stance.STATED and said.value != recorded:
            notes.append(note("record-overrules-narrative", record="provisioning", recorded=recorded, read=said.value))
        return Settled(recorded, Source.RECORD)
    if said.stance is Stance.STATED and said.value:
        return Settled(said.value, Source.NARRATIVE)
    if said.stance is not Stance.SILENT:
        shown = said.candidates[0] if said.candidates and printed not in said.candidates else None
        return Settled(shown or printed, Source.NARRATIVE, _reason(said), said.candidates)
    return Settled(printed, Source.COLUMN)


def _recorded_kind(line: Line, order: Order, stored: StoredRecord) -> Kind | None:
    """Loaded entitlements are taken as the whole list of what the customer holds."""
    if stored.entitlements is None:
        return None
    held_since = [
        entitlement.start
        for entitlement in stored.entitlements
        if entitlement.sku.casefold() == line.sku.casefold()
        and entitlement.start < order.order_date <= (entitlement.end or order.order_date)
    ]
    if not held_since:
        return Kind.NEW_PRODUCT
    # An entitlement that began when this backdated line did may be the line itself, so it settles nothing.
    own_starts = {line.service_start, recorded_start(line, stored)}
    return None if own_starts.issuperset(held_since) else Kind.EXPANSION


def recorded_start(line: Line, stored: StoredRecord) -> date | None:
    by_line = {
        each.line: each.available_on for each in stored.provisioning if each.sku.casefold() == line.sku.casefold()
    }
    return by_line.get(line.number) or by_line.get(0)


def _reconcile_same_sku(siblings: list[tuple[Line, Reading]]) -> None:
    """A SKU was either held before the order or not, so its lines cannot be of both kinds."""
    certain = [(line, reading) for line, reading in siblings if not reading.kind.doubt]
    rank = {source: index for index, source in enumerate(Source)}
    best = {
        kind: min((rank[each.kind.source] for _, each in certain if each.kind.value is kind), default=None)
        for kind in Kind
    }
    new, expansion = best[Kind.NEW_PRODUCT], best[Kind.EXPANSION]
    if new is None:
        return
    for line, reading in certain:
        kind = reading.kind
        if expansion is None:
            reading.notes.append(note("same-new-sku", sku=line.sku))
        elif kind.source in (Source.CORRECTION, Source.RECORD):
            continue
        elif kind.value is Kind.EXPANSION and new < expansion:
            reading.kind = Settled(Kind.NEW_PRODUCT, list(Source)[new])
            reading.notes.append(note("same-new-sku", sku=line.sku))
        elif kind.value is (Kind.EXPANSION if new <= expansion else Kind.NEW_PRODUCT):
            reading.kind = Settled(kind.value, kind.source, DOUBT_REASONS[Doubt.SAME_SKU], BOTH_KINDS)
