"""Ending the review of a check: a sign-off, or closing a held one."""

from collections.abc import Sequence

from django.contrib.auth.models import AbstractUser
from django.db.models import QuerySet

from orders.models import Check, Closure, OrderState, Outcome, SignOff, order_subject
from orders.review.errors import Refused
from orders.review.standing import clean_text, current_state, why_decided, why_not_decide, why_stale
from orders.state.saving import save_states
from orders.support.batching import ORDERS_PER_BATCH
from rulebook.engine.findings import Recommendation
from rulebook.engine.notes import NOT_CLEAN
from rulebook.trail.actions import ORDER_CLOSED, ORDER_SIGNED
from rulebook.trail.chain import Entry, append, record, writing

_NOT_CLEAN_BECAUSE = {
    "house-limit": "is outside a house limit",
    "printed-record-used": "rests on its own printed record",
    "scanned": "was read from a scan",
    "bundled": "has a bundled line",
    "exception-applied": "rests on an exception",
}


def agreed_checks() -> QuerySet[Check]:
    """Current checks that a reviewer signed off and agreed with. A REPRICE among them may have held lines."""
    return Check.objects.filter(id__in=OrderState.objects.filter(outcome=Outcome.AGREED).values("current_check"))


def sign_off(*, number: str, check_id: int | None, user: AbstractUser, agrees: bool, comment: str = "") -> SignOff:
    comment = clean_text(comment, missing="" if agrees else "Say why you disagree.")
    with writing():
        state = _decidable(number, check_id, user)
        if not state.recommendation:
            raise Refused(f"{number} is held, so it has no result to sign. Correct the reading, or close it.")
        row = SignOff(order_check_id=state.current_check_id, agrees=agrees, comment=comment)
        _store([(state, row)], user)
    return row


def sign_off_clean(*, check_ids: Sequence[int], user: AbstractUser) -> tuple[int, list[str]]:
    """Agrees with each of these checks that is a clean PASS. Returns how many, and why the others were left."""
    signed, left = 0, []
    for at in range(0, len(check_ids), ORDERS_PER_BATCH):
        with writing():
            seen = Check.objects.filter(id__in=check_ids[at : at + ORDERS_PER_BATCH])
            seen_ids = set(seen.values_list("id", flat=True))
            clean = []
            for state in OrderState.objects.filter(number__in=seen.values("revision__order")).order_by("id"):
                if state.current_check_id not in seen_ids:
                    left.append(why_stale(state, None) or f"{state.number} has been revised, and is not checked yet.")
                elif reason := why_decided(state) or _why_not_clean(state) or why_not_decide(state, user):
                    left.append(reason)
                else:
                    clean.append((state, SignOff(order_check_id=state.current_check_id, agrees=True, in_bulk=True)))
            _store(clean, user)
        signed += len(clean)
    return signed, left


def close_unchecked(*, number: str, check_id: int | None, user: AbstractUser, reason: str) -> Closure:
    reason = clean_text(reason, missing="Say why the order cannot be checked.")
    return _close(number, check_id, user, Closure(reason=reason))


def close_by_hand(*, number: str, check_id: int | None, user: AbstractUser, conclusion: str, reason: str) -> Closure:
    """Records what a person concluded of a held order, "right" or "wrong". Its check stays held."""
    if conclusion not in Closure.Conclusion.values:
        raise Refused("Say whether you found the order right or wrong.")
    reason = clean_text(reason, missing="Say what you checked, and what you found.")
    return _close(number, check_id, user, Closure(reason=reason, conclusion=str(conclusion)))


def _close(number: str, check_id: int | None, user: AbstractUser, row: Closure) -> Closure:
    with writing():
        state = _decidable(number, check_id, user)
        if not (state.held and state.current_check_id):
            raise Refused(f"{number} is not held, so it can be signed off instead.")
        row.order_check_id = state.current_check_id
        data = {"check": check_id, "reason": row.reason} | ({"conclusion": row.conclusion} if row.conclusion else {})
        record(ORDER_CLOSED, actor=user.get_username(), subject=order_subject(number), data=data, rows=[row])
        state.outcome, state.conclusion = Outcome.CLOSED, row.conclusion or ""
        save_states([state])
    return row


def _decidable(number: str, check_id: int | None, user: AbstractUser) -> OrderState:
    state = current_state(number, check_id)
    if reason := why_not_decide(state, user):
        raise Refused(reason)
    return state


def _why_not_clean(state: OrderState) -> str:
    if state.recommendation != Recommendation.PASS:
        return f"{state.number} is not a PASS."
    if state.corrected:
        return f"{state.number} has a corrected reading."
    if noted := sorted(NOT_CLEAN.intersection(state.note_codes.split())):
        return f"{state.number} {_NOT_CLEAN_BECAUSE.get(noted[0], f'has a note to read ({noted[0]})')}."
    return f"{state.number} has been disputed." if state.dispute else ""


def _store(signed: Sequence[tuple[OrderState, SignOff]], user: AbstractUser) -> None:
    entries = []
    for state, row in signed:
        data = {
            "check": row.order_check_id,
            "result": state.recommendation,
            "agrees": row.agrees,
            "comment": row.comment,
            "in_bulk": row.in_bulk,
        }
        entries.append(Entry(ORDER_SIGNED, order_subject(state.number), data, [row]))
        state.outcome = Outcome.AGREED if row.agrees else Outcome.DISAGREED
    append(entries, actor=user.get_username())
    save_states([state for state, _ in signed])
