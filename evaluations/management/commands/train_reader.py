from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from evaluations.narratives import NarrativesFileError, read_rows
from orders.reading.base import ReaderUnavailable
from orders.support.plain_text import one_line


class Command(BaseCommand):
    help = "Rebuilds the embedded reader's weights from the training narratives. Needs the `train` extra."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "folder", type=Path, metavar="FOLDER", help="the shipped one is orders/reading/embedded/trained"
        )
        parser.add_argument("--seed", type=int, default=2026)
        parser.add_argument(
            "--calibrate-only",
            action="store_true",
            help="keep FOLDER's models, and refit only how far each is believed",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        narratives, folder = settings.COTERM_FIXTURES / "narratives", options["folder"]
        try:
            if options["calibrate_only"]:
                from evaluations.narratives.training.calibration import CALIBRATION, calibrate

                calibrate(read_rows(narratives / CALIBRATION), folder, self.stdout.write)
            else:
                from evaluations.narratives.training.build import build

                build(narratives, folder, options["seed"], self.stdout.write)
        except ModuleNotFoundError as error:
            raise CommandError(
                f"Training needs {error.name}: install the `train` extra, as in `pip install '.[train]'`."
            ) from None
        except (NarrativesFileError, ReaderUnavailable, OSError) as error:
            raise CommandError(one_line(error)) from None
