import json
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from evaluations.acceptance.harness import describe, put_through, write_bundle
from evaluations.acceptance.preflight import Approval, verified_facts
from evaluations.acceptance.scenarios import load_scenarios
from evaluations.board.events import record_changes
from evaluations.management.run_command import EvaluationCommand, at_least_one
from evaluations.models import RunResult
from evaluations.runs import CannotRun
from evaluations.runs.reporting import print_table, run_object, usage_sentence
from evaluations.scoring.behaviours import MATRIX, TIERS, unmet
from evaluations.scoring.figures import FIGURES
from orders.reading.model.readers import ModelReader, WholeOrderReader
from orders.support.plain_text import one_line
from rulebook.trail.chain import command_actor

_READERS = {each.name: each for each in (ModelReader, WholeOrderReader)}


class Command(EvaluationCommand):
    help = (
        "Verifies the served model, then tests the behaviours that its tier requires. "
        "Exits 1 if one is not met, and 2 if it refuses to start."
    )
    refusal_status = 2

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("--approved", metavar="MODEL", help="the exact model that may be tested; by default COTERM_APPROVED_MODEL")
        add("--tier", choices=TIERS, default="large", help="how much is required of it (large)")
        add("--reader", choices=list(_READERS), default=ModelReader.name)
        add("--device", default="", metavar="NAME", help="refuse unless the server reports this device, such as gpu")
        add("--context-window", type=at_least_one, metavar="TOKENS", help="for a server that does not report it")
        add("--cases", nargs="+", default=[], metavar="PATH", help="kept bundles, to run beside the shipped cases")
        add("--bundles", metavar="FOLDER", help="where failures go; by default acceptance/ in COTERM_HOME")
        add("--format", choices=["table", "json"], default="table")
        add("--yes", action="store_true", help="do not ask before calling the model")

    def handle(self, *args: Any, **options: Any) -> None:
        reader, scenarios = _READERS[options["reader"]](), load_scenarios(options["cases"])
        approval = Approval(
            options["approved"] or settings.COTERM_APPROVED_MODEL, options["device"], options["context_window"]
        )
        run = describe(reader, scenarios, options["tier"], verified_facts(reader.config, approval))
        cases = [str(Path(each).absolute()) for each in options["cases"]]
        run.settings = {"device": approval.device, "context_window": approval.context_window, "cases": cases}
        for name, value in run.versions.items():
            if value:
                self.tell(f"{name}: {value}")
        home = Path(options["bundles"] or settings.COTERM_HOME / "acceptance")
        try:
            home.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise CannotRun(f"{home} cannot hold the bundles: {error.strerror}.") from None
        self.confirm_spending(reader, [each.as_case().subject for each in scenarios], fresh=True, yes=options["yes"])

        result, trials = put_through(run, reader, scenarios, actor=command_actor())
        record_changes()
        folder, failures = home / f"run-{run.id}", []
        for trial in trials:
            if not all(trial.marks.values()):
                folder.mkdir(exist_ok=True)
                failures.append({"layer": trial.layer, "bundle": str(write_bundle(trial, run, folder))})
        missed = unmet(result.rates(), options["tier"])
        if options["format"] == "json":
            met = {tier: not unmet(result.rates(), tier) for tier in TIERS}
            self.stdout.write(json.dumps(run_object(result) | {"tiers_met": met, "failures": failures}))
        else:
            self._print_matrix(result)
            for each in failures:
                self.stdout.write(one_line(f"At fault, {each['layer']}: {each['bundle']}"))
        if missed:
            raise CommandError(
                f"Not accepted as a {options['tier']} model: {'; '.join(each.title for each in missed)}."
            )

    def _print_matrix(self, result: RunResult) -> None:
        rates = result.rates()
        missed = {tier: unmet(rates, tier) for tier in TIERS}

        def cell(key: str, tier: str) -> str:
            return "advisory" if tier not in MATRIX[key] else "NOT MET" if FIGURES[key] in missed[tier] else "met"

        rows = [
            [FIGURES[key].title, str(rates.get(key, "not measured")), *(cell(key, tier) for tier in TIERS)]
            for key in MATRIX
        ]
        rows.append(["Accepted", "", *("no" if missed[tier] else "yes" for tier in TIERS)])
        print_table(self.stdout, [f"Run {result.run_id}", "Cases", *map(str.capitalize, TIERS)], rows)
        self.stdout.write(f"\n{usage_sentence(result.usage)}")
