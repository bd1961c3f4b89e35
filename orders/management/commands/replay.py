from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from orders.auditing.verifying import replay
from orders.models import Check
from orders.state.identities import stored_number
from orders.support.plain_text import one_line
from rulebook.engine import RULEBOOK_VERSION


class Command(BaseCommand):
    help = "Recomputes stored checks from their own facts and readings. Writes nothing; exits 1 if any differs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("orders", nargs="*", metavar="ORDER", help="by default, every order")

    def handle(self, *args: Any, **options: Any) -> None:
        checks = Check.objects.all()
        if numbers := [stored_number(each) for each in options["orders"]]:
            checks = checks.filter(revision__order__in=numbers)
            if unknown := set(numbers) - set(checks.values_list("revision__order", flat=True)):
                raise CommandError(f"There is no check of order {one_line(', '.join(sorted(unknown)))}.")
        replayed = differing = 0
        versions = set()
        for check, differences in replay(checks):
            replayed += 1
            versions.add(check.rulebook_version)
            if differences:
                differing += 1
                self.stdout.write(
                    one_line(f"{check.revision}, {check} ({check.rulebook_version}): {'; '.join(differences)}")
                )
        rulebooks = " and ".join(sorted(versions)) or RULEBOOK_VERSION
        self.stdout.write(f"Checks replayed under {rulebooks}: {replayed}. Differing: {differing}.")
        if differing:
            raise CommandError("Some checks do not replay to their stored result.")
