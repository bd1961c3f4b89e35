from pathlib import Path
from typing import Any

from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser

from cotermsite.operations.backup import BackupError
from cotermsite.operations.restore import KEY_FILE, restore
from orders.support.plain_text import one_line


class Command(BaseCommand):
    help = "Loads a backup into a new SQLite or PostgreSQL database, if its trail verifies."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="a file that `backup` wrote")
        parser.add_argument(
            "--even-if-broken", action="store_true", help="load a backup that fails verification, to look into it"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            restored = restore(options["file"], even_if_broken=options["even_if_broken"])
        except BackupError as error:
            raise CommandError(one_line(error)) from None
        except OSError as error:
            raise CommandError(f"{error.filename or options['file']} cannot be used: {error.strerror}.") from None
        self.stdout.write(f"Restored the backup of {one_line(restored.manifest.made_at)}.")
        if restored.replaced_key:
            self.stdout.write(
                f"Its trail key is now in {KEY_FILE}; every process needs it. "
                f"The key that was there is in {restored.replaced_key.name}."
            )
        call_command("verify_audit", head=restored.manifest.head or None, stdout=self.stdout)
