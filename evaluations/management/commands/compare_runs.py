import json
from collections.abc import Sequence
from typing import Any

from django.core.management.base import CommandError, CommandParser

from evaluations.management.run_command import EvaluationCommand
from evaluations.models import Run, RunResult, View
from evaluations.runs import CannotRun
from evaluations.runs.baselines import baselines_for, find_run, result_of, scores_of
from evaluations.runs.reporting import comparison_object, print_comparison, rate_object
from evaluations.scoring.comparison import NotComparable, compare, flip_rate
from orders.support.plain_text import one_line


class Command(EvaluationCommand):
    help = "Compares two runs case by case. Exits 1 if the second breaches a band, and 2 if they cannot be compared."
    refusal_status = 2

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("runs", nargs="+", metavar="RUN", help="BEFORE AFTER, as numbers or readers; or one, against its baseline")
        add("--repeats", action="store_true", help="the runs repeat one system: report how many lines flipped")
        add("--view", choices=[View.RECHECKED.value, View.AS_ANSWERED.value], default=View.RECHECKED.value)
        add("--allow", type=int, metavar="N", help="cases by which a figure may worsen (0, or 1 for a model)")
        add("--format", choices=["table", "json"], default="table")

    def handle(self, *args: Any, **options: Any) -> None:
        results = [result_of(find_run(name)) for name in options["runs"]]
        if lacking := [each.run_id for each in results if options["view"] not in each.figures]:
            raise CannotRun(f"Run {lacking[0]} has no {options['view']} figures.")
        if any(each.run.block == Run.Block.ACCEPTANCE for each in results):
            raise CannotRun("A live acceptance is held to its matrix, not to another run.")
        try:
            (self._repeats if options["repeats"] else self._difference)(results, options)
        except NotComparable as refusal:
            raise CannotRun(refusal) from None

    def _difference(self, results: Sequence[RunResult], options: dict[str, Any]) -> None:
        if len(results) > 2:
            raise CannotRun("Name one run or two, or pass --repeats.")
        if (options["allow"] or 0) < 0:
            raise CannotRun("--allow cannot be negative.")
        if len(results) == 1 and options["view"] != View.RECHECKED:
            raise CannotRun("Baselines hold rechecked figures. Name two runs.")
        *given, after = (scores_of(each, options["view"], with_misses=True) for each in results)
        before = given[0] if given else baselines_for(results, with_misses=True)[results[0].run_id]
        pairs = compare(before, after, options["allow"])
        if options["format"] == "json":
            self.stdout.write(json.dumps(comparison_object(before, after, pairs)))
        else:
            print_comparison(before, after, pairs, self.stdout)
        if breached := [pair.figure.title for pair in pairs if pair.breached]:
            raise CommandError(f"Bands breached: {', '.join(breached)}.")

    def _repeats(self, results: Sequence[RunResult], options: dict[str, Any]) -> None:
        if len({each.run_id for each in results}) < max(2, len(results)):
            raise CannotRun("Name two or more different runs.")
        calls = [{n for ids in each.run.replies.values_list("calls", flat=True) for n in ids} for each in results]
        if sum(map(len, calls)) > len(set().union(*calls)):
            raise CannotRun("These runs share recorded replies, which cannot flip. Make each repeat with --fresh.")
        answers = []
        for each in results:
            cases = each.run.cases.filter(view=options["view"])
            lines = cases if each.run.block == Run.Block.PROBE else cases.exclude(line=None)
            answers.append({str(case): case.answered for case in lines.order_by("id")})
        rate, flipped = flip_rate([scores_of(each) for each in results], answers)
        if options["format"] == "json":
            runs = [each.run_id for each in results]
            self.stdout.write(json.dumps({"runs": runs, "flip_rate": rate_object(rate), "flipped": flipped}))
            return
        self.stdout.write(
            f"Flipped over {len(results)} repeats: {rate} ({rate.percent}, 95% interval {rate.interval})."
        )
        for line in flipped:
            self.stdout.write("  " + one_line(f"{line}: {' | '.join(each[line] for each in answers)}"))
