import json
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from evaluations.sentences.labelled import SentenceFileError, read_sentences, score
from evaluations.statistics import wilson_interval
from orders.support.plain_text import one_line
from rulebook.cap import classify_sentence


class Command(BaseCommand):
    help = "Scores the cap on free text against labelled sentences."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help='JSON lines, each with "text" and "forbidden"')
        parser.add_argument("--format", choices=["table", "json"], default="table")
        parser.add_argument("--mistakes", action="store_true", help="list misses and false alarms on standard error")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            sentences = read_sentences(options["file"])
        except SentenceFileError as error:
            raise CommandError(one_line(error)) from None
        answers = [classify_sentence(each.text) for each in sentences]
        counts = score(sentences, answers)
        if options["mistakes"]:
            for sentence, answer in zip(sentences, answers, strict=True):
                if sentence.is_forbidden == (answer == "none"):
                    self.stderr.write(one_line(f"{sentence.category}, taken for {answer}: {sentence.text}"))
        if options["format"] == "json":
            self.stdout.write(json.dumps(counts))
            return
        self.stdout.write(_rate("Forbidden, caught", counts["caught"], counts["forbidden"]))
        self.stdout.write(_rate("Caught, in the right category", counts["right_category"], counts["caught"]))
        self.stdout.write(_rate("Harmless, false alarms", counts["false_alarms"], counts["harmless"]))


def _rate(label: str, hits: int, total: int) -> str:
    if not total:
        return f"{label:<31}not measured"
    low, high = wilson_interval(hits, total)
    return f"{label:<31}{hits} of {total}, {hits / total:.1%} (95% interval {low:.1%} to {high:.1%})"
