from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from cotermsite.operations.backup import BackupError, back_up


class Command(BaseCommand):
    help = "Writes the whole database and the trail key to one file, which restores to SQLite or PostgreSQL."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="a new .zip file")
        parser.add_argument("--without-key", action="store_true", help="leave the trail key out: you keep it elsewhere")

    def handle(self, *args: Any, **options: Any) -> None:
        path = options["file"]
        try:
            manifest = back_up(path, with_key=not options["without_key"])
        except BackupError as error:
            raise CommandError(error) from None
        except OSError as error:
            raise CommandError(f"{path} cannot be written: {error.strerror}.") from None
        rows = sum(table.rows for table in manifest.tables.values())
        self.stdout.write(f"Wrote {path}: {rows} rows, {manifest.events} events.\nHead: {manifest.head}")
        self.stdout.write(
            "It cannot be restored without the trail key, which it does not hold."
            if options["without_key"]
            else "It holds the trail key and password hashes: keep it as you would a secret."
        )
