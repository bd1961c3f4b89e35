from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser

from cotermsite.access.roles import ROLES
from cotermsite.access.users import create_user


class Command(BaseCommand):
    help = "Creates a user with one or more roles, and shows a generated password once."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--role", action="append", choices=list(ROLES), required=True)
        parser.add_argument("--name", default="", help="as it appears on orders, so that nobody signs their own")
        parser.add_argument("--email", default="")

    def handle(self, *args: Any, **options: Any) -> None:
        role = options["role"]
        roles = [role] if isinstance(role, str) else role  # call_command passes a keyword on as it was given
        try:
            password = create_user(options["username"], roles=roles, name=options["name"], email=options["email"])
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from None
        self.stdout.write(f"The password is shown only once.\n  user: {options['username']}\n  password: {password}")
