"""What a second source says, tried on the order that is checked. If the result is then worse, the two differ."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import zip_longest

from orders.models.comparison import pair_lines
from orders.models.inputs import CheckInputs
from orders.models.sources import LaterSource
from rulebook.engine.facts import Kind, Line, Order, PrintedRecord
from rulebook.engine.findings import OrderFinding
from rulebook.engine.notes import Note
from rulebook.engine.readings import (
    NO_CORRECTION,
    SILENCE,
    Doubt,
    KindStatement,
    NarrativeReading,
    Stance,
    StartStatement,
)
from rulebook.lookup import stored_records

_PRICING = ("unit_price", "prorated_unit_price", "price_period_months", "factor")
_IF_GIVEN = ("currency", "charge", "prior_quantity")


def changes_by(source: LaterSource, inputs: CheckInputs) -> Iterator[str]:
    """Each hold and failure that the order gains with the source's facts and words in place of its own."""
    order, other = inputs.order, source.as_facts()
    paired = {id(pair.export): pair.form for pair in pair_lines(other, order)}
    theirs = [paired.get(id(line)) for line in order.lines]
    stated = source.statements or {}
    narratives = [
        _reread(own, stated.get(str(line.number), {})) if line else own
        for own, line in zip(inputs.narratives, theirs, strict=True)
    ]
    is_export = source.role == LaterSource.Role.EXPORT
    retold = _retold(order, other, theirs, is_export=is_export)
    unlisted = _unlisted(order, other, theirs)
    retold = replace(retold, lines=(*retold.lines, *unlisted))
    if retold == order and narratives == list(inputs.narratives):
        return
    ours, its = stored_records((order, retold))  # a record has only the rows that its order asks for
    before = replace(inputs, record=ours).judge()
    narratives += [SILENCE] * len(unlisted)
    corrections = [*inputs.corrections, *[NO_CORRECTION] * len(unlisted)]
    after = replace(inputs, order=retold, record=its, narratives=narratives, corrections=corrections).judge()
    known = _holds(before)
    yield from (each.message[0].lower() + each.message[1:].rstrip(".") for each in _holds(after) if each not in known)
    for was, now in zip_longest(before.lines, after.lines):
        if now.fails and not (was and was.fails):
            yield f"{now.line.sku} is {now.verdict}"


def _unlisted(order: Order, other: Order, paired: list[Line | None]) -> list[Line]:
    """A bundle's free parts that only the other lists, numbered after the order's own."""
    known, last = set(map(id, paired)), max(line.number for line in order.lines)
    return [replace(line, number=at) for at, line in enumerate(other.lines, last + 1) if id(line) not in known]


def _retold(order: Order, other: Order, theirs: list[Line | None], *, is_export: bool) -> Order:
    lines = (_retold_line(own, each, is_export) if each else own for own, each in zip(order.lines, theirs, strict=True))
    return replace(
        order,
        order_date=other.order_date,
        customer=other.customer or order.customer,
        printed=order.printed if other.printed == PrintedRecord() else other.printed,
        lines=tuple(lines),
    )


def _retold_line(line: Line, other: Line, is_export: bool) -> Line:
    """A form is unsure of how it was read, which an export that agrees settles. An export is unsure of the line."""
    given = {name: value for name in _IF_GIVEN if (value := getattr(other, name)) not in (None, "")}
    if line.extended:
        given |= {name: getattr(other, name) for name in _PRICING}
    if other.coded_kind:
        given["coded_type"] = other.coded_type
    if is_export and other.unsure:
        given["unsure"] = other.unsure
    return replace(line, **given)


def _reread(reading: NarrativeReading, stated: dict[str, str]) -> NarrativeReading:
    if (kind := stated.get("kind")) and kind != reading.kind.value:
        reading = replace(reading, kind=KindStatement(stance=Stance.STATED, value=Kind(kind)))
    if (start := stated.get("start")) and start != str(reading.start.value):
        reading = replace(reading, start=StartStatement(stance=Stance.STATED, value=date.fromisoformat(start)))
    if (doubt := stated.get("doubt")) and reading.start.stance is Stance.SILENT:
        reading = replace(reading, start=StartStatement(stance=Stance.DOUBTFUL, doubt=Doubt(doubt)))
    return reading


def _holds(finding: OrderFinding) -> list[Note]:
    notes = (*finding.notes, *(each for line in finding.lines for each in line.notes))
    return list(dict.fromkeys(each for each in notes if each.holds))
