"""The notes for a line that is outside a house limit."""

from collections.abc import Iterator

from rulebook.engine.facts import Order, StoredRecord, Term
from rulebook.engine.findings import LineFinding
from rulebook.engine.limits.bounds import Subject
from rulebook.engine.limits.grammar import parse_limit
from rulebook.engine.notes import Note, note


def limit_notes(found: LineFinding, order: Order, stored: StoredRecord, term: Term | None) -> Iterator[Note]:
    """Measured from the kind and start that the check shows."""
    subscription, start = stored.subscription, found.effective_start
    if start is None:
        return
    facts = {
        "region": (subscription and subscription.region) or order.region,
        "customer": (subscription and subscription.customer) or order.customer,
        "sku": found.line.sku,
        "kind": found.kind or "",
    }
    stretches = {Subject.BACKDATING: (start, order.order_date), Subject.FORWARD_DATING: (order.order_date, start)}
    if term:
        stretches |= {Subject.TERM_LENGTH: (term.start, term.end), Subject.REMAINING_TERM: (start, term.end)}
    for limit in map(parse_limit, stored.limits):
        if (stretch := stretches.get(limit.subject)) and limit.is_breached(*stretch, facts):
            days = limit.subject.days(*stretch)
            yield note("house-limit", limit=limit.text, measured=f"{limit.subject} is {days} day{'s' * (days != 1)}")
