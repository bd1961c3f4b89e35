"""A plain add-on's lines, each judged alone."""

from collections.abc import Iterator, Sequence
from datetime import date

from rulebook.engine.agreement import Agreement
from rulebook.engine.causes import Case
from rulebook.engine.conventions import CONVENTIONS
from rulebook.engine.facts import Kind, Line, Order, StoredRecord, Term
from rulebook.engine.findings import LineFinding
from rulebook.engine.money import ROUNDINGS, resolve_currency, to_minor
from rulebook.engine.notes import Note, note
from rulebook.engine.precedence import BOTH_KINDS, Reading, possible_starts, settle_readings
from rulebook.engine.readings import Correction, NarrativeReading
from rulebook.engine.rules import Verdict
from rulebook.engine.v1.causes import causes_of
from rulebook.engine.v1.rules import Ruling, case_for, rule_on


def judge_lines(
    order: Order,
    stored: StoredRecord,
    agreement: Agreement,
    narratives: Sequence[NarrativeReading],
    corrections: Sequence[Correction],
) -> tuple[LineFinding, ...]:
    readings = settle_readings(order, stored, narratives, corrections)
    return tuple(_judge_line(line, each, agreement, order) for line, each in zip(order.lines, readings, strict=True))


def _holds_before_any_rule(line: Line, agreement: Agreement) -> Iterator[Note]:
    if agreement.term is None:
        yield note("held-no-term")
    elif agreement.convention not in CONVENTIONS:
        yield note(
            "held-convention", problem=f'not known: "{agreement.convention}"' if agreement.convention else "missing"
        )
    if agreement.schedule is None:
        yield note("held-no-schedule")
    if agreement.rounding not in ROUNDINGS:
        yield note("held-rounding", rounding=agreement.rounding)
    if line.quantity <= 0 or line.quantity != int(line.quantity):
        yield note("held-quantity", quantity=f"{line.quantity:f}")
    currency = resolve_currency(line.currency, agreement.currency)
    if currency != agreement.currency:
        yield note("held-currency", line_currency=currency, currency=agreement.currency)
    for figure, amount in (("The unit price", line.unit_price), ("The extended amount", line.extended)):
        if amount is None or to_minor(amount, currency) is None:
            yield note("held-precision", figure=figure, currency=currency)


def _judge_line(line: Line, reading: Reading, agreement: Agreement, order: Order) -> LineFinding:
    notes = list(_holds_before_any_rule(line, agreement))
    ruling = Ruling(None, None)
    if not notes and agreement.term:
        ruling, notes = _rule_on_every_reading(line, reading, agreement, agreement.term, order.order_date)
    kind, start = reading.kind, reading.start
    return LineFinding(
        line,
        kind.value,
        kind.source,
        start.value,
        start.source,
        ruling.verdict,
        ruling.at_issue,
        (*notes, *reading.notes),
    )


def _rule_on_every_reading(
    line: Line, reading: Reading, agreement: Agreement, term: Term, order_date: date
) -> tuple[Ruling, list[Note]]:
    kind = reading.kind.value or Kind.EXPANSION
    case = case_for(line, agreement, kind, reading.start.value)
    ruling = rule_on(case)
    if not (reading.kind.doubt or reading.start.doubt):
        return ruling, list(_explain(case, reading, ruling, order_date))

    kinds, starts = BOTH_KINDS if reading.kind.doubt else (kind,), possible_starts(reading, term)
    results = {(k, s): rule_on(case_for(line, agreement, k, s))[:2] for k in kinds for s in starts}
    holds = []
    if any(results[k, s] != results[kind, s] for k, s in results):
        holds.append(note("held-kind", reason=reading.kind.doubt))
    if any(results[k, s] != results[k, starts[0]] for k, s in results):
        holds.append(note("held-start", reason=reading.start.doubt))
    if holds:
        return Ruling(None, None), [ruling.hold, *holds] if ruling.hold else holds
    notes = list(_explain(case, reading, ruling, order_date))
    if not ruling.hold:
        points = (("kind", reading.kind.doubt), ("effective start", reading.start.doubt))
        notes += [note("doubt-immaterial", point=point) for point, doubt in points if doubt]
    return ruling, notes


def _explain(case: Case, reading: Reading, ruling: Ruling, order_date: date) -> Iterator[Note]:
    line = case.line
    recoded = not reading.kind.doubt and line.coded_kind not in (None, case.kind)
    moved = not reading.start.doubt and case.start != line.service_start
    if ruling.hold:
        yield ruling.hold
    elif ruling.verdict is Verdict.TIES:
        if recoded:
            yield note("type-miscoded", coded=line.coded_kind, kind=case.kind)
        if moved:
            yield note("start-moved", start=case.start, printed=line.service_start)
    elif ruling.verdict:
        if recoded:
            yield note("kind-differs", coded=line.coded_kind, kind=case.kind, source=reading.kind.source)
        if moved:
            yield note("start-differs", start=case.start, printed=line.service_start, source=reading.start.source)
        yield from causes_of(case, ruling.verdict, order_date)
        if ruling.verdict is Verdict.ADDON_OUTSIDE_TERM and case.start == case.term.end:
            yield note("start-on-last-day")
        if ruling.at_issue == 0:
            yield note("errors-cancel")
        if ruling.also_broken:
            yield note(
                "also-fails", rules=" and ".join(f"{rule.label} ({rule.verdict})" for rule in ruling.also_broken)
            )
