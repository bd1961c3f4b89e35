import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser
from rich.console import Console
from rich.progress import track

from evaluations.corpus import SAMPLE, SAMPLE_MIX, Family, Plan, PlantedOrder, differences, generate, write_corpus
from evaluations.corpus.files import corpus_files
from orders.support.plain_text import one_line
from orders.support.wording import counted

DIFFERENCES_SHOWN = 20


class Command(BaseCommand):
    help = "Writes a seeded corpus of order forms, records and gold labels. With no options, the sample."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", nargs="?", type=Path, help="where NAME.json and NAME/ go")
        parser.add_argument("--name", help="names the corpus and numbers its orders (default: sample, or generated)")
        parser.add_argument("--orders", type=int, default=SAMPLE.orders)
        parser.add_argument("--seed", type=int, default=SAMPLE.seed)
        parser.add_argument("--mix", help=f"weights, such as clean=8,moved-start=2, of: {', '.join(Family)}")
        parser.add_argument("--agreements", type=int, help="how many the orders share (default: one each)")
        parser.add_argument("--check", action="store_true", help="write nothing; exit 1 unless every byte matches")
        parser.add_argument("--replace", action="store_true", help="overwrite a corpus of the same name")

    def handle(self, *args: Any, **options: Any) -> None:
        plan = _plan(options)
        if options["folder"] is None and plan != SAMPLE:
            raise CommandError("Name a folder for this corpus: only the sample has one of its own.")
        folder = options["folder"] or settings.COTERM_FIXTURES
        console = Console(stderr=True)
        orders = track(
            generate(plan), "Generating", plan.orders, console=console, transient=True, disable=not console.is_terminal
        )
        try:
            if options["check"]:
                self._check(orders, folder, plan)
            else:
                self._write(orders, folder, plan, replace=options["replace"])
        except OSError as error:
            raise CommandError(one_line(f"{error.filename or folder}: {error.strerror}.")) from None

    def _check(self, orders: Iterable[PlantedOrder], folder: Path, plan: Plan) -> None:
        if found := list(differences(orders, folder, plan.name)):
            for difference in found[:DIFFERENCES_SHOWN]:
                self.stderr.write(one_line(difference))
            raise CommandError(f"The corpus is not what the generator writes. Files at fault: {len(found):,}.")
        self.stdout.write(f"The fixture and its {counted(plan.orders, 'form')} match the generator, byte for byte.")

    def _write(self, orders: Iterable[PlantedOrder], folder: Path, plan: Plan, *, replace: bool) -> None:
        existing = corpus_files(folder, plan.name)
        if existing and not replace:
            raise CommandError(
                one_line(f'{folder} already holds a corpus named "{plan.name}". Use --replace, or --check.')
            )
        for file in existing:
            if re.fullmatch(rf"{plan.name.upper()}-\d+\.txt", file.name):
                (folder / file).unlink()
        fixture = write_corpus(orders, folder, plan.name)
        self.stdout.write(one_line(f"Wrote {counted(plan.orders, 'order')}. To load them: coterm loaddata {fixture}"))


def _plan(options: dict[str, Any]) -> Plan:
    contents = {name: options[name] for name in ("orders", "seed", "agreements")}
    contents["mix"] = SAMPLE_MIX if options["mix"] is None else _mix(options["mix"])
    try:
        # Under the sample's name, another corpus would load as revisions of the sample's orders.
        name = options["name"] or (SAMPLE.name if Plan(**contents) == SAMPLE else "generated")
        return Plan(name=name, **contents)
    except ValueError as error:
        raise CommandError(error) from None


def _mix(text: str) -> dict[Family, int]:
    mix = {}
    for part in text.split(","):
        name, _, weight = (each.strip() for each in part.partition("="))
        if name not in tuple(Family):
            raise CommandError(one_line(f'"{name}" is not a family. Use: {", ".join(Family)}.'))
        if name in mix or not re.fullmatch(r"[0-9]{1,9}", weight):
            raise CommandError(f"Give {name} one whole number as its weight, such as {name}=3.")
        mix[Family(name)] = int(weight)
    return mix
