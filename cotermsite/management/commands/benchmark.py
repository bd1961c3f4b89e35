import os
import platform
import sqlite3
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psycopg
from django.core.management.base import BaseCommand, CommandError, CommandParser

from cotermsite.benchmark.bench import Bench, StepFailed
from cotermsite.benchmark.ratios import PARTS, Sizes, markdown_table, measure, write_files
from cotermsite.benchmark.scratch import server_version
from cotermsite.operations.secrets import without_secrets


class Command(BaseCommand):
    help = "Measures imports, pages, model calls and verification beside their baselines, in throwaway databases."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--postgres", metavar="URL", help="also measure on this server, in databases made for it")
        parser.add_argument("--only", choices=["sqlite", "postgres"], help="measure one database")
        for name, default in Sizes()._asdict().items():
            parser.add_argument(f"--{name}", type=int, default=default, metavar="N", help=f"orders; {default} if unset")
        parser.add_argument("--part", action="append", choices=list(PARTS), help="measure only this; can be repeated")
        parser.add_argument("--rounds", type=int, default=3, metavar="N", help="report the median of N; 3 if unset")
        parser.add_argument("--at-once", action="store_true", help="both databases together: quicker, and noisier")
        parser.add_argument("--profile", action="store_true", help="print where the time goes, instead of the ratios")

    def handle(self, *args: Any, **options: Any) -> None:
        sizes, url = Sizes(*(options[name] for name in Sizes._fields)), options["postgres"]
        if min(sizes) < 1 or sizes.model > sizes.medium:
            raise CommandError("Each size must be 1 or more, and --model at most --medium.")
        if (rounds := 1 if options["profile"] else options["rounds"]) < 1:
            raise CommandError("--rounds must be 1 or more.")
        if options["only"] == "postgres" and not url:
            raise CommandError("--only postgres needs --postgres URL.")
        urls = [""] * (options["only"] != "postgres") + [url] * (bool(url) and options["only"] != "sqlite")
        parts = options["part"] or ()
        self.started = time.monotonic()
        try:
            versions = [server_version(each) if each else f"SQLite {sqlite3.sqlite_version}" for each in urls]
            with TemporaryDirectory(prefix="coterm-benchmark-") as folder:
                self._tell("Writing the orders")
                write_files(Path(folder), sizes, parts)
                benches = [Bench(Path(folder), each, self._tell, options["profile"], rounds=rounds) for each in urls]
                ratios = measure(benches, sizes, at_once=options["at_once"], parts=parts)
        except (StepFailed, psycopg.Error) as error:
            raise CommandError(without_secrets(str(error))) from None
        self._tell("Done")
        if options["profile"]:  # profiling slows Python and not the database, so its ratios would mislead
            for bench in benches:
                for title, profile in bench.profiles.items():
                    self.stdout.write(f"### {title}\n\n```\n{profile}\n```\n\n")
            return
        machine = f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}"
        self.stdout.write(f"{markdown_table(ratios)}\n\n")
        databases = " and ".join(versions) + (", both at once" if options["at_once"] and len(urls) > 1 else "")
        self.stdout.write(f"Measured on {machine}, with Python {platform.python_version()}, {databases}.")

    def _tell(self, message: str) -> None:
        self.stderr.write(f"{time.monotonic() - self.started:4.0f} s  {message}", style_func=str)
