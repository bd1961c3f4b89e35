"""A copy of an order that could not be read may be the rest of it, so it clashes with the one that could."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date

from orders.importing.run import Run
from orders.intake.drafts import Draft, Notice, Rejection
from rulebook.engine.facts import Order
from rulebook.engine.identifiers import number_key

UNKNOWN_DATE = date.min  # which no order that was read can have
Step = list[Draft] | Rejection | Notice


def with_unread_copies(batches: Iterable[Step], run: Run) -> Iterator[Step]:
    """Ends with a draft of no lines for each rejected order that the run has also read in another file."""
    for step in batches:
        if isinstance(step, Rejection):
            for number in (step.order,) if step.order else step.orders:
                run.add_unread(replace(step, order=number, orders=()))
        elif isinstance(step, list):
            run.add_read([number_key(draft.order.number) for draft in step])
        yield step
    unread = run.unread()
    taken = run.read_among({number_key(each.order) for each in unread.values()})
    if copies := {at: each for at, each in unread.items() if number_key(each.order) in taken}:
        yield [_as_draft(each) for each in copies.values()]
        run.drop_unread(copies)


def _as_draft(rejection: Rejection) -> Draft:
    text = f"{rejection.cause}\n"
    order = Order(
        number=rejection.order, agreement="", order_date=UNKNOWN_DATE, lines=(), unaccounted=(rejection.cause,)
    )
    return Draft(order, rejection.source_name, text, hashlib.sha256(text.encode(errors="replace")).hexdigest())
