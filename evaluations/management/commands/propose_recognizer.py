from pathlib import Path
from typing import Any

from django.contrib.auth import get_user_model
from django.core.management.base import BaseCommand, CommandError, CommandParser

from evaluations.management.commands.lint_exemplars import passing
from evaluations.teaching.proposals import propose
from orders.reading.recognizers.stored import recognizer_of
from orders.review.errors import Refused
from orders.support.plain_text import one_line
from rulebook.trail.chain import command_actor


class Command(BaseCommand):
    help = "Derives a recognizer from an exemplar file, replays it, and leaves it in the admin for a lead to decide on."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument(
            "--author", required=True, metavar="USERNAME", help="who proposes it, and so cannot ratify it"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        author = one_line(options["author"])
        user = get_user_model().objects.filter(username=author).first()
        if user is None or not user.has_perm("orders.review_orders"):
            raise CommandError(f'There is no reviewer or lead named "{author}".')
        [file] = passing([options["file"]])
        try:
            proposal = propose(file.exemplars, author=author, actor=command_actor())
        except Refused as error:
            raise CommandError(error) from None
        self.stdout.write(f"Proposed {proposal}, digest {proposal.digest[:12]}.")
        for cue in recognizer_of(proposal).cues:
            self.stdout.write(f'  "{cue}": {cue.means}')
        for effect, training, orders in proposal.replay["counts"]:
            self.stdout.write(f"{effect}: {training} on training lines, {orders} on stored orders")
        blocked = proposal.replay["false_passes"]
        self.stdout.write(
            "It adds a false PASS, so it cannot be ratified." if blocked else "Another lead can now ratify it."
        )
