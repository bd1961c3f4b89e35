from typing import Any

from evaluations.board.events import record_changes
from evaluations.management.run_command import EvaluationCommand
from evaluations.models import Run
from evaluations.runs.baselines import free_trials
from evaluations.runs.corpora import SAMPLE
from evaluations.runs.running import Plan, carry_out
from orders.support.plain_text import one_line
from orders.support.wording import counted
from rulebook.trail.chain import command_actor


class Command(EvaluationCommand):
    help = "Runs the free readers and their probes on the sample, except where the latest run is still current."

    def handle(self, *args: Any, **options: Any) -> None:
        made = 0
        for _, reader, corpus in free_trials(as_shipped=False):
            plan = Plan(corpus=corpus, reader=reader, settings={"corpus": SAMPLE, "paths": []})
            run = plan.describe()
            alike = Run.objects.filter(block=run.block, reader=run.reader, corpus=run.corpus, result__isnull=False)
            if alike.order_by("id").values_list("versions", flat=True).last() != run.versions:
                carry_out(plan, actor=command_actor())
                made += 1
        answer = record_changes()
        if options["verbosity"]:
            self.stdout.write(
                f"Guardrail board: {counted(made, 'new run') + ' of the free readers' if made else 'current'}."
            )
            self.stdout.write(one_line(answer))
