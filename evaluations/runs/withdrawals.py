"""What is left of a reader's runs once labels are withdrawn. No later run could answer those labels again."""

from collections.abc import Iterator, Sequence
from copy import copy

from evaluations.models import GoldLabel, Run, RunResult, View
from evaluations.runs.corpora import ALL_STORED, SAMPLE
from evaluations.runs.probe import order_behind
from evaluations.scoring.figures import Tally


def without_withdrawn(results: Sequence[RunResult]) -> Iterator[RunResult]:
    """A run on a named corpus goes with that corpus. One on files or on every stored order loses only those orders."""
    labels, in_force = GoldLabel.objects.all(), GoldLabel.in_force()
    ever, now = (set(each.values_list("corpus", flat=True).distinct()) for each in (labels, in_force))
    withdrawals = labels.filter(withdrawn=True).exclude(order__in=in_force.values("order"))
    withdrawn_at = dict(withdrawals.order_by("id").values_list("order", "event_seq"))
    for result in results:
        run, corpus = result.run, result.run.settings.get("corpus")
        if run.settings.get("paths") or corpus == ALL_STORED:
            since = frozenset(order for order, event in withdrawn_at.items() if event > run.event_seq)
            if (left := without(result, since and since & _labelled_in(run))).figures:
                yield left
        elif corpus == SAMPLE or corpus not in ever - now:
            yield result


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


def _labelled_in(run: Run) -> set[str]:
    return set(map(order_behind, run.cases.exclude(expected="").values_list("order", flat=True).distinct()))
