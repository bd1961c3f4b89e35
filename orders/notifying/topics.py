"""What each topic says about its new events, and to whom. Many events of a topic make one notice."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from django.db.models import Count, QuerySet, Value
from django.db.models.functions import Substr
from django.urls import reverse

from orders.models import FINISHED, TO_REVIEW, OrderState, Revision, order_subject
from orders.notifying.message import Message, count_of, emails_of_leads, listing, named, path_to, people_who_may
from orders.notifying.seller_notes import seller_notes
from orders.reporting.overview import Overview
from orders.review.second_review import clearing_authors
from orders.review.standing import has_raised
from orders.state.identities import is_outdated
from rulebook.models import Event
from rulebook.trail import actions

Events = QuerySet[Event]


class Topic(NamedTuple):
    actions: Sequence[str]
    compose: Callable[[Events], Iterator[Message]]
    waits_for_quiet: bool = False  # its events come in a long stream of transactions
    is_daily: bool = False


def _orders_in(events: Events) -> QuerySet[OrderState]:
    numbers = events.annotate(number=Substr("subject", Value(len(order_subject("")) + 1))).values("number")
    return OrderState.objects.filter(number__in=numbers).defer("words")


def _without_withdrawals(events: Events) -> Events:
    """The sync holds an order whose quote is gone by storing a revision, but nothing was received."""
    imports = events.filter(action=actions.ORDER_IMPORTED)
    revisions = Revision.objects.filter(order__in=_orders_in(imports).values("number"), number__gt=1)
    withdrawn = {
        (order_subject(order), number)
        for order, number, unaccounted in revisions.values_list("order", "number", "unaccounted")
        if is_outdated(unaccounted)
    }
    stored = imports.values_list("seq", "subject", "data") if withdrawn else ()
    return events.exclude(seq__in=[seq for seq, subject, data in stored if (subject, data["revision"]) in withdrawn])


def _assigned(events: Events) -> Iterator[Message]:
    assigners = dict(events.order_by("seq").values_list("subject", "actor"))
    handed = defaultdict(list)
    for state in _orders_in(events).exclude(assignee="").exclude(status__in=FINISHED):
        if assigners[order_subject(state.number)] != state.assignee:
            handed[state.assignee].append(state)
    emails = {user.username: user.email for user in people_who_may("review_orders")}
    for name, states in handed.items():
        yield Message(f"{named(states)} assigned to {name}", listing(states), path_to(states), [emails.get(name, "")])


def _second_review(events: Events) -> Iterator[Message]:
    reviewers, waiting, offered = people_who_may("review_orders"), [], defaultdict(list)
    corrected = _orders_in(events).filter(corrected=True, status__in=TO_REVIEW).select_related("current_check")
    for state in corrected:
        if state.current_check and (authors := clearing_authors(state.current_check)):
            waiting.append(state)
            able = [user for user in reviewers if not (user.username in authors or has_raised(state, user))]
            for user in [user for user in able if user.username == state.assignee] or able:
                offered[user.email].append(state)

    def about(states: list[OrderState]) -> Message:
        lines = ["A corrected reading changed the result, so another reviewer must look at it.", *listing(states)]
        return Message(f"{named(states)} waiting for a second reviewer", lines, path_to(states))

    if waiting:
        yield about(waiting)
    for email, states in offered.items():
        yield about(states)._replace(emails=[email], to_chat=False)


def _result(state: OrderState) -> str:
    return " and ".join(filter(None, (state.recommendation, "held" * state.held))) or "not checked yet"


def _imported(events: Events) -> Iterator[Message]:
    events = _without_withdrawals(events)
    if not (states := list(_orders_in(events))):
        return
    results = Counter(map(_result, states))
    summary = ", ".join(f"{count:,} {result}" for result, count in sorted(results.items()))
    questioned = [state for state in states if state.recommendation != "PASS"]
    senders = set(events.values_list("actor", flat=True).distinct())
    emails = emails_of_leads(but=senders if len(senders) == 1 else ())
    yield Message(f"{named(states)} received", [f"{summary}.", *listing(questioned)], path_to(states), emails)


def _digest(events: Events) -> Iterator[Message]:
    done = dict(_without_withdrawals(events).values_list("action").annotate(orders=Count("subject", distinct=True)))
    waiting = OrderState.objects.filter(status__in=TO_REVIEW)
    figures = {figure.key: figure for figure in Overview().figures}
    if not (done or figures["to-review"].orders or figures["with-seller"].orders):
        return
    lines = [
        f"Since the last digest: {done.get(actions.ORDER_IMPORTED, 0):,} received, "
        f"{done.get(actions.ORDER_SIGNED, 0):,} signed off.",
        *(f"{figure.label}: {figure.orders:,}" for key, figure in figures.items() if figure.orders and key != "signed"),
    ]
    if largest := list(waiting.order_by("-gross")[:5]):
        lines += ["", "To review first:", *listing(largest)]
    digest = Message(f"Daily digest: {count_of(figures['to-review'].orders)} to review", lines, reverse("admin:index"))
    yield digest
    assigned = dict(waiting.exclude(assignee="").values_list("assignee").annotate(orders=Count("id")))
    for user in people_who_may("review_orders"):
        own = [f"Assigned to you: {assigned[user.username]:,}"] if user.username in assigned else []
        yield digest._replace(lines=[*own, *lines], emails=[user.email], to_chat=False)


def _sync(events: Events) -> Iterator[Message]:
    for event in events.order_by("seq"):
        subject = "The Salesforce sync " + ("failed" if event.action == actions.SYNC_FAILED else "works again")
        lines = [event.data.get("problem", "What changed in the meantime has been pulled.")]
        yield Message(subject, lines, reverse("admin:index"), emails_of_leads())


def _breach(events: Events) -> Iterator[Message]:
    for event in events.order_by("seq"):
        state = "Breached" if event.action == actions.GUARDRAIL_BREACHED else "Cleared"
        lines = [event.data[key] for key in ("sentence", "advice") if event.data.get(key)]
        subject = f"{state} on the board: {event.data['title']}"
        yield Message(subject, lines, event.data.get("path", ""), emails_of_leads())


TOPICS = {
    "assigned": Topic([actions.ORDER_ASSIGNED], _assigned),
    "second-review": Topic([actions.ORDER_CHECKED], _second_review),
    "imported": Topic([actions.ORDER_IMPORTED], _imported, waits_for_quiet=True),
    "digest": Topic([actions.ORDER_IMPORTED, actions.ORDER_SIGNED], _digest, is_daily=True),
    "sync": Topic([actions.SYNC_FAILED, actions.SYNC_RECOVERED], _sync),
    "breach": Topic([actions.GUARDRAIL_BREACHED, actions.GUARDRAIL_CLEARED], _breach),
    "returned": Topic([actions.ORDER_RETURNED], seller_notes),
}
