"""Who is to review an order. It steers the queue, and stops nobody from reviewing."""

from collections.abc import Mapping

from django.contrib.auth.models import AbstractUser, User

from orders.models import FINISHED, Assignment, OrderState, order_subject
from orders.review.errors import Refused
from orders.review.standing import current_state, why_decided, why_stale
from orders.state.saving import save_states, states_of
from rulebook.trail.actions import ORDER_ASSIGNED
from rulebook.trail.chain import Entry, append, writing


def reviewers() -> list[str]:
    users = User.objects.with_perm("orders.review_orders", backend="django.contrib.auth.backends.ModelBackend")
    return sorted(users.values_list("username", flat=True))


def assign(*, seen: Mapping[str, int | None], user: AbstractUser, assignee: str) -> int:
    """`seen` maps a page of orders to the checks that the user saw. Returns how many changed hands."""
    me = user.get_username()
    if assignee and assignee not in reviewers():
        raise Refused(f"{assignee} is not a reviewer.")
    with writing():
        states = [current_state(number, check_id) for number, check_id in seen.items()]
        states = [state for state in states if state.assignee != assignee]
        entries = []
        for state in states:
            if reason := _why_not_move(state, user, assignee):
                raise Refused(reason)
            state.assignee = assignee
            row = Assignment(revision_id=state.revision_id, assignee=assignee)
            entries.append(Entry(ORDER_ASSIGNED, order_subject(state.number), {"assignee": assignee}, [row]))
        append(entries, actor=me)
        save_states(states)
    return len(states)


def assign_unfinished(*, seen: Mapping[str, int | None], user: AbstractUser, assignee: str) -> tuple[int, list[str]]:
    """Assigns those that still need somebody. Returns how many, and why the others were left."""
    with writing():
        left = {}
        for number, state in states_of(list(seen)).items():
            if reason := (
                why_stale(state, seen[number])
                or (state.status in FINISHED and not state.marked and why_decided(state))
                or (state.assignee == assignee and f"{number} was already assigned to {assignee or 'nobody'}.")
                or _why_not_move(state, user, assignee)
            ):
                left[number] = reason
        movable = {number: check_id for number, check_id in seen.items() if number not in left}
        return assign(seen=movable, user=user, assignee=assignee), list(left.values())


def _why_not_move(state: OrderState, user: AbstractUser, assignee: str) -> str:
    if {state.assignee, assignee} <= {user.get_username(), ""} or user.has_perm("orders.lead_desk"):
        return ""
    whose = f" It is assigned to {state.assignee}." if state.assignee else ""
    return f"Only a lead can move {state.number} to or from another reviewer.{whose}"
