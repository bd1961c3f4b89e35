"""From intake to stored checks, a batch to a transaction, so that no order is ever half stored."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from threading import Lock
from typing import NamedTuple

from django.db.models import QuerySet

from orders.checking.checks import ReadBy, ReadRevision, judge_revisions, store_checks
from orders.importing.receiving import Arrival, Received, match_drafts, store_revisions
from orders.intake.drafts import Draft, IntakeItem, Notice, Rejection
from orders.jobs import dispatch, model_readings
from orders.models import Check, Job, OrderState, Revision
from orders.reading.base import OrderToRead, Reader
from orders.reading.model.buying import Buy, buying
from orders.support.batching import LINES_PER_BATCH, ORDERS_PER_BATCH
from rulebook.engine.findings import OrderFinding
from rulebook.lookup import records_stamp, stored_records
from rulebook.trail.chain import writing


@dataclass(frozen=True, slots=True)
class Imported:
    draft: Draft
    finding: OrderFinding
    arrival: Arrival
    revision_number: int
    awaits_model: bool = False  # only without `wait`: a job will replace this finding


class _Batch(NamedTuple):
    imported: list[Imported]
    read: list[ReadRevision]
    jobs: list[int]


def import_orders(
    items: Iterable[IntakeItem], *, reader: Reader, actor: str, dry_run: bool = False, wait: bool = True
) -> Iterator[Imported | Rejection | Notice]:
    """Checks and stores each draft, yielding it once it is committed. Rejections and notices pass through.

    An order that needs a model is stored as held, with a job. Without `wait`, that is the finding yielded.
    """
    size = dispatch.orders_per_batch() if reader.calls_a_model else ORDERS_PER_BATCH
    # Each batch is stored while the one before has its calls out, so that the calls never stop for the database.
    earlier: tuple[_Batch, Future[None]] | None = None
    turn = Lock()
    for drafts in batches(items, size):
        if not isinstance(drafts, list):
            yield drafts
            continue
        if earlier and {each.order.number for each in drafts} & {each.order.number for each in earlier[0].read}:
            yield from _once_read(*earlier)  # or its own next revision would supersede an order unread
            earlier = None
        batch = _import_batch(drafts, reader, actor, dry_run)
        latest = (batch, dispatch.finishing(batch.jobs, turn)) if batch.jobs and wait else None
        if earlier:
            yield from _once_read(*earlier)
        if not (earlier := latest):
            yield from _without_waiting(batch)
    if earlier:
        yield from _once_read(*earlier)


def _once_read(batch: _Batch, jobs: Future[None]) -> Iterator[Imported]:
    jobs.result()
    findings = model_readings.findings_now(batch.read, [each.finding for each in batch.imported])
    return (replace(each, finding=finding) for each, finding in zip(batch.imported, findings, strict=True))


def _without_waiting(batch: _Batch) -> list[Imported]:
    if not batch.jobs:
        return batch.imported
    awaited = set(Job.objects.filter(id__in=batch.jobs).values_list("revision__order", flat=True))
    dispatch.start(batch.jobs)
    return [replace(each, awaits_model=each.finding.number in awaited) for each in batch.imported]


def batches(items: Iterable[IntakeItem], size: int = ORDERS_PER_BATCH) -> Iterator[list[Draft] | Rejection | Notice]:
    """Drafts in lists that are small enough for one transaction, and name no order twice."""
    batch: dict[str, Draft] = {}
    lines = 0
    for item in items:
        if not isinstance(item, Draft):
            yield item
            continue
        if item.order.number in batch or len(batch) >= size or lines >= LINES_PER_BATCH:
            yield list(batch.values())
            batch, lines = {}, 0
        batch[item.order.number] = item
        lines += len(item.order.lines)
    if batch:
        yield list(batch.values())


def stored_drafts(states: QuerySet[OrderState]) -> Iterator[Draft]:
    """The current revisions of stored orders, to be read and checked as if they had just arrived."""
    after = 0
    while page := list(states.filter(id__gt=after).order_by("id").values_list("id", "revision_id")[:ORDERS_PER_BATCH]):
        after = page[-1][0]
        revisions = Revision.objects.prefetch_related("lines").in_bulk([revision_id for _, revision_id in page])
        for _, revision_id in page:
            revision = revisions[revision_id]
            yield Draft(revision.as_facts(), revision.source_name, revision.source_text, revision.source_digest)


def _import_batch(drafts: Sequence[Draft], reader: Reader, actor: str, dry_run: bool) -> _Batch:
    orders = [draft.order for draft in drafts]
    stamp, records = records_stamp(), stored_records(orders)
    subjects = [
        OrderToRead(draft.order, record, draft.source_text) for draft, record in zip(drafts, records, strict=True)
    ]
    with buying(Buy.IF_NEW if dry_run else Buy.NEVER):
        narratives = reader.read_orders(subjects)  # before the lock, since reading may be slow

    def with_readings(received: Sequence[Received]) -> list[ReadRevision]:
        return [
            ReadRevision(each.revision, each.lines, order, readings, ReadBy.reader(reader))
            for each, order, readings in zip(received, orders, narratives, strict=True)
        ]

    read: list[ReadRevision] = []
    jobs: list[int] = []
    if dry_run:
        received = match_drafts(drafts)
        findings = [each.finding for each in judge_revisions(with_readings(received), records)]
    else:
        with writing():
            received = store_revisions(drafts, actor=actor, will_check=True)
            still_current = records if records_stamp() == stamp else None
            read = with_readings(received)
            if reader.calls_a_model:
                read, jobs = model_readings.queue_pending(read, actor=actor)
            checked = store_checks(read, cause=Check.Cause.IMPORT, actor=actor, records=still_current)
        findings = [each.finding for each in checked]
    imported = [
        Imported(draft, finding, each.arrival, each.revision.number)
        for draft, finding, each in zip(drafts, findings, received, strict=True)
    ]
    return _Batch(imported, read, jobs)
