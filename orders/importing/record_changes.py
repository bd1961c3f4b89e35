"""Loading records, and saying what that changes, or in a dry run what it would."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from django.db import transaction

from orders.checking.touched import changed_results
from orders.importing.record_tables import InvalidRows, store_record_rows
from orders.importing.unmatched import unmatched_in
from orders.intake.drafts import Notice, Rejection
from orders.intake.records.rows import RecordItem, RecordRow
from orders.support.plain_text import one_line
from rulebook.records import StoreReport
from rulebook.trail.chain import writing

MOST_LISTED = 200  # changed records; the trail has them all


def every_row(items: Iterable[RecordItem], tell: Callable[[Notice], object]) -> list[RecordRow]:
    """Raises InvalidRows if any row of any table could not be read."""
    rows, rejections = [], []
    for item in items:
        if isinstance(item, Notice):
            tell(item)
        elif isinstance(item, Rejection):
            rejections.append(item)
        else:
            rows.append(item)
    if rejections:
        raise InvalidRows(rejections)
    return rows


def load_record_rows(rows: Sequence[RecordRow], *, actor: str, dry_run: bool = False) -> StoreReport:
    """Raises InvalidRows."""
    with writing():
        report = store_record_rows(rows, actor=actor)
        report.account, report.unmatched = account_of(report, dry_run=dry_run), unmatched_in(report)
        transaction.set_rollback(dry_run)
    return report


def account_of(report: StoreReport, *, dry_run: bool = False) -> list[str]:
    """Each changed field, and each order whose result changes. Call it in the transaction that stored the records."""
    verb = "Would change" if dry_run else "Changed"
    said = [f"{verb} {change}." for change in islice(report.changes(dry_run=dry_run), MOST_LISTED)]
    if (more := len(report.changed) - len(said)) > 0:
        said.append(f"{more:,} more {'would change, and' if dry_run else 'changed records'} are not listed here.")
    return [one_line(each) for each in (*said, *changed_results(report.subjects, dry_run=dry_run))]
