from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from orders.connectors.tokens import TokenRefused, revoke_token
from rulebook.trail.chain import command_actor


class Command(BaseCommand):
    help = "Revokes an API token, at once and for good."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            revoke_token(options["name"], actor=command_actor())
        except TokenRefused as error:
            raise CommandError(error) from None
        self.stdout.write(f"Revoked {options['name']}.")
