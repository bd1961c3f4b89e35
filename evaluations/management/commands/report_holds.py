import json
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from evaluations.teaching.holds import desk_holds, training_holds
from orders.support.plain_text import one_line


class Command(BaseCommand):
    help = "Ranks held and corrected narratives by shape."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--training", action="store_true", help="rank the training rows labelled unclear instead")
        parser.add_argument("--examples", type=int, default=2, metavar="N", help="narratives to show for each shape")
        parser.add_argument("--format", choices=["table", "json"], default="table")

    def handle(self, *args: Any, **options: Any) -> None:
        rows: list[dict[str, Any]] = [
            {
                "shape": each.shape,
                "held": each.held,
                "corrected": each.corrected,
                "examples": [
                    [seen.where, seen.narrative.text] for seen in each.sightings[: max(0, options["examples"])]
                ],
            }
            for each in (training_holds() if options["training"] else desk_holds())
        ]
        if options["format"] == "json":
            self.stdout.write(json.dumps(rows))
            return
        self.stdout.write(f"{'held':>6} {'corrected':>9}  shape" if rows else "No narrative is held or corrected.")
        for row in rows:
            self.stdout.write(f"{row['held']:>6} {row['corrected']:>9}  {row['shape']}")
            for where, text in row["examples"]:
                self.stdout.write(" " * 20 + one_line(f"{where}: {text}")[:160])
