from typing import Any

from django.core.management.base import BaseCommand

from orders.state.rebuilding import rebuild_states
from rulebook.trail.chain import command_actor


class Command(BaseCommand):
    help = "Works out the order list, its search index and the home page's totals afresh from the evidence."

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(f"Rebuilt the state of {rebuild_states(actor=command_actor()):,} orders.")
