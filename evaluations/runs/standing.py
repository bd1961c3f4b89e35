"""Which of a reader's runs still count. A run stands until a later one answers all its labelled cases again."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from evaluations.models import GoldLabel, Run, RunResult, View
from evaluations.runs.corpora import ALL_STORED, SAMPLE
from evaluations.runs.probe import order_behind
from evaluations.runs.versions import has_usual_scorer, reader_identity
from orders.models import Revision

_Key = tuple[str, int | None, str]  # the order, the line and its text


class _Answer(NamedTuple):
    expected: str
    answered: str
    first_call: int  # ids rise with time, so this dates a model's answer; 0 where no model was asked


def results_of(versions: Mapping[str, str]) -> list[RunResult]:
    """Every finished evaluation and probe of the very reader that `versions` describes, newest first."""
    named = RunResult.objects.filter(run__reader=versions["reader"]).exclude(run__block=Run.Block.ACCEPTANCE)
    wanted = reader_identity(versions)
    return [
        each for each in named.select_related("run").order_by("-id") if reader_identity(each.run.versions) == wanted
    ]


def still_standing(results: Sequence[RunResult]) -> list[RunResult]:
    replaced = {run_id for each in results for run_id in each.replaces or ()}
    standing = [each for each in results if each.run_id not in replaced]
    retired = _retired([each.run for each in standing])
    return [each for each in standing if each.run_id not in retired]


def _retired(runs: Sequence[Run]) -> set[int]:
    """Runs whose labels are all gone. No later run could answer them again, so they would stand for good."""
    labels, in_force = GoldLabel.objects.all(), GoldLabel.in_force()
    ever, now = (set(each.values_list("corpus", flat=True).distinct()) for each in (labels, in_force))
    gone = ever - now - {SAMPLE, ALL_STORED} | ({ALL_STORED} if ever and not now else set())
    retired = {run.id for run in runs if run.settings.get("corpus") in gone}
    if on_files := [run for run in runs if run.settings.get("paths")]:
        withdrawals = labels.filter(withdrawn=True).exclude(order__in=in_force.values("order"))
        withdrawn_at = dict(withdrawals.order_by("id").values_list("order", "event_seq"))
        for run in on_files:
            since = {order for order, event in withdrawn_at.items() if event > run.event_seq}
            if since and _orders_in(_answers_of(run)) <= since:
                retired.add(run.id)
    return retired


def _orders_in(keys: Iterable[_Key]) -> set[str]:
    return {order_behind(order) for order, *_ in keys}


def replaced_by(run: Run) -> list[int]:
    """The runs that stop counting once `run` finishes. It names itself if it adds nothing to one that stands."""
    if run.block == Run.Block.ACCEPTANCE or not (answers := _answers_of(run)):
        return []
    replaced, adds_nothing = [], False
    for earlier in (each.run for each in still_standing(results_of(run.versions)) if each.run.block == run.block):
        before = _answers_of(earlier)
        # Each corpus is judged by itself, so that adding easy orders to a hard one cannot water its misses down.
        apart = run.corpus != earlier.corpus and answers.keys() != before.keys()
        if not before or (apart and not (run.is_partial or earlier.is_partial or run.block == Run.Block.PROBE)):
            continue
        if _is_a_file_in_place_of_stored(run, earlier):
            continue
        if _weight(run) >= _weight(earlier) and _answers_again(answers, before, earlier):
            replaced.append(earlier.id)
        elif _weight(run) <= _weight(earlier) and _only_repeats(answers, before):
            adds_nothing = True
    return [run.id] if adds_nothing and not replaced else replaced


def _is_a_file_in_place_of_stored(run: Run, earlier: Run) -> bool:
    """A file may give the same lines other labels or records, and then says nothing of those that the desk keeps."""
    from_files, was_from_files = (bool(each.settings.get("paths")) for each in (run, earlier))
    return from_files and not was_from_files and run.versions["data"] != earlier.versions["data"]


def _weight(run: Run) -> tuple[bool, bool]:
    return has_usual_scorer(run), not run.is_partial


def _answers_of(run: Run) -> dict[_Key, _Answer]:
    labelled = run.cases.filter(view=View.RECHECKED).exclude(expected="")
    rows = labelled.values_list("order", "line", "text", "expected", "answered", "calls").iterator()
    return {
        (order, line, text): _Answer(expected, answered, min(calls or [0]))
        for order, line, text, expected, answered, calls in rows
    }


def _answers_again(answers: Mapping[_Key, _Answer], before: Mapping[_Key, _Answer], earlier: Run) -> bool:
    """Replies recorded before the earlier run's own say nothing new, so they cannot clear it."""
    if any(0 < answers[key].first_call < was.first_call for key, was in before.items() if key in answers):
        return False
    left_out = _orders_in(before.keys() - answers.keys())
    return not left_out or left_out <= _changed_since(earlier, _orders_in(answers))


def _changed_since(run: Run, measured: Iterable[str]) -> set[str]:
    """Orders that can no longer be measured as they were: a label was withdrawn, or a new revision was measured."""
    withdrawn = GoldLabel.objects.filter(withdrawn=True, event_seq__gt=run.event_seq)
    revised = Revision.objects.filter(number__gt=1, event_seq__gt=run.event_seq)
    return {*withdrawn.values_list("order", flat=True), *set(measured) & {*revised.values_list("order", flat=True)}}


def _only_repeats(answers: Mapping[_Key, _Answer], before: Mapping[_Key, _Answer]) -> bool:
    return all(
        (was := before.get(key))
        and was.expected == now.expected
        and (was.answered == now.answered or 0 < now.first_call < was.first_call)
        for key, now in answers.items()
    )
