from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from evaluations.narratives import NarrativesFileError
from orders.support.plain_text import one_line


class Command(BaseCommand):
    help = "Rebuilds the embedded reader's weights from the training narratives. Needs the `train` extra."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "folder", type=Path, metavar="FOLDER", help="the shipped one is orders/reading/embedded/trained"
        )
        parser.add_argument("--seed", type=int, default=2026)
        parser.add_argument(
            "--keep-encoder", action="store_true", help="refit only the linear model and the calibration in FOLDER"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            from evaluations.narratives.training.build import build, refit
        except ModuleNotFoundError as error:
            raise CommandError(
                f"Training needs {error.name}: install the `train` extra, as in `pip install '.[train]'`."
            ) from None
        narratives = settings.COTERM_FIXTURES / "narratives"
        try:
            if options["keep_encoder"]:
                refit(narratives, options["folder"], self.stdout.write)
            else:
                build(narratives, options["folder"], options["seed"], self.stdout.write)
        except (NarrativesFileError, OSError) as error:
            raise CommandError(one_line(error)) from None
