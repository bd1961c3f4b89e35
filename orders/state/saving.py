"""Keeping each order's state in step with its evidence."""

from collections.abc import Collection, Iterable, Sequence
from typing import Protocol

from orders.models import STANDING_FINDINGS, VERDICT_BITS, WITH_SELLER, Check, OrderState, Outcome, Revision, Status
from orders.models.codec import NOTES
from orders.state.dispositions import disposition_of, repeats
from orders.state.searching import index_words, indexed_words, searchable_words
from orders.state.tallies import Totals
from orders.support.names import seller_of
from rulebook.engine.notes import Note
from rulebook.engine.rules import Verdict
from rulebook.models.trail import new_row
from rulebook.trail.tables import table_of

# State field: the evidence field that it copies.
FROM_REVISION = {
    "number": "order",
    "agreement": "agreement",
    "customer": "customer",
    "raised_by": "raised_by",
    "order_date": "order_date",
    "received_at": "recorded_at",
}
FROM_CHECK = ("recommendation", "held", "currency", "at_issue", "overcharged", "undercharged", "in_full")
_WITHOUT_A_CHECK = {name: OrderState._meta.get_field(name).get_default() for name in FROM_CHECK}  # type: ignore[union-attr]


class CheckedLine(Protocol):
    @property
    def verdict(self) -> Verdict | None: ...

    @property
    def notes(self) -> tuple[Note, ...]: ...


def states_of(numbers: Collection[str]) -> dict[str, OrderState]:
    return {state.number: state for state in OrderState.objects.filter(number__among=set(numbers))}


def advance(
    state: OrderState | None, revision: Revision, check: Check | None, lines: Iterable[CheckedLine] = ()
) -> OrderState:
    """The state once this revision and check are the current ones. Either being new reopens review."""
    state, lines = state or new_row(OrderState), list(lines)
    if state.revision_id != revision.id and not state.earlier_finding_id and state.disposition in STANDING_FINDINGS:
        state.earlier_finding_id = state.current_check_id
    if check and state.earlier_finding_id and repeats(check, Check.objects.get(id=state.earlier_finding_id)):
        state.earlier_finding_id = None
    was_corrected = state.corrected and state.revision_id == revision.id
    state.corrected = was_corrected or (check is not None and check.cause == Check.Cause.CORRECTION)
    state.revision_id, state.current_check_id = revision.id, check.id if check else None
    for name, source in FROM_REVISION.items():
        setattr(state, name, getattr(revision, source))
    for name, blank in _WITHOUT_A_CHECK.items():
        setattr(state, name, getattr(check, name, None) or blank)
    state.gross = state.overcharged - state.undercharged + abs(state.in_full)
    state.verdict_bits = sum({VERDICT_BITS.get(line.verdict, 0) for line in lines if line.verdict})
    codes = {note.code for line in lines for note in line.notes}
    codes.update(note.code for note in NOTES.load(check.notes_json if check else ""))
    state.note_codes = f" {' '.join(sorted(codes))} " if codes else ""
    state.seller = seller_of(state.raised_by)
    state.words = searchable_words(state)
    state.outcome = state.dispute = state.conclusion = ""
    state.marked = False
    settle(state)
    return state


def settle(state: OrderState) -> None:
    """Sets the fields that follow from the others."""
    state.status, state.disposition = status_of(state), disposition_of(state)


def status_of(state: OrderState) -> Status:
    """A live dispute outranks a sign-off, since someone still has to act."""
    if state.current_check_id is None:
        return Status.UNCHECKED
    if state.dispute in WITH_SELLER:
        return Status(state.dispute)
    if state.conclusion:
        return Status.BY_HAND
    if state.outcome:
        return Status.CLOSED if state.outcome == Outcome.CLOSED else Status.SIGNED
    if state.held:
        return Status.HELD
    return Status.RESOLVED if state.dispute else Status.OPEN


def save_states(states: Sequence[OrderState], *, afresh: bool = False) -> None:
    """The one place where states are written. Call it inside `trail.chain.writing`, a few hundred at a time.

    `afresh` says that the totals and the search index have been emptied, and so hold none of these orders.
    """
    stored, new = [state for state in states if state.id], [state for state in states if not state.id]
    before = {} if afresh else states_of([state.number for state in stored])
    for state in states:
        settle(state)
    totals = Totals()
    totals.add(states)
    totals.add(before.values(), -1)
    totals.add_to_stored()
    index_words(states, {number: indexed_words(state) for number, state in before.items()})
    fields = [field.name for field in OrderState._meta.concrete_fields if field.name not in ("id", "number")]
    OrderState.objects.bulk_create(stored, update_conflicts=True, unique_fields=["number"], update_fields=fields)
    if new:  # nearly all of an import, so they take the trail's faster way in
        table = table_of(OrderState)
        for state_id, state in enumerate(new, table.last_id() + 1):
            state.id = state_id
        table.insert([table.row_of(state) for state in new])
