"""A draft as rows of evidence, not yet saved."""

from operator import attrgetter

from orders.intake.drafts import Draft
from orders.models import LaterSource, Line, Revision
from orders.models.codec import PRINTED_RECORD
from orders.models.sources import ORDER
from rulebook.engine import facts
from rulebook.models.trail import new_row

_line_values = attrgetter(*facts.LINE_FIELDS)


def new_revision(draft: Draft, digest: str, number: int) -> tuple[Revision, list[Line]]:
    order = draft.order
    values = {
        "order": order.number,
        "number": number,
        "agreement": order.agreement,
        "order_date": order.order_date,
        "customer": order.customer,
        "vendor": order.vendor,
        "region": order.region,
        "raised_by": order.raised_by,
        "sales_notes": order.sales_notes,
        "printed_total": order.printed_total,
        "printed_record": PRINTED_RECORD.dump(order.printed),
        "disagreements": order.disagreements or None,
        "content_digest": digest,
        "source_name": draft.source_name,
        "source_text": draft.source_text,
        "source_digest": draft.source_digest,
        "order_type": order.order_type or None,
        "unaccounted": order.unaccounted or None,
        "scanned": order.scanned or None,
        "set_aside": draft.set_aside or None,
        "page_marks": draft.marks or None,
    }
    revision = new_row(Revision, values)
    lines = [
        new_row(Line, zip(facts.LINE_FIELDS, _line_values(line), strict=True)).linked("revision", revision)
        for line in order.lines
    ]
    return revision, lines


def new_source(draft: Draft, digest: str, current: Revision, role: LaterSource.Role) -> LaterSource:
    return LaterSource(
        revision=current,
        order=current.order,
        role=role.value,
        order_json=ORDER.dump_json(draft.order, exclude_defaults=True).decode(),
        content_digest=digest,
        source_name=draft.source_name,
        source_text=draft.source_text,
        source_digest=draft.source_digest,
        page_marks=draft.marks or None,
    )
