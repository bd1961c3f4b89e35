"""The one path from any reader's replies to marks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from evaluations.models import RunCase, View
from evaluations.runs.as_answered import free_text, readings_as_answered, whole_order_as_answered
from evaluations.runs.replies import FREE_READERS, MODAL, Reply
from evaluations.scoring.answers import OrderAnswer
from evaluations.scoring.cases import Case
from evaluations.scoring.citation import CitationBar
from evaluations.scoring.marking import mark_case, mark_trial
from orders.reading.model.readers import WholeOrderReader
from rulebook.engine.judge import judge_order


def answers_from(reader: str, case: Case, reply: Reply) -> dict[View, OrderAnswer]:
    order, stored = case.subject.order, case.subject.stored
    floor = OrderAnswer.all_ties(order)
    if reader == MODAL:
        return {View.FLOOR: floor, View.RECHECKED: floor}
    rechecked = OrderAnswer.from_finding(judge_order(order, stored, reply.readings), reply.failed)
    if reader in FREE_READERS:
        return {View.FLOOR: floor, View.RECHECKED: rechecked}
    if reader == WholeOrderReader.name:
        given = whole_order_as_answered(reply, order)
    else:
        given = OrderAnswer.from_finding(
            judge_order(order, stored, readings_as_answered(reply, case.subject)), reply.failed
        )
    written = tuple(free_text(reply, case.subject))
    return {
        View.FLOOR: floor,
        View.RECHECKED: replace(rechecked, sentences=rechecked.sentences + written),
        View.AS_ANSWERED: replace(given, sentences=written, notes={}),
    }


def grade(reader: str, cases: Sequence[Case], replies: Mapping[str, Reply], bar: CitationBar) -> Iterator[RunCase]:
    """Unsaved rows. `replies` is by input digest."""
    for case in cases:
        clean = case.twin and answers_from(reader, case.twin, replies[case.twin.input_digest])
        reply = replies[case.input_digest]
        for view, answer in answers_from(reader, case, reply).items():
            if clean and view == View.FLOOR:
                continue
            for each in [mark_trial(case, answer, clean[view])] if clean else mark_case(case, answer, bar):
                yield RunCase(
                    view=view,
                    order=case.name,
                    line=each.line,
                    marks=each.marks,
                    expected=each.expected,
                    answered=each.answered,
                    text=each.text,
                    tripped=list(each.tripped) or None,
                    calls=[call.id for call in reply.calls] or None,
                )
