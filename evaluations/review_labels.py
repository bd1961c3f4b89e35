"""Signed-off reviews as gold labels."""

from collections import Counter
from collections.abc import Iterator

from django.db.models import Exists, OuterRef

from evaluations.models import GoldLabel
from orders.review.signing import agreed_checks
from orders.support.batching import ORDERS_PER_BATCH
from rulebook.engine.judge import judge_order
from rulebook.engine.money import from_minor


def labels_from_reviews(corpus: str, left_out: Counter[str], *, include_bulk: bool = False) -> Iterator[GoldLabel]:
    """Unsaved labels. `left_out` counts what gave none, by reason."""
    other_labels = GoldLabel.in_force().exclude(provenance=GoldLabel.Provenance.REVIEW)
    checks = (
        agreed_checks()
        .annotate(has_labels=Exists(other_labels.filter(order=OuterRef("revision__order"))))
        .select_related("revision", "sign_off")
        .prefetch_related("lines__line", "revision__lines")
        .order_by("revision__order")
    )
    for check in checks.iterator(ORDERS_PER_BATCH):
        if check.has_labels:
            left_out["orders with labels from another source"] += 1
        elif check.sign_off.in_bulk and not include_bulk:  # nobody read them, so they would only echo the reader
            left_out["orders signed in bulk"] += 1
        elif any(note.holds for note in check.notes):
            left_out["orders held as a whole"] += 1
        else:
            by_columns = judge_order(
                check.revision.as_facts(), check.stored_record, version=check.rulebook_version
            ).lines
            for found, unread in zip(check.as_finding().lines, by_columns, strict=True):
                if found.verdict is None or found.at_issue is None or found.kind is None:
                    left_out["lines held, or of no known kind"] += 1
                    continue
                yield GoldLabel(
                    order=check.revision.order,
                    line=found.line.number,
                    corpus=corpus,
                    addon_kind=found.kind,
                    effective_start=found.effective_start,
                    verdict=found.verdict,
                    amount_at_issue=from_minor(found.at_issue, check.currency),
                    citation=found.citation or "",
                    needs_reading=(found.verdict, found.at_issue) != (unread.verdict, unread.at_issue),
                    provenance=GoldLabel.Provenance.REVIEW,
                )
