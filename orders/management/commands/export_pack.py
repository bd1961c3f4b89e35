import secrets
from datetime import date
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from orders.pack.export import DEFAULT_SAMPLE_SIZE, PackRefused, export_pack
from orders.pack.population import ORDER_DATE, RECEIVED
from rulebook.trail.chain import command_actor


class Command(BaseCommand):
    help = "Writes the auditor's pack for the orders of a period."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("output", type=Path, metavar="FILE.zip", help="must not exist yet")
        parser.add_argument("--from", dest="first", type=date.fromisoformat, required=True, metavar="YYYY-MM-DD")
        parser.add_argument("--to", dest="last", type=date.fromisoformat, required=True, metavar="YYYY-MM-DD")
        parser.add_argument("--by", choices=[RECEIVED, ORDER_DATE], default=RECEIVED, help="what the days are of")
        parser.add_argument("--sample-size", type=int, default=DEFAULT_SAMPLE_SIZE)
        parser.add_argument("--seed", help="any text, best chosen by the auditor; by default a random one")
        parser.add_argument("--head", default="", metavar="HASH", help="as things stood at this earlier head")

    def handle(self, *args: Any, **options: Any) -> None:
        path, seed = options["output"], options["seed"] or secrets.token_hex(4)
        try:
            path.touch(exist_ok=False)  # first, so that no export is recorded that could not be written
            chosen = {name: options[name] for name in ("first", "last", "sample_size", "head", "by")}
            with path.open("w+b") as archive:
                export_pack(to=archive, seed=seed, actor=command_actor(), **chosen)
        except OSError as error:
            raise CommandError(f"{path} cannot be written: {error.strerror}.") from None
        except PackRefused as error:
            path.unlink()
            raise CommandError(error) from None
        self.stdout.write(f"Wrote {path}, with seed {seed}.")
