from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from orders.connectors.tokens import TokenRefused, create_token
from rulebook.trail.chain import command_actor


class Command(BaseCommand):
    help = "Creates an API token for a role, and shows it once."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help="what will use it; the trail calls it token:NAME")
        parser.add_argument("--role", required=True, help="importer or lead may send orders; any role may read them")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            token = create_token(options["name"], options["role"], actor=command_actor())
        except TokenRefused as error:
            raise CommandError(error) from None
        self.stdout.write(f"The token is shown only once: {token}")
