from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from evaluations.corpus.quarter import SAMPLE_QUARTER, QuarterPlan, Style, write_quarter
from evaluations.corpus.quarter.plan import QUARTER_CONVENTIONS
from orders.support.plain_text import one_line
from orders.support.wording import counted
from rulebook.engine.money import ROUNDINGS


class Command(BaseCommand):
    help = "Writes a synthetic quarter with every kind of deal: its records, its orders and their right results."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, help="a new or empty folder")
        parser.add_argument("--style", choices=list(map(str, Style)), default=SAMPLE_QUARTER.style)
        parser.add_argument("--orders", type=int, default=SAMPLE_QUARTER.orders)
        parser.add_argument("--seed", type=int, default=SAMPLE_QUARTER.seed)
        parser.add_argument("--convention", choices=QUARTER_CONVENTIONS, default=SAMPLE_QUARTER.convention)
        parser.add_argument("--rounding", choices=list(ROUNDINGS), default=SAMPLE_QUARTER.rounding)

    def handle(self, *args: Any, **options: Any) -> None:
        folder, given = (
            options["folder"],
            {name: options[name] for name in ("orders", "seed", "convention", "rounding")},
        )
        try:
            plan = QuarterPlan(style=Style(options["style"]), **given)
            if folder.exists() and any(folder.iterdir()):
                raise ValueError(f"{folder} is not empty.")
            write_quarter(plan, folder)
        except ValueError as error:
            raise CommandError(one_line(error)) from None
        except OSError as error:
            raise CommandError(one_line(f"{error.filename or folder}: {error.strerror}.")) from None
        use = f"run_eval {folder / 'quarter.jsonl'}" if plan.style is Style.FIXTURE else f"setup {folder}"
        self.stdout.write(
            one_line(f"Wrote {counted(plan.orders, 'invented order')}. In a home of their own, run: coterm {use}")
        )
