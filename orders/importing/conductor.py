"""From intake to stored checks, a batch to a transaction, so that no order is ever half stored."""

from collections.abc import Iterable, Iterator
from contextlib import closing, nullcontext

from django.db.models import QuerySet

from orders.importing.arrivals import MAKE_CURRENT, remark_on
from orders.importing.batch import Importer
from orders.importing.history import Intent
from orders.importing.mappings import keeping_mappings
from orders.importing.matching import matched
from orders.importing.outcomes import Imported as Imported
from orders.importing.outcomes import Previewed
from orders.importing.overlap import waiting_for_the_model, without_waiting
from orders.importing.receiving import plan_drafts
from orders.importing.run import Run
from orders.importing.unread_copies import with_unread_copies
from orders.intake.drafts import Draft, IntakeItem, Notice, Rejection
from orders.jobs import dispatch
from orders.models import OrderState, Revision
from orders.reading.base import Reader
from orders.support.batching import LINES_PER_BATCH, ORDERS_PER_BATCH


def import_orders(
    items: Iterable[IntakeItem],
    *,
    reader: Reader,
    actor: str,
    dry_run: bool = False,
    wait: bool = True,
    live: bool = False,
    make_current: bool = False,
    new_check: bool = False,
    run: Run | None = None,
    way_back: str = MAKE_CURRENT,
    alone: bool = False,
) -> Iterator[Imported | Rejection | Notice]:
    """Checks and stores each draft, yielding it once it is committed. Rejections and notices pass through.

    - An order that needs a model is stored as held, with a job. Without `wait`, that is the finding yielded.
    - Content that a later revision replaced is ignored, unless the source is `live` or `make_current` is asked for.
    - An order that is signed off or closed is left alone, unless it is revised or a `new_check` is asked for.
    - One call is one run, unless calls share a `run`. A number that comes twice in a run with different content is
      rejected, and holds the order. So an order may be yielded twice, and its last finding stands.
    - `way_back` tells the sender how to make content current, in the words of the door that it came by.
    - In a dry run, `alone` passes over whatever is stored under each order's number.
    """
    with nullcontext(run) if run else closing(Run()) as this_run:
        importer = Importer(reader, actor, this_run, Intent(live, make_current, way_back, alone and dry_run), new_check)
        size = dispatch.orders_per_batch() if reader.calls_a_model else ORDERS_PER_BATCH
        items = matched(items) if dry_run else keeping_mappings(matched(items), actor=actor)
        drafts = batches(items, size) if live else with_unread_copies(batches(items, size), this_run)
        if dry_run:
            yield from without_waiting(drafts, importer.judge)
        elif wait and reader.calls_a_model:
            yield from waiting_for_the_model(drafts, importer.store)
        else:
            yield from without_waiting(drafts, importer.store)


def preview_orders(
    items: Iterable[IntakeItem], *, run: Run, make_current: bool = False
) -> Iterator[Previewed | Rejection | Notice]:
    """What `import_orders` would do with each draft. It reads no narrative, checks nothing and stores nothing."""
    for drafts in with_unread_copies(batches(matched(items)), run):
        if not isinstance(drafts, list):
            yield drafts
            continue
        plan = plan_drafts(drafts, Intent(make_current=make_current), after=run.rehearse(drafts)).of_last(len(drafts))
        yield from plan.rejections
        for each in plan.taken:
            before = plan.histories[each.revision.order].state
            yield Previewed(each.draft, each.arrival, remark_on(each, before, is_checked=False))


def batches(items: Iterable[IntakeItem], size: int = ORDERS_PER_BATCH) -> Iterator[list[Draft] | Rejection | Notice]:
    """Drafts in lists that are small enough for one transaction."""
    batch: list[Draft] = []
    lines = 0
    for item in items:
        if not isinstance(item, Draft):
            yield item
            continue
        if len(batch) >= size or lines >= LINES_PER_BATCH:
            yield batch
            batch, lines = [], 0
        batch.append(item)
        lines += len(item.order.lines)
    if batch:
        yield batch


def stored_drafts(states: QuerySet[OrderState]) -> Iterator[Draft]:
    """The current revisions of stored orders, to be read and checked as if they had just arrived."""
    after = 0
    while page := list(states.filter(id__gt=after).order_by("id").values_list("id", "revision_id")[:ORDERS_PER_BATCH]):
        after = page[-1][0]
        revisions = Revision.objects.prefetch_related("lines").in_bulk([revision_id for _, revision_id in page])
        for _, revision_id in page:
            revision = revisions[revision_id]
            yield Draft(revision.as_facts(), revision.source_name, revision.source_text, revision.source_digest)
