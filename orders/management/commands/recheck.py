from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from orders.checking.rechecking import follow_records, recheck_orders
from orders.models import OrderState
from orders.state.identities import stored_number
from orders.support.plain_text import one_line
from rulebook.trail.chain import command_actor


class Command(BaseCommand):
    help = "Runs the rules again on stored readings and today's records. No reader or model is called."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("orders", nargs="*", metavar="ORDER", help="signed or not; by default, every open order")
        parser.add_argument("--all", action="store_true", help="signed orders too; a new check reopens one")

    def handle(self, *args: Any, **options: Any) -> None:
        states = OrderState.objects.all()
        if numbers := [stored_number(each) for each in options["orders"]]:
            states = OrderState.objects.filter(number__in=numbers)
            if unknown := set(numbers) - set(states.values_list("number", flat=True)):
                raise CommandError(f"There is no order {one_line(', '.join(sorted(unknown)))}.")
        rechecked = changed = 0
        recheck = recheck_orders if options["all"] or numbers else follow_records
        for result in recheck(states, actor=command_actor()):
            rechecked += 1
            if result.check:
                changed += 1
                self.stdout.write(one_line(f"{result.finding.number}: {result.finding.recommendation or 'held'}"))
        self.stdout.write(f"Rechecked: {rechecked}. New checks: {changed}.")
        if marked := states.filter(marked=True).count():
            self.stdout.write(f"Signed off or closed, and marked for another look: {marked}.")
        if unchecked := states.filter(current_check__isnull=True).count():
            self.stdout.write(f"Not yet read: {unchecked}. Run `check_orders --unchecked`.")
