from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser

from cotermsite.access.users import create_user
from orders.models import OrderState

FIRST_USER = "admin"


class Command(BaseCommand):
    help = "Migrates, checks your orders or the sample, and creates a first user. Safe to run again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("orders", nargs="*", metavar="PATH", help="order files or folders; by default the sample")

    def handle(self, *args: Any, **options: Any) -> None:
        call_command("migrate", verbosity=0)
        try:
            if options["orders"]:
                call_command("check_orders", *options["orders"], stdout=self.stdout, stderr=self.stderr)
            elif not OrderState.objects.exists():  # evidence is for ever, so the sample stays out of a desk in use
                call_command("loaddata", "sample", verbosity=0)
                call_command("check_orders", "--unchecked", stdout=self.stdout, stderr=self.stderr)
        except CommandError as error:
            if not OrderState.objects.exists():
                raise
            self.stderr.write(str(error))
        call_command("fill_board", stdout=self.stdout)
        try:
            call_command("verify_audit", stdout=self.stdout)
        except CommandError as error:  # the board shows it, so the admin should still start
            self.stderr.write(str(error))
        self.stdout.write(f"\nData and keys are in {settings.COTERM_HOME}.")
        self._create_first_user()

    def _create_first_user(self) -> None:
        if User.objects.exists():
            self.stdout.write(f"A user exists already. For a new password, run `changepassword {FIRST_USER}`.")
            return
        password = create_user(FIRST_USER, superuser=True)
        self.stdout.write(
            f"Sign in with these. The password is shown only once.\n  user: {FIRST_USER}\n  password: {password}"
        )
