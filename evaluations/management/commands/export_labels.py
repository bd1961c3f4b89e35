import json
from collections import Counter
from typing import Any

from django.core.management.base import CommandParser

from evaluations.management.run_command import EvaluationCommand
from evaluations.models import GoldLabel
from evaluations.review_labels import labels_from_reviews
from evaluations.runs import CannotRun
from evaluations.runs.corpora import ALL_STORED, SAMPLE
from rulebook.trail.actions import LABELS_EXPORTED
from rulebook.trail.chain import command_actor, record


class Command(EvaluationCommand):
    help = "Prints the checks that reviewers signed off and agreed with, as gold labels for `loaddata`."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--corpus", default="reviews", metavar="NAME", help="the name to give them (reviews)")
        parser.add_argument("--include-bulk", action="store_true", help="also the orders that were signed in bulk")

    def handle(self, *args: Any, **options: Any) -> None:
        name = options["corpus"].strip()
        if name in ("", SAMPLE, ALL_STORED):
            raise CannotRun(f'The corpus needs a name of its own, not "{name}".')
        left_out: Counter[str] = Counter()
        count = 0
        self.stdout.write("[", ending="")
        for label in labels_from_reviews(name, left_out, include_bulk=options["include_bulk"]):
            entry = json.dumps({"model": GoldLabel._meta.label_lower, "fields": label.content()}, default=str)
            self.stdout.write(f"{',' if count else ''}\n{entry}", ending="")
            count += 1
        self.stdout.write("\n]")
        record(LABELS_EXPORTED, actor=command_actor(), subject=f"corpus:{name}", data={"labels": count})
        self.tell(f"Labels: {count:,}." + "".join(f" Left out, {why}: {n:,}." for why, n in left_out.items()))
