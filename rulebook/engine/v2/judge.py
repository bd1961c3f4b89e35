"""An order's lines, judged together. Doubt holds a line only where it matters."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from rulebook.engine.agreement import Agreement
from rulebook.engine.facts import Kind, Order, StoredRecord
from rulebook.engine.findings import LineFinding
from rulebook.engine.notes import Note, note
from rulebook.engine.precedence import BOTH_KINDS, possible_starts, settle_readings
from rulebook.engine.readings import Correction, NarrativeReading, Source
from rulebook.engine.rules import AT_ISSUE_IN_FULL
from rulebook.engine.v2.amendment import Amendment, Row, relate
from rulebook.engine.v2.case import Case, case_for
from rulebook.engine.v2.figures import Exact, exact
from rulebook.engine.v2.remarks import remarks_on
from rulebook.engine.v2.rules import Ruling, rule_on
from rulebook.engine.v2.shapes import Shape, agreement_holds, shape_holds, shape_of
from rulebook.engine.v2.sku_record import sku_records

_ANY_QUANTITY = 10**15
_TURN = {Shape.REDUCTION: 1, Shape.PERCENTAGE: 2}  # each rests on the lines judged before it


class Judged(NamedTuple):
    finding: LineFinding
    shape: Shape
    case: Case | None  # None if it was held before any rule


def judge_lines(
    order: Order,
    stored: StoredRecord,
    agreement: Agreement,
    narratives: Sequence[NarrativeReading],
    corrections: Sequence[Correction],
) -> tuple[LineFinding, ...]:
    return tuple(each.finding for each in work_out(order, stored, agreement, narratives, corrections))


def work_out(
    order: Order,
    stored: StoredRecord,
    agreement: Agreement,
    narratives: Sequence[NarrativeReading],
    corrections: Sequence[Correction],
) -> list[Judged]:
    """An order's own copy of a schedule may fill a gap in the stored prices, but never overrule them."""
    judged = _work_out(order, stored, agreement, narratives, corrections)
    has_prices = stored.catalogue or stored.contracted or stored.entitlements
    if agreement.schedule is None or agreement.schedule_is_stored or not has_prices:
        return judged
    on_record = _work_out(order, stored, replace(agreement, schedule=None), narratives, corrections)
    return [_unless_overruling(each, other.finding) for each, other in zip(judged, on_record, strict=True)]


def _unless_overruling(judged: Judged, on_record: LineFinding) -> Judged:
    found = judged.finding
    if found.held or on_record.held or (found.verdict, found.at_issue) == (on_record.verdict, on_record.at_issue):
        return judged
    hold = note("held-printed-price", sku=found.line.sku)
    return Judged(replace(found, verdict=None, at_issue=None, notes=(hold,)), judged.shape, None)


def _work_out(
    order: Order,
    stored: StoredRecord,
    agreement: Agreement,
    narratives: Sequence[NarrativeReading],
    corrections: Sequence[Correction],
) -> list[Judged]:
    rows = _rows(order, stored, agreement, narratives, corrections)
    if agreement.term is None:
        return [_judged(row, None, Ruling(None, None), row.holds) for row in rows]
    amendment = Amendment(order, stored, agreement, agreement.term, rows)
    for row in rows:
        if row.shape is Shape.REDUCTION and not row.holds:  # a swap weighs all its credits
            owed = case_for(amendment, row, Kind.EXPANSION, row.reading.start.value, 0).owed
            row.owed = owed and -owed
    judged = {id(row): _judge(amendment, row) for row in sorted(rows, key=lambda row: _TURN.get(row.shape, 0))}
    return [judged[id(row)] for row in rows]


def _rows(
    order: Order,
    stored: StoredRecord,
    agreement: Agreement,
    narratives: Sequence[NarrativeReading],
    corrections: Sequence[Correction],
) -> list[Row]:
    records = sku_records(order, stored, agreement)
    first_day = agreement.term.start if agreement.term else order.order_date
    kinds = {sku: record.recorded_kind(order.order_date, first_day) for sku, record in records.items()}
    readings = settle_readings(order, stored, narratives, corrections, lambda line: kinds[line.sku.casefold()])
    common = list(agreement_holds(order, stored, agreement, any(record.is_known for record in records.values())))
    rows = []
    for line, reading in zip(order.lines, readings, strict=True):
        record = records[line.sku.casefold()]
        shape = shape_of(line, record)
        holds = [*common, *shape_holds(line, shape, record, order, stored, agreement)]
        rows.append(Row(line, record, shape, reading, holds and list(dict.fromkeys(holds))))
    relate(rows)
    return rows


def _judged(row: Row, case: Case | None, ruling: Ruling, notes: Sequence[Note]) -> Judged:
    kind, start = row.reading.kind, row.reading.start
    day = (case.start if case else start.value) if row.line.service_start else None
    if row.reading.notes:
        notes = (*notes, *(each for each in row.reading.notes if not (each.code == "same-new-sku" and row.follows)))
    finding = LineFinding(row.line, kind.value, kind.source, day, start.source, *ruling[:2], tuple(notes))
    return Judged(finding, row.shape, case)


