"""Who is to review an order. It steers the queue, and stops nobody from reviewing."""

from collections.abc import Mapping

from django.contrib.auth.models import AbstractUser, User

from orders.models import Assignment, order_subject
from orders.review.errors import Refused
from orders.review.standing import current_state
from orders.state.saving import save_states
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
            if not ({state.assignee, assignee} <= {me, ""} or user.has_perm("orders.lead_desk")):
                raise Refused(f"Only a lead can move {state.number} to or from another reviewer.")
            state.assignee = assignee
            row = Assignment(revision_id=state.revision_id, assignee=assignee)
            entries.append(Entry(ORDER_ASSIGNED, order_subject(state.number), {"assignee": assignee}, [row]))
        append(entries, actor=me)
        save_states(states)
    return len(states)
