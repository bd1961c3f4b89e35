from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from evaluations.models import PromotedExemplar
from evaluations.teaching.exemplars import as_jsonl
from evaluations.teaching.lint import sameness
from orders.support.plain_text import one_line


class Command(BaseCommand):
    help = "Prints a shape's promoted exemplars, as the beginning of a file for it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("shape")
        parser.add_argument("--as-version", type=int, default=1, metavar="N", help="for a file named SHAPE-vN.jsonl")

    def handle(self, *args: Any, **options: Any) -> None:
        shape = one_line(options["shape"])
        current = PromotedExemplar.current().filter(shape=shape)
        promoted = {sameness(each.exemplar.statement): each for each in current}.values()  # a file repeats nothing
        if not promoted:
            raise CommandError(f'No correction has been promoted to the shape "{shape}".')
        stem = f"{shape}-v{options['as_version']}"
        rows = [each.exemplar.model_copy(update={"id": f"{stem}-{at:04}"}) for at, each in enumerate(promoted, start=1)]
        self.stdout.write(as_jsonl(rows))
