"""A notice before it is addressed, and the parts that notices share."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.contrib.auth.models import User
from django.urls import reverse

from orders.models import OrderState
from orders.reporting.overview import list_url
from orders.support.plain_text import one_line
from orders.support.wording import counted
from rulebook.engine.money import display_amount

ORDERS_LISTED = 10


class Message(NamedTuple):
    subject: str
    lines: Sequence[str]
    path: str = ""  # of the page behind it
    emails: Iterable[str] = ()
    to_chat: bool = True
    return_seq: int | None = None  # for a seller's note, the event that returned the order


def people_who_may(permission: str) -> list[User]:
    backend = "django.contrib.auth.backends.ModelBackend"
    return list(User.objects.with_perm(f"orders.{permission}", backend=backend).order_by("username"))


def emails_of_leads(*, but: Iterable[str] = ()) -> list[str]:
    skipped = set(but)
    return [user.email for user in people_who_may("lead_desk") if user.username not in skipped]


def count_of(orders: int) -> str:
    return counted(orders, "order")


def named(states: Sequence[OrderState]) -> str:
    return f"Order {states[0].number}" if len(states) == 1 else count_of(len(states))


def listing(states: Sequence[OrderState]) -> list[str]:
    """A line for each of the orders with most at issue."""
    lines = []
    for state in sorted(states, key=lambda each: (-each.gross, each.id))[:ORDERS_LISTED]:
        results = ["every line ties" if state.recommendation == "PASS" else state.recommendation]
        results += ["held" if state.held else ""]
        if state.gross:
            results.append(f"{display_amount(state.at_issue, state.currency)} at issue")
        customer = f" ({state.customer})" if state.customer else ""
        lines.append(one_line(f"{state.number}{customer}: {', '.join(filter(None, results)) or 'not checked yet'}"))
    return lines + [f"... and {len(states) - ORDERS_LISTED:,} more."] * (len(states) > ORDERS_LISTED)


def path_to(states: Sequence[OrderState]) -> str:
    if len(states) == 1:
        return reverse("admin:orders_orderstate_change", args=[states[0].id])
    return list_url(status="to-review")
