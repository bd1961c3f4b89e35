"""A new check that a reviewer asks for, of an order that may be signed off or closed."""

from django.contrib.auth.models import AbstractUser

from orders.checking.rechecking import recheck_orders
from orders.models import Check, OrderState
from orders.review.errors import Refused
from orders.review.standing import current_state
from rulebook.trail.chain import writing


def check_again(*, number: str, check_id: int | None, user: AbstractUser) -> Check:
    """The earlier sign-off stays in the history, with the check that it was given to."""
    with writing():
        state = current_state(number, check_id)
        for checked in list(recheck_orders(OrderState.objects.filter(id=state.id), actor=user.get_username())):
            if checked.check:
                return checked.check
    raise Refused(f"Nothing that the check of {number} rests on has changed.")
