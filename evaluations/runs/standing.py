"""Which of a reader's runs still count. A run stands until a later one measures its cases again."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from evaluations.models import GoldLabel, Run, RunResult, View
from evaluations.runs.corpora import ALL_STORED, SAMPLE
from evaluations.runs.probe import order_behind
from evaluations.runs.versions import has_usual_scorer, reader_identity
from evaluations.runs.withdrawals import without_withdrawn
from evaluations.scoring.figures import FAILURES, FIGURES
from orders.models import Revision
from rulebook.engine.rules import Verdict

_Key = tuple[str, int | None, str]  # the order, the line and its text
_FAULTS = {"forbidden", "false_pass", "false_reprice", "flipped_to_pass", "faults_passed", "false_findings"}


class _Answer(NamedTuple):
    expected: str
    answered: str
    first_call: int  # ids rise with time, so this dates a model's answer; 0 where no model was asked
    misses: frozenset[str]  # the figures that it counts against


def results_of(versions: Mapping[str, str]) -> list[RunResult]:
    """Every finished evaluation and probe of the very reader that `versions` describes, newest first."""
    named = RunResult.objects.filter(run__reader=versions["reader"]).exclude(run__block=Run.Block.ACCEPTANCE)
    wanted = reader_identity(versions)
    return [
        each for each in named.select_related("run").order_by("-id") if reader_identity(each.run.versions) == wanted
    ]


def still_standing(results: Sequence[RunResult]) -> list[RunResult]:
    replaced = {run_id for each in results for run_id in each.replaces or ()}
    return list(without_withdrawn([each for each in results if each.run_id not in replaced]))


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
        labelled = _labelled(before)
        apart = run.corpus != earlier.corpus and labelled and _labelled(answers) != labelled
        if apart and not (run.is_partial or earlier.is_partial or run.block == Run.Block.PROBE):
            continue
        if _is_a_file_in_place_of_stored(run, earlier):
            continue
        if _weight(run) >= _weight(earlier) and _answers_again(answers, before, run, earlier):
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
    cases = run.cases.filter(view=View.RECHECKED)
    rows = cases.values_list("order", "line", "text", "expected", "answered", "calls", "marks").iterator()
    return {
        (order, line, text): _Answer(
            expected,
            answered,
            min(calls or [0]),
            frozenset(key for key, mark in marks.items() if key in FIGURES and FIGURES[key].is_miss(mark)),
        )
        for order, line, text, expected, answered, calls, marks in rows
    }


def _labelled(answers: Mapping[_Key, _Answer]) -> set[_Key]:
    return {key for key, answer in answers.items() if answer.expected}


def _answers_again(answers: Mapping[_Key, _Answer], before: Mapping[_Key, _Answer], run: Run, earlier: Run) -> bool:
    """Every labelled case, with a label, and every other order that counted against a figure."""
    if any(_says_nothing_new(answers[key], was) for key, was in before.items() if key in answers):
        return False
    missed = {order for (order, *_), was in before.items() if was.misses}
    if (paths := run.settings.get("paths")) and paths == earlier.settings.get("paths"):
        missed -= _orders_in(answers)  # editing a file is how its order is revised
    unanswered = {key for key in before.keys() - answers.keys() if key[0] in missed}
    left_out = _orders_in(unanswered | (_labelled(before) - _labelled(answers)))
    if left_out:
        return left_out <= _changed_since(earlier, _orders_in(answers), _orders_in(_labelled(before)))
    return not before.keys().isdisjoint(answers)


def _says_nothing_new(now: _Answer, was: _Answer) -> bool:
    """A reply recorded before the earlier one cannot clear it, and nor can a failed call clear a fault."""
    is_hidden = not now.misses.isdisjoint((*FAILURES, "lines_failed")) and bool(was.misses & _FAULTS - now.misses)
    return is_hidden or 0 < now.first_call < was.first_call


def _changed_since(run: Run, measured: set[str], labelled: set[str]) -> set[str]:
    """Orders that can no longer be measured as they were: a label has left, or a new revision was measured."""
    relabelled = GoldLabel.objects.filter(event_seq__gt=run.as_of)
    gone = relabelled.filter(withdrawn=True)
    changed = {*Revision.objects.filter(number__gt=1, event_seq__gt=run.as_of).values_list("order", flat=True)}
    if run.block == Run.Block.PROBE:
        if run.corpus_asked_for not in ("", SAMPLE):
            changed |= {*relabelled.values_list("order", flat=True)}  # which line is attacked turns on the labels
            gone = relabelled.exclude(order__in=GoldLabel.in_force().exclude(verdict=Verdict.TIES).values("order"))
    elif run.corpus_asked_for not in ("", SAMPLE, ALL_STORED):
        # The corpus that a label moves to needs an evaluation of its own, but no probe.
        gone |= GoldLabel.in_force().filter(event_seq__gt=run.as_of).exclude(corpus=run.corpus_asked_for)
    return labelled & {*gone.values_list("order", flat=True)} | measured & changed


def _only_repeats(answers: Mapping[_Key, _Answer], before: Mapping[_Key, _Answer]) -> bool:
    return all(
        (was := before.get(key))
        and was.expected == now.expected
        and ((was.answered == now.answered and now.misses <= was.misses) or 0 < now.first_call < was.first_call)
        for key, now in answers.items()
    )
