"""The seller's note, by email, when an order is returned. It goes only to the desk's own domains."""

import re
from collections.abc import Iterator

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet

from orders.checking.marks import marks_of
from orders.models import Check, OrderState, SyncedGroup
from orders.notifying.message import Message, path_to
from orders.reporting.workings import Workings
from orders.support.names import seller_of, words_of
from rulebook.cap import classify_sentence
from rulebook.engine.money import display_amount
from rulebook.models import Event

_ADDRESS = re.compile(r"[\w.+'-]+@[\w-]+(?:\.[\w-]+)+", re.ASCII)


def seller_notes(events: QuerySet[Event]) -> Iterator[Message]:
    for event in events.order_by("seq"):
        state = OrderState.objects.filter(number=event.subject.partition(":")[2]).first()
        if not (state and state.current_check and state.current_check_id == event.data["check"]):
            continue  # revised or checked again since, so the note would be out of date
        if address := _address_of_seller(state):
            lines = list(_note(state, state.current_check, event))
            yield Message(f"Note on order {state.number}", lines, emails=[address], to_chat=False, return_seq=event.seq)
        else:
            domains = ", ".join(settings.COTERM_SELLER_DOMAINS)
            yield not_sent(state, event, f"No address in {domains} is known for its seller.")


def not_sent(state: OrderState, returned: Event, *why: str) -> Message:
    """For the reviewer who returned the order."""
    sender = User.objects.filter(username=returned.actor).values_list("email", flat=True)
    subject = f"The note on order {state.number} was not sent"
    return Message(subject, [*why, "Send it yourself."], path_to([state]), sender, to_chat=False)


def _address_of_seller(state: OrderState) -> str:
    """The CRM's address, else one typed with the seller's name, else that of the only user who has that name."""
    known = [*SyncedGroup.objects.filter(name=state.number).values_list("seller_email", flat=True)]
    known += _ADDRESS.findall(state.raised_by)
    if name := words_of(seller_of(state.raised_by)):
        users = User.objects.filter(is_active=True)
        namesakes = [user.email for user in users if name in (words_of(user.get_full_name()), words_of(user.username))]
        known += namesakes if len(namesakes) == 1 else []
    return next((each for each in known if each.rpartition("@")[2].lower() in settings.COTERM_SELLER_DOMAINS), "")


def _note(state: OrderState, check: Check, returned: Event) -> Iterator[str]:
    workings, reference, comment = Workings(check), returned.data["reference"], returned.data["comment"]
    yield f"The deal desk has returned order {state.number}, revision {check.revision.number}."
    facts = [("Customer", state.customer), ("Agreement", state.agreement), ("Reference", reference), *workings.totals]
    if check.recommendation == "REPRICE":
        facts.append(("Net at issue", display_amount(check.at_issue, check.currency)))
    yield from (f"{label}: {value}" for label, value in facts if value)
    yield from (f"This check may be out of date. {mark.detail}" for mark in marks_of(state))
    if comment and classify_sentence(comment) == "none":
        yield f'{returned.actor} wrote: "{comment}"'
    elif comment:
        yield f"The comment from {returned.actor} is not in this note. Ask for it."
    yield from (note.message for note in check.notes if note.holds)
    for line in workings.questioned:
        found = line.found
        yield from ("", f"Line {found.line.number}, {found.line.sku}: {line.gap or 'held'}")
        yield from [line.why] if found.fails else []
        yield from (note.message for note in found.notes)
        yield from (f"{label}: {words}" for label, words in line.facts)
        yield f"> {found.line.citation}"
    yield from ("", "This note reports a check. It does not approve, book or reprice the order, and it sets no price.")
