from typing import Any

from orders.checking.rechecking import follow_records
from orders.management.commands import lint_limits
from orders.models import Check, OrderState
from orders.support.plain_text import one_line
from rulebook.house_limits import store_limits
from rulebook.trail.chain import command_actor


class Command(lint_limits.Command):
    help = (
        "Lints a file of house limits and, if it passes, puts it in force in place of the last. Rechecks open orders."
    )

    def handle(self, *args: Any, **options: Any) -> None:
        path, actor = options["file"], command_actor()
        changed = store_limits(self.linted(path), source_name=one_line(path.name), actor=actor)
        # Even when nothing changed, so that running it again finishes an interrupted load.
        checked = follow_records(OrderState.objects.all(), actor=actor, cause=Check.Cause.RECORD_CHANGE)
        count = sum(each.check is not None for each in checked)
        self.stdout.write(
            f"These limits {'are now' if changed else 'were already'} in force. Orders rechecked: {count}."
        )
