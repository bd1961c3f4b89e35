"""What can come of a draft, and how to tell its sender."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from orders.intake.drafts import Draft, Rejection
from orders.models import LaterSource, Line, OrderState, Outcome, Revision
from rulebook.engine.identifiers import number_key

MAKE_CURRENT = 'give it alone with --make-current (on the upload page, "Make current")'


class Arrival(StrEnum):
    NEW = "new"
    REVISED = "revised"
    RESTORED = "made current again"  # a new revision with an earlier one's content
    ALREADY_STORED = "already stored"
    SUPERSEDED = "superseded"  # already stored, and a later revision stands
    SECOND_SOURCE = "second source"  # a form and an export that agree
    SOURCES_DIFFER = "sources differ"
    CLASH = "clashing"  # rejected, and the order that has its number is held
    REFUSED = "refused"  # rejected, and nothing changes


NEW_REVISION = (Arrival.NEW, Arrival.REVISED, Arrival.RESTORED)


@dataclass(frozen=True, slots=True)
class Received:
    revision: Revision  # the one with the draft's content, or else the order's current one
    lines: Sequence[Line]
    arrival: Arrival
    given: Draft | None = None
    source: LaterSource | None = None  # a new one, to be stored
    refusal: str = ""  # why the draft is rejected
    advice: str = ""  # what that does to the stored order, and what to do next
    is_its_content: bool = True  # False where the draft says something other than `revision` does

    @property
    def draft(self) -> Draft:
        """With its numbers spelt as they are stored. If none was given, it is the revision's own content."""
        stored = self.revision
        return self.given or Draft(
            stored.as_facts(self.lines), stored.source_name, stored.source_text, stored.source_digest
        )

    @property
    def is_new(self) -> bool:
        return self.arrival in NEW_REVISION

    @property
    def rejection(self) -> Rejection | None:
        if not self.refusal:
            return None
        order = self.draft.order
        cause = ". ".join(filter(None, (self.refusal, self.advice)))
        row = order.lines[0].source_row if order.lines else None
        return Rejection(self.draft.source_name, cause, row or None, order.number)


def remark_on(received: Received, before: OrderState | None, *, reopens: bool = False, is_checked: bool = True) -> str:
    """A sentence for an arrival that changes a stored order, or is ignored. It reads right before and after."""
    if before and not received.is_new and before.revision_id != received.revision.id:
        before = None  # an earlier draft of the batch has revised it, and said what that reopens
    order, revision = f"Order {received.revision.order}", received.revision.number
    decided = before is not None and bool(before.outcome)
    reopened = f" It is reopened: it was {done}." if before and (done := _done_with(before)) else ""
    old, new = before.agreement if before else "", received.revision.agreement
    moved = f" It moves from agreement {old} to {new}." if old and number_key(old) != number_key(new) else ""
    match received.arrival:
        case Arrival.REVISED:
            return f"{order} is revised: revision {revision} replaces revision {revision - 1}.{moved}{reopened}"
        case Arrival.RESTORED:
            return (
                f"{order} is revised: earlier content is made current again, as revision {revision}.{moved}{reopened}"
            )
        case Arrival.SUPERSEDED:
            return f"{order} is ignored: this is an earlier revision, and the later one stands. {received.advice}."
        case Arrival.SECOND_SOURCE:
            rest = reopened * reopens if is_checked else " Its check may still find that their words or records differ."
            return f"{order} has a second source, which charges the same as the first.{received.advice}{rest}"
        case Arrival.SOURCES_DIFFER:
            then = "It keeps its review, and is marked." if decided else f"It is held.{reopened}"
            return f"{order} has a form and an export that differ.{received.advice} {then}"
    return f"{order} gets a new check.{reopened}" if reopens else ""


def _done_with(state: OrderState) -> str:
    """Its review and its dispute, since its status names only one of them."""
    review = "signed off" if state.outcome else ""
    if state.outcome == Outcome.CLOSED:
        review = "checked by hand" if state.conclusion else 'closed as "cannot be checked"'
    return " and ".join(filter(None, (review, state.dispute)))
