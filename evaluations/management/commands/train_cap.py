from importlib.util import find_spec
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from evaluations.sentences.labelled import SentenceFileError, read_sentences
from orders.support.plain_text import one_line
from rulebook.cap.weights import SHIPPED


class Command(BaseCommand):
    help = "Refits the cap on free text to fixtures/sentences/train, and rewrites its weights."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--compare", action="store_true", help="write nothing; score each set of features")
        parser.add_argument("--output", type=Path, default=str(SHIPPED), help="JSON, or a module if it ends in .py")

    def handle(self, *args: Any, **options: Any) -> None:
        if not find_spec("sklearn"):
            raise CommandError("Training needs scikit-learn: pip install '.[train]', or scikit-learn alone.")
        from evaluations.sentences import training

        try:
            paths = sorted((settings.COTERM_FIXTURES / "sentences" / "train").glob("*.jsonl"))
            sentences = {path.stem: read_sentences(path) for path in paths}
        except SentenceFileError as error:
            raise CommandError(one_line(error)) from None
        for name in training.FEATURE_SETS if options["compare"] else ["both"]:
            batches = {key: training.examples_of(each, training.FEATURE_SETS[name]) for key, each in sentences.items()}
            trial = training.leave_one_batch_out(batches)
            self.stdout.write(
                f"{name}, leaving out each of {len(batches)} batches: caught {trial.caught} of {trial.forbidden}, "
                f"false alarms {trial.false_alarms} of {trial.harmless}."
            )
        if options["compare"]:
            return
        weights = training.fit([example for batch in batches.values() for example in batch], trial.threshold)
        written = training.as_module if options["output"].suffix == ".py" else training.as_json
        try:
            options["output"].write_text(written(weights), encoding="utf-8")
        except OSError as error:
            raise CommandError(one_line(f"{options['output']}: {error.strerror}.")) from None
        self.stdout.write(one_line(f"Wrote {len(weights):,} weights to {options['output']}."))
