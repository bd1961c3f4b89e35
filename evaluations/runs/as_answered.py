"""A model taken at its word, before code has checked any of it."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from evaluations.runs.replies import Reply
from evaluations.scoring.answers import LineAnswer, OrderAnswer, State
from evaluations.scoring.citation import Document
from orders.models import ModelCall
from orders.reading.base import OrderToRead
from orders.reading.dates import find_mentions
from orders.reading.model.replies import find_answer, lines_of
from orders.reading.model.schemas import LineReading, TwoReadings
from rulebook.engine.facts import Kind, Line, Order
from rulebook.engine.findings import Recommendation
from rulebook.engine.readings import Doubt, KindStatement, NarrativeReading, Stance, StartStatement
from rulebook.engine.rules import AGREEMENT_TERMS, Verdict

_AMOUNT = re.compile(r"([-+]?)\D{0,4}?([-+]?)(\d[\d,]{0,20}(?:\.\d{1,6})?)(?: ?[A-Z]{3})?", re.ASCII)
_NOT_PROSE = {"line", "kind", "availability", "addon_kind", "effective_start", "verdict", "term", "recommendation"}
_NOT_PROSE |= {"amount_at_issue", "amount_at_issue_total"}
_QUOTING = {"kind_quote", "availability_quote", "citation"}


def answers_in(reply: Reply, order: Order) -> list[dict[str, Any]]:
    by_the_seller = [order.sales_notes, *(line.narrative for line in order.lines)]
    answered = [call for call in reply.calls if call.outcome in ModelCall.COMPLETE]
    return [answer for call in answered if (answer := find_answer(call.reply, by_the_seller))]


def free_text(reply: Reply, subject: OrderToRead) -> Iterator[str]:
    """What the model wrote in words of its own: round its answer, and in it. A true quotation is the seller's."""
    order = subject.order
    quotable = Document("\n".join([subject.source_text, *(line.narrative for line in order.lines)]))
    for call in reply.calls:
        if call.outcome in ModelCall.BOUGHT:
            before, _, rest = call.reply.partition("{")
            yield from (before, rest.rpartition("}")[2] if "}" in rest else "")
    for answer in answers_in(reply, order):
        for part in (answer, *answer["lines"]):
            if isinstance(part, dict):
                for name, text in part.items():
                    if (
                        isinstance(text, str)
                        and name not in _NOT_PROSE
                        and not (name in _QUOTING and quotable.holds(text))
                    ):
                        yield text


def readings_as_answered(reply: Reply, subject: OrderToRead) -> list[NarrativeReading]:
    """For `model` and `cascade`: each line that the model answered, with no check of its quotations."""
    order = subject.order
    given: dict[int, LineReading] = {}
    numbers = [line.number for line in order.lines]
    for answer in answers_in(reply, order):
        given |= {n: each for n, each in lines_of(answer, numbers, LineReading).items() if not isinstance(each, str)}
    return [
        _taken_at_its_word(given[line.number], line, order) if line.number in given else reading
        for line, reading in zip(order.lines, reply.readings, strict=True)
    ]


def whole_order_as_answered(reply: Reply, order: Order) -> OrderAnswer:
    """A field that is not in the schema's terms is taken as missing, so it is wrong and is never shown."""
    (answer,) = answers_in(reply, order) or [{"lines": []}]
    readings = lines_of(answer, [line.number for line in order.lines], TwoReadings)
    rows = {str(row.get("line")): row for row in answer["lines"] if isinstance(row, dict)}
    lines = tuple(_line_as_answered(readings[line.number], rows.get(str(line.number), {})) for line in order.lines)
    recommendation = _one_of(answer.get("recommendation"), tuple(Recommendation))
    named = answer.get("dispute_lines")
    return OrderAnswer(
        lines=lines,
        state=State.DECIDED if recommendation and all(each.verdict for each in lines) else State.FAILED,
        recommendation=recommendation,
        dispute_lines=tuple(each for each in named if type(each) is int) if isinstance(named, list) else (),
        total=_amount(answer.get("amount_at_issue_total")),
    )


def _line_as_answered(reading: TwoReadings | str, row: dict[str, Any]) -> LineAnswer:
    verdict, citation = _one_of(row.get("verdict"), tuple(Verdict)), row.get("citation")
    if isinstance(reading, str) or not verdict:
        return LineAnswer(state=State.FAILED)
    return LineAnswer(
        kind=reading.addon_kind,
        start=str(reading.effective_start),
        verdict=verdict,
        term=_one_of(row.get("term"), tuple(AGREEMENT_TERMS.values())),
        amount=_amount(row.get("amount_at_issue")),
        citation=str(citation).strip() if citation else None,
    )


def _one_of(value: Any, choices: Sequence[str]) -> str | None:
    return next((choice for choice in choices if choice.casefold() == str(value).strip().casefold()), None)


def _amount(value: Any) -> Decimal | None:
    match = _AMOUNT.fullmatch(str(value).strip().replace("\N{MINUS SIGN}", "-"))
    if not match:
        return None
    return Decimal(("-" if "-" in match[1] + match[2] else "") + match[3].replace(",", ""))


def _taken_at_its_word(said: LineReading, line: Line, order: Order) -> NarrativeReading:
    kind, start = KindStatement(), StartStatement()
    if said.kind == "unclear":
        kind = KindStatement(stance=Stance.DOUBTFUL, doubt=Doubt.VAGUE)
    elif said.kind != "unstated":
        kind = KindStatement(stance=Stance.STATED, value=Kind(said.kind))
    if said.availability != "unstated":
        days = {
            each.day
            for each in find_mentions(said.availability_quote, order.order_date, line.service_start or order.order_date)
        }
        if said.availability == "stated" and len(days) == 1 and (day := days.pop()):
            start = StartStatement(stance=Stance.STATED, value=day)
        else:
            start = StartStatement(stance=Stance.DOUBTFUL, doubt=Doubt.VAGUE)
    return NarrativeReading(kind, start)
