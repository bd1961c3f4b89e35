"""Drafts to stored revisions. Content that is already stored makes no new one."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

from django.db.models import prefetch_related_objects

from orders.intake.drafts import Draft
from orders.models import Line, Revision, order_subject
from orders.models.codec import PRINTED_RECORD
from orders.state.saving import advance, save_states, states_of
from rulebook.engine import facts
from rulebook.fields import canonical_json
from rulebook.trail.actions import ORDER_IMPORTED
from rulebook.trail.chain import Entry, append, writing

# Fields that came after 0.1.0 enter a digest only when set, so that no stored order looks revised.
_LATER_ORDER_FIELDS = ("order_type", "unaccounted", "scanned")
_LATER_LINE_FIELDS = facts.LINE_FIELDS[facts.LINE_FIELDS.index("source_row") + 1 :]


class Arrival(StrEnum):
    NEW = "new"
    REVISED = "revised"
    ALREADY_STORED = "already stored"
    SUPERSEDED = "superseded"  # already stored, and a later revision stands


@dataclass(frozen=True, slots=True)
class Received:
    revision: Revision
    lines: Sequence[Line]
    arrival: Arrival

    @property
    def is_new(self) -> bool:
        return self.arrival in (Arrival.NEW, Arrival.REVISED)


def _figure(value: Decimal | None) -> str | None:
    return None if value is None else f"{value.normalize():f}"


def _set_fields(whole: object, names: Sequence[str]) -> dict[str, object]:
    values = ((name, getattr(whole, name)) for name in names)
    return {name: _figure(v) if isinstance(v, Decimal) else v for name, v in values if v or isinstance(v, Decimal)}


def content_digest(order: facts.Order) -> str:
    """Covers what the order says, not how its file was laid out or saved. Stored, so it must never change."""
    printed, schedule = order.printed, order.printed.schedule
    content: list[object] = [
        [order.number, order.agreement, str(order.order_date), order.customer, order.vendor, order.region],
        [order.raised_by, order.sales_notes, _figure(order.printed_total), order.disagreements],
        [term and [str(term), term.stated_length] for term in (printed.term, printed.initial_term)],
        [printed.convention, printed.rounding, printed.price_period_months, printed.currency],
        schedule and [schedule.price_book, _figure(schedule.discount_pct)],
        schedule and [[p.sku, p.item, _figure(p.protected_price), _figure(p.list_price)] for p in schedule.prices],
        [
            [line.number, line.sku, line.item, line.coded_type, line.currency, line.narrative]
            + [str(line.service_start), str(line.coterm_end), str(line.factor)]
            + [_figure(line.quantity), _figure(line.unit_price), _figure(line.extended)]
            for line in order.lines
        ],
    ]
    later = [_set_fields(order, _LATER_ORDER_FIELDS), *(_set_fields(line, _LATER_LINE_FIELDS) for line in order.lines)]
    if any(later):
        content.append(later)
    return hashlib.sha256(canonical_json(content).encode()).hexdigest()


def match_drafts(drafts: Sequence[Draft]) -> list[Received]:
    """For drafts of distinct orders: the stored revision with the same content, or a new one not yet saved."""
    earlier = Revision.objects.filter(order__in=[draft.order.number for draft in drafts]).defer("source_text")
    by_content, last_number = {}, {}
    for revision in earlier.order_by("id"):
        by_content[revision.content_digest], last_number[revision.order] = revision, revision.number
    digests = [content_digest(draft.order) for draft in drafts]
    prefetch_related_objects([by_content[digest] for digest in digests if digest in by_content], "lines")
    received = []
    for draft, digest in zip(drafts, digests, strict=True):
        last = last_number.get(draft.order.number, 0)
        if stored := by_content.get(digest):
            arrival = Arrival.ALREADY_STORED if stored.number == last else Arrival.SUPERSEDED
            received.append(Received(stored, list(stored.lines.all()), arrival))
        else:
            received.append(_unsaved(draft, digest, last + 1))
    return received


def store_revisions(drafts: Sequence[Draft], *, actor: str, will_check: bool = False) -> list[Received]:
    """With `will_check`, the caller stores the checks in the same transaction, and they bring the states along."""
    with writing():
        received = match_drafts(drafts)
        new = [each for each in received if each.is_new]
        append([_entry(each) for each in new], actor=actor)
        if not will_check:
            states = states_of([each.revision.order for each in new])
            save_states([advance(states.get(each.revision.order), each.revision, None) for each in new])
    return received


def _entry(received: Received) -> Entry:
    revision = received.revision
    data = {"revision": revision.number, "source": revision.source_name}
    return Entry(ORDER_IMPORTED, order_subject(revision.order), data, [revision, *received.lines])


def _unsaved(draft: Draft, digest: str, number: int) -> Received:
    order = draft.order
    revision = Revision(
        order=order.number,
        number=number,
        agreement=order.agreement,
        order_date=order.order_date,
        customer=order.customer,
        vendor=order.vendor,
        region=order.region,
        raised_by=order.raised_by,
        sales_notes=order.sales_notes,
        printed_total=order.printed_total,
        printed_record=PRINTED_RECORD.dump(order.printed),
        disagreements=order.disagreements or None,
        content_digest=digest,
        source_name=draft.source_name,
        source_text=draft.source_text,
        source_digest=draft.source_digest,
        order_type=order.order_type or None,
        unaccounted=order.unaccounted or None,
        scanned=order.scanned or None,
        set_aside=draft.set_aside or None,
    )
    lines = [
        Line.part_of("revision", revision, **{name: getattr(line, name) for name in facts.LINE_FIELDS})
        for line in order.lines
    ]
    return Received(revision, lines, Arrival.NEW if number == 1 else Arrival.REVISED)
