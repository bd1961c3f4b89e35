"""What must be true before a reviewer's action is recorded."""

from django.contrib.auth.models import AbstractUser

from orders.jobs.rechecks import awaits_recheck
from orders.models import Closure, LaterSource, OrderState, Outcome, Revision, SignOff
from orders.reading.recognizers.stored import rests_on_withdrawn
from orders.review.errors import Refused
from orders.review.second_review import clearing_authors
from orders.support.names import names_user
from orders.support.plain_text import without_controls
from rulebook.trail.actions import actor_name

LONGEST_TEXT = 4000


def current_state(number: str, check_id: int | None) -> OrderState:
    """Call it inside `writing`. `check_id` is the check that the reviewer saw."""
    state = OrderState.objects.get(number=number)
    if state.current_check_id != check_id:
        raise Refused(f"{number} was revised or checked again after you opened it. Review the current check.")
    return state


def why_stale(state: OrderState, check_id: int | None) -> str:
    """For a row of the list, which showed `check_id`."""
    if state.current_check_id == check_id:
        return ""
    by = f", by {actor_name(state.current_check.recorded_by)}" if state.current_check else ""
    return f"{state.number} was revised or checked again after you opened the list{by}."


def why_decided(state: OrderState) -> str:
    """Who signed off or closed the current check, or blank if nobody has."""
    if not state.outcome:
        return ""
    closed = state.outcome == Outcome.CLOSED
    first = (Closure if closed else SignOff).objects.get(order_check=state.current_check_id)
    return f"{first.recorded_by} has already {'closed' if closed else 'signed off'} this check of {state.number}."


def why_not_decide(state: OrderState, user: AbstractUser) -> str:
    """Why this user may neither sign nor close the current check, or blank if they may."""
    if state.current_check_id is None:
        return f"{state.number} has not been checked yet."
    if state.outcome:
        return why_decided(state)
    if awaits_recheck(state.agreement):
        return f"The record of {state.agreement} has changed, and {state.number} is waiting to be checked against it."
    if rests_on_withdrawn(state.current_check_id):
        return f"{state.number} was read by a recognizer that has been withdrawn. Run `check_orders --open` first."
    return why_barred(state, user)


def why_barred(state: OrderState, user: AbstractUser) -> str:
    """Why the order needs somebody other than this user, or blank if it does not."""
    if has_raised(state, user):
        return f"You raised {state.number}, so another reviewer must review it."
    if state.corrected and state.current_check and user.get_username() in clearing_authors(state.current_check):
        return (
            f"Your correction cleared or lessened a finding or a hold on {state.number}, so it needs a second reviewer."
        )
    return ""


def has_raised(state: OrderState, user: AbstractUser) -> bool:
    """Any revision or other source counts, since a file may name nobody, or the colleague who typed the change."""
    names = set(Revision.objects.filter(order=state.number).values_list("raised_by", flat=True))
    names |= {each.as_facts().raised_by for each in LaterSource.objects.filter(order=state.number).only("order_json")}
    return any(names_user(name, user) for name in names)


def clean_text(text: str, *, missing: str = "") -> str:
    """`missing` is the refusal if the text is required and blank."""
    text = without_controls(text).strip()
    if missing and not text:
        raise Refused(missing)
    if len(text) > LONGEST_TEXT:
        raise Refused(f"The text has {len(text):,} characters, and the limit is {LONGEST_TEXT:,}.")
    return text
