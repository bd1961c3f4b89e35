"""Storing each batch while the one before has its model calls out, so that calls never stop for the database."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from threading import Lock

from orders.importing.batch import Batch
from orders.importing.outcomes import Imported
from orders.intake.drafts import Draft, Notice, Rejection
from orders.jobs import dispatch, model_readings
from orders.models import Job
from rulebook.engine.identifiers import number_key

Message = Rejection | Notice
Store = Callable[[Sequence[Draft]], Batch]


def waiting_for_the_model(batches: Iterable[list[Draft] | Message], store: Store) -> Iterator[Imported | Message]:
    """Yields a batch's orders once the model has answered for them, or cannot yet."""
    out: tuple[Batch, Future[None]] | None = None  # the batch whose calls are out
    turn = Lock()
    for drafts in batches:
        if not isinstance(drafts, list):
            yield drafts
            continue
        if out and _share_an_order(drafts, out[0]):  # or the order would change before it was read
            yield from _once_read(*out)
            out = None
        batch = store(drafts)
        earlier, out = out, (batch, dispatch.finishing(batch.jobs, turn)) if batch.jobs else None
        if earlier:
            yield from _once_read(*earlier)
        yield from batch.messages
        if not out:
            yield from batch.imported
    if out:
        yield from _once_read(*out)


def without_waiting(batches: Iterable[list[Draft] | Message], store: Store) -> Iterator[Imported | Message]:
    """Yields a batch's orders at once. Those that need the model are held, and say that they await it."""
    for drafts in batches:
        if not isinstance(drafts, list):
            yield drafts
            continue
        batch = store(drafts)
        awaited = set(Job.objects.filter(id__in=batch.jobs).values_list("revision__order", flat=True))
        if batch.jobs:
            dispatch.start(batch.jobs)
        yield from batch.messages
        for each in batch.imported:
            yield replace(each, awaits_model=True) if each.finding.number in awaited else each


def _share_an_order(drafts: Sequence[Draft], batch: Batch) -> bool:
    stored = {number_key(each.finding.number) for each in batch.imported}
    return any(number_key(draft.order.number) in stored for draft in drafts)


def _once_read(batch: Batch, jobs: Future[None]) -> Iterator[Imported]:
    jobs.result()
    findings = {each.finding.number: each.finding for each in batch.imported}
    now = model_readings.findings_now(batch.read, [findings[each.order.number] for each in batch.read])
    findings |= {each.number: each for each in now}
    for each in batch.imported:
        finding = findings[each.finding.number]
        yield replace(each, finding=finding, earlier=finding if each.earlier is each.finding else each.earlier)
