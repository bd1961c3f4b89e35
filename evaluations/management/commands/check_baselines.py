import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from evaluations.management.run_command import EvaluationCommand
from evaluations.runs.baselines import baselines_path, free_trials, measure, shipped_baselines, write_baselines
from evaluations.runs.reporting import markdown_tables, print_comparison
from evaluations.scoring.comparison import NotComparable, Scores, compare

_FIGURES_IN_THE_DOCS = re.compile(r"(?<=<!-- figures -->\n).*(?=<!-- end of figures -->)", re.DOTALL)
_REFRESH = "If that is meant, run `check_baselines --update` and commit the result."


class Command(EvaluationCommand):
    help = (
        "Runs the free readers on the sample, with no database, against the shipped baselines. "
        "Exits 1 on a breach, and 2 if the data or the scorer has changed."
    )
    refusal_status = 2

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--update", action="store_true", help="rewrite the baselines, and the figures in the docs")

    def handle(self, *args: Any, **options: Any) -> None:
        measured = [measure(*trial) for trial in free_trials(as_shipped=True)]
        if options["update"]:
            self._update(measured)
            return
        baselines, breached = shipped_baselines(), []
        for scores in measured:
            try:
                if scores.name not in baselines:
                    raise NotComparable(f"There is no baseline for {scores.name}.")
                pairs = compare(baselines[scores.name], scores)
            except NotComparable as refusal:
                raise CommandError(f"{refusal} {_REFRESH}", returncode=self.refusal_status) from None
            if any(pair.broken or pair.fixed or pair.breached for pair in pairs):
                print_comparison(baselines[scores.name], scores, pairs, self.stdout)
            else:
                self.stdout.write(f"{scores.name}: as its baseline.")
            breached += [f"{scores.name}, {pair.figure.title}" for pair in pairs if pair.breached]
        if breached:
            raise CommandError(f"Bands breached: {'; '.join(breached)}. {_REFRESH}")

    def _update(self, measured: Sequence[Scores]) -> None:
        write_baselines(measured)
        tables = markdown_tables(measured)
        self.stdout.write(f"{tables}\nWrote {baselines_path()}.")
        page = Path(settings.COTERM_FIXTURES).parent / "docs" / "evaluation.md"
        if page.is_file():
            page.write_text(_FIGURES_IN_THE_DOCS.sub(lambda _: tables, page.read_text("utf-8")), "utf-8")
            self.stdout.write(f"Wrote the figures in {page}.")
