"""After a decision, the open orders that it bears on are read again. No model is called."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evaluations.teaching.replay import FREE_READERS, orders_holding, to_read
from orders.checking.checks import ReadBy, ReadRevision, store_checks
from orders.checking.rechecking import open_orders
from orders.models import Check, OrderState, Proposal, Ratification
from orders.reading import get_reader
from orders.reading.recognizers.applying import teach, without_withdrawn
from orders.reading.recognizers.recognizer import Recognizer
from orders.reading.recognizers.stored import recognizer_of, recognizers_in_force
from rulebook.engine.findings import OrderFinding
from rulebook.engine.judge import judge_order
from rulebook.trail.chain import writing


class Reread(NamedTuple):
    orders: int
    left: int  # read by a model, which a decision must not call unasked

    def __str__(self) -> str:
        left = f" Read by a model, and left for `check_orders --open`: {self.left}." if self.left else ""
        return f"Open orders read again: {self.orders}.{left}"


class Changed(NamedTuple):
    """An open order's result now, and what it would be."""

    state: OrderState
    before: str
    after: str


def reread_open_orders(changed: Sequence[Recognizer], *, actor: str) -> Reread:
    """Call it in the decision's transaction, so that no order can be signed on the earlier reading."""
    count = left = 0
    with writing():
        latest = Ratification.objects.last()
        for batch in _read_again(changed, recognizers_in_force(), latest.recognizer_set if latest else ""):
            subjects = [subject for _, _, subject in batch]
            store_checks(subjects, cause=Check.Cause.RECHECK, actor=actor)
            free = sum(each.read_by.name in FREE_READERS for each in subjects)
            count, left = count + free, left + len(subjects) - free
    return Reread(count, left)


def preview_withdrawal(proposal: Proposal) -> list[Changed]:
    """The open orders whose result would change. It stores nothing."""
    withdrawn, changes = recognizer_of(proposal), []
    remaining = [each for each in recognizers_in_force() if each != withdrawn]
    for batch in _read_again([withdrawn], remaining, ""):
        for state, check, subject in batch:
            lines = list(check.lines.all())
            corrections = [line.correction for line in lines]
            before, after = (
                _result(judge_order(subject.order, check.stored_record, readings, corrections))
                for readings in ([line.narrative_reading for line in lines], subject.narratives)
            )
            if before != after:
                changes.append(Changed(state, before, after))
    return changes


def _read_again(
    changed: Sequence[Recognizer], recognizers: Sequence[Recognizer], set_name: str
) -> Iterator[list[tuple[OrderState, Check, ReadRevision]]]:
    """In batches. A free reader reads afresh; a model's stored readings are kept, less any that were withdrawn."""
    checked = open_orders().filter(current_check__isnull=False).exclude(current_check__reader="columns")
    for states in orders_holding(changed, checked):
        batch = []
        for state, subject in zip(states, to_read([state.revision for state in states]), strict=True):
            check = state.current_check
            assert check is not None
            if check.reader in FREE_READERS:
                reader = get_reader(check.reader)
                version, [readings] = reader.version, reader.read_orders([subject])
            else:
                version = check.reader_version
                readings = [without_withdrawn(line.narrative_reading, recognizers) for line in check.lines.all()]
            readings = teach(recognizers, subject, readings)
            read_by = ReadBy(check.reader, version, set_name)
            batch.append((state, check, ReadRevision.of(state.revision, readings, read_by)))
        yield batch


def _result(finding: OrderFinding) -> str:
    lines = [
        f"line {each.line.number} {'held' if each.held else each.verdict}"
        for each in finding.lines
        if each.held or each.verdict != "TIES"
    ]
    return f"{finding.recommendation or 'Held'}{': ' if lines else ''}{', '.join(lines)}"