def _judge(amendment: Amendment, row: Row) -> Judged:
    if row.holds:
        return _judged(row, None, Ruling(None, None), row.holds)
    kinds, starts = _possible_kinds(row), _possible_starts(amendment, row)
    cases = {
        (kind, start, at): case_for(amendment, row, kind, start, held)
        for kind in kinds
        for start in starts
        for at, held in enumerate(_possible_holdings(row, kind, start))
    }
    case = cases[kinds[0], starts[0], 0]
    ruling = rule_on(case)
    holds = _doubts_that_matter(row, cases) if len(cases) > 1 else []
    if ruling.verdict not in AT_ISSUE_IN_FULL and _steps_up_early(amendment, row):
        holds.append(note("held-start", reason="a ramp's step is given a start before the step that it follows ends"))
    if holds:
        ruling, notes = Ruling(None, None), [ruling.note, *holds] if ruling.note and ruling.note.holds else holds
    else:
        notes = list(remarks_on(case, ruling))
        points = (("kind", kinds), ("effective start", starts)) if ruling.verdict else ()
        notes += [note("doubt-immaterial", point=point) for point, options in points if len(options) > 1]
    if not holds and case.owed is not None:
        row.owed = case.sign * case.owed
        row.is_priced = ruling.verdict is not None and ruling.verdict not in AT_ISSUE_IN_FULL
    return _judged(row, case, ruling, notes)


def _steps_up_early(amendment: Amendment, row: Row) -> bool:
    """A start that the whole run is given moves only its first row. One for a later row alone would move two."""
    start = row.reading.start
    if not row.follows or start.source is Source.CORRECTION or start.value >= (row.line.service_start or date.min):
        return False
    firsts = (each for each in amendment.rows if each.record is row.record and not each.follows)
    return all(each.reading.start.value != start.value for each in firsts)


def _possible_kinds(row: Row) -> tuple[Kind, ...]:
    """The settled one first. Only some shapes have a basis that depends on it."""
    kind = row.reading.kind
    if row.shape is Shape.ONE_TIME:  # it is bought afresh, unless the schedule protects a price for buying more
        is_protected = any(step.protected_price is not None for step in row.record.steps)
        return (
            Kind.EXPANSION if is_protected and kind.value is Kind.EXPANSION and not kind.doubt else Kind.NEW_PRODUCT,
        )
    settled = kind.value or Kind.EXPANSION
    if kind.doubt and row.shape in (Shape.ADDITION, Shape.USAGE, Shape.UNLISTED):
        return BOTH_KINDS if settled is Kind.EXPANSION else BOTH_KINDS[::-1]
    return (settled,)


def _possible_starts(amendment: Amendment, row: Row) -> tuple[date, ...]:
    if row.shape is Shape.ONE_TIME or not row.line.service_start:
        return (row.line.service_start or amendment.order.order_date,)
    return possible_starts(row.reading, amendment.term)


def _possible_holdings(row: Row, kind: Kind, start: date) -> list[Exact]:
    """The quantity held before the line, by each source that gives one. Unknown is never zero."""
    record, line, tiers = row.record, row.line, row.record.product and row.record.product.tiers
    if row.shape is not Shape.REDUCTION and not tiers:
        return [0]
    day = max(start, line.service_start) if row.follows and line.service_start else start
    known = [exact(each) for each in (record.quantity_on(day), line.prior_quantity) if each is not None]
    if not known and kind is Kind.NEW_PRODUCT and row.shape is not Shape.REDUCTION:
        known = [0]
    known = known or [0, *(tier.from_quantity for tier in (tiers.tiers if tiers else ())), _ANY_QUANTITY]
    if row.shape is not Shape.REDUCTION:
        known = [max(0, held - exact(row.offset)) + beside for beside in (0, exact(row.alongside)) for held in known]
    return list(dict.fromkeys(known))


def _doubts_that_matter(row: Row, cases: dict[tuple[Kind, date, int], Case]) -> list[Note]:
    results = {key: rule_on(case)[:2] for key, case in cases.items()}
    kind, start, _ = next(iter(cases))
    holds = []
    if any(results[k, s, 0] != results[kind, s, 0] for k, s, _ in results):
        holds.append(note("held-kind", reason=row.reading.kind.doubt))
    if any(results[k, s, 0] != results[k, start, 0] for k, s, _ in results):
        holds.append(note("held-start", reason=row.reading.start.doubt))
    if any(result != results[k, s, 0] for (k, s, _), result in results.items()):
        holds.append(note("held-holding", problem=_why_holding_is_unsure(row, start)))
    return holds


def _why_holding_is_unsure(row: Row, start: date) -> str:
    stored, printed = row.record.quantity_on(start), row.line.prior_quantity
    if stored is None and printed is None:
        return "neither the records nor the line give it"
    if stored is not None and printed is not None and stored != printed:
        return f"the records give {stored.normalize():f} where the line gives {printed.normalize():f}"
    return "another line of this order adds the same SKU"
