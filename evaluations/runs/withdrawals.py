"""What is left of a reader's runs once labels are withdrawn. No later run could answer those labels again."""

from collections.abc import Iterator, Sequence
from copy import copy

from django.db.models import Exists, OuterRef, Q, QuerySet

from evaluations.models import GoldLabel, Run, RunResult, View
from evaluations.runs.corpora import ALL_STORED, SAMPLE
from evaluations.runs.probe import labelled_orders_in, order_behind
from evaluations.scoring.figures import Tally
from rulebook.engine.rules import Verdict


def without_withdrawn(results: Sequence[RunResult]) -> Iterator[RunResult]:
    """An evaluation of a named corpus goes with that corpus. Any other run loses only those orders.

    A probe of stored orders also loses those no longer labelled REPRICE, which cannot be attacked again.
    """
    labels, in_force = GoldLabel.objects.all(), GoldLabel.in_force()
    ever, now = (set(each.values_list("corpus", flat=True).distinct()) for each in (labels, in_force))
    withdrawn_at = _last_changed(labels.filter(withdrawn=True), unless_in=in_force)
    sound_at = {}
    if any(map(_probed_stored_orders, results)):
        changed = labels.filter(Q(withdrawn=True) | Q(version__gt=1))
        sound_at = _last_changed(changed, unless_in=in_force.exclude(verdict=Verdict.TIES))
    for result in results:
        run, corpus = result.run, result.run.corpus_asked_for
        if _probed_stored_orders(result) or corpus in ("", ALL_STORED):
            gone_at = sound_at if _probed_stored_orders(result) else withdrawn_at
            since = frozenset(order for order, event in gone_at.items() if event > run.as_of)
            if (left := without(result, since and since & labelled_orders_in(run))).figures:
                yield left
        elif corpus == SAMPLE or corpus not in ever - now:
            yield result


def _probed_stored_orders(result: RunResult) -> bool:
    return result.run.block == Run.Block.PROBE and result.run.corpus_asked_for not in ("", SAMPLE)


def _last_changed(labels: QuerySet[GoldLabel], *, unless_in: QuerySet[GoldLabel]) -> dict[str, int]:
    left = labels.exclude(Exists(unless_in.filter(order=OuterRef("order"))))
    return dict(left.order_by("id").values_list("order", "event_seq"))


def without(result: RunResult, orders: frozenset[str]) -> RunResult:
    """An unsaved copy, whose figures leave those orders out."""
    if not orders:
        return result
    tally = Tally()
    for order, marks in result.run.cases.filter(view=View.RECHECKED).values_list("order", "marks").iterator():
        if order_behind(order) not in orders:
            tally.add(marks)
    left, rates = copy(result), tally.rates()
    left.figures, left.left_out = {View.RECHECKED: rates} if rates else {}, orders
    return left
