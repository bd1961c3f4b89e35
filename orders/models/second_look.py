"""What only a second source prints, tried on the order that is checked. If it changes the result, the two differ."""

from collections.abc import Iterator
from dataclasses import replace

from orders.models.comparison import pair_lines
from orders.models.inputs import CheckInputs
from rulebook.engine.facts import Line, Order, PrintedRecord
from rulebook.engine.findings import OrderFinding
from rulebook.engine.notes import Note
from rulebook.lookup import stored_records

_PRICING = ("unit_price", "prorated_unit_price", "price_period_months", "factor")


def changes_by(other: Order, inputs: CheckInputs) -> Iterator[str]:
    """Each way in which the order's check would end worse with the other's customer, record, types and prices."""
    order = inputs.order
    theirs = {id(pair.export): pair.form for pair in pair_lines(other, order)}
    retold = replace(
        order,
        customer=other.customer or order.customer,
        printed=order.printed if other.printed == PrintedRecord() else other.printed,
        lines=tuple(_retold(line, theirs.get(id(line))) for line in order.lines),
    )
    if retold == order:
        return
    both = (order, retold)  # a record has only the rows that its order asks for, so each needs its own
    pairs = zip(both, stored_records(both), strict=True)
    before, after = (replace(inputs, order=each, record=record).judge() for each, record in pairs)
    known = _holds(before)
    yield from (each.message[0].lower() + each.message[1:].rstrip(".") for each in _holds(after) if each not in known)
    for was, now in zip(before.lines, after.lines, strict=True):
        if now.fails and not was.fails:
            yield f"{now.line.sku} is {now.verdict}"


def _retold(line: Line, other: Line | None) -> Line:
    if other is None:
        return line
    coded_type = other.coded_type if other.coded_kind else line.coded_type
    line = replace(line, currency=other.currency or line.currency, coded_type=coded_type)
    return replace(line, **{name: getattr(other, name) for name in _PRICING}) if line.extended else line


def _holds(finding: OrderFinding) -> list[Note]:
    notes = (*finding.notes, *(each for line in finding.lines for each in line.notes))
    return list(dict.fromkeys(each for each in notes if each.holds))
