import json
from collections.abc import Iterator
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import transaction

from orders.checking.suggesting import MOST_ORDERS, Pair, Suggestion, sample_of, suggest
from orders.importing.matching import matched
from orders.importing.record_changes import every_row
from orders.importing.record_tables import InvalidRows, store_record_rows
from orders.intake import IntakeOptions, add_intake_arguments, intake_options, read_path
from orders.intake.drafts import Draft, Rejection
from orders.intake.sorting import SortedFiles, sort_files
from orders.support.plain_text import one_line, refusal
from orders.support.wording import counted
from rulebook.engine.facts import Order
from rulebook.lookup import stored_records
from rulebook.trail.chain import command_actor

RUNNERS_UP = 4
CLAUSES_HEADER = "agreement,convention,rounding"


class Command(BaseCommand):
    help = "Names the convention and rounding that explain most lines of these orders. It stores and changes nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", metavar="PATH", help="orders, and any records that are not yet loaded")
        parser.add_argument("--format", choices=["table", "json"], default="table")
        parser.add_argument(
            "--most", type=int, default=MOST_ORDERS, metavar="N", help=f"orders to try; {MOST_ORDERS} if unset"
        )
        add_intake_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            intake = intake_options(options)
        except ValueError as error:
            raise CommandError(error) from None
        if options["most"] < 1:
            raise CommandError("--most must be 1 or more.")
        files = sort_files(options["paths"], intake)
        if files.missing:
            raise CommandError(refusal("Nothing was tried.", files.missing))
        for notice in files.skipped:
            self._tell(notice)
        try:
            rows = every_row(files.record_rows(intake), lambda notice: None)
            with transaction.atomic():
                if rows:
                    store_record_rows(rows, actor=command_actor())
                orders, found = sample_of(self._orders(files, intake), options["most"])
                cases = list(zip(orders, stored_records(orders), strict=True))
                transaction.set_rollback(True)
        except InvalidRows as invalid:
            raise CommandError(refusal("Nothing was tried.", invalid.rejections)) from None
        if not cases:
            raise CommandError("No order could be read, so there is nothing to explain.")
        suggestion = suggest(cases)
        if options["format"] == "json":
            self.stdout.write(json.dumps(_as_object(suggestion, found)))
        elif suggestion.best:
            self.stdout.write("\n".join(_sentences(suggestion, suggestion.best, found)))
        if not suggestion.best:
            raise CommandError(
                "\n".join(["No line tells one convention or rounding from another.", *_holds(suggestion)])
            )

    def _orders(self, files: SortedFiles, intake: IntakeOptions) -> Iterator[Order]:
        for item in matched(item for path in files.orders for item in read_path(path, intake)):
            if isinstance(item, Draft):
                yield item.order
            elif isinstance(item, Rejection):
                self._tell(f"Rejected {item}")

    def _tell(self, message: object) -> None:
        self.stderr.write(one_line(message), style_func=str)


def _row(pair: Pair) -> str:
    return f"*,{pair.convention},{pair.rounding}"


def _as_object(suggestion: Suggestion, found: int) -> dict[str, Any]:
    best = suggestion.best
    return (best._asdict() if best else dict.fromkeys(Pair._fields)) | {
        "lines": suggestion.lines,
        "lines_held": suggestion.held,
        "orders": suggestion.orders,
        "orders_found": found,
        "ties": [each._asdict() for each in suggestion.ties],
        "runners_up": [each._asdict() for each in suggestion.runners_up[:RUNNERS_UP]],
        "overruled_agreements": suggestion.overruled if best else [],
        "clauses": best and f"{CLAUSES_HEADER}\n{_row(best)}\n",
    }


def _sentences(suggestion: Suggestion, best: Pair, found: int) -> Iterator[str]:
    drawn = f" drawn from {found:,}" if found > suggestion.orders else ""
    yield (
        f"{best.convention} with {best.rounding} explains {best.explained:,} of {suggestion.lines:,} lines, "
        f"in {counted(suggestion.orders, 'order')}{drawn}."
    )
    if 2 * best.explained < suggestion.lines - suggestion.held:
        yield "That is under half of the lines that could be judged, so check the prices on record before you use it."
    yield from _holds(suggestion)
    groups = (
        (
            "These explain as many. More orders, or your billing system's settings, would tell them apart:",
            suggestion.ties,
        ),
        ("Runners-up:", suggestion.runners_up[:RUNNERS_UP]),
    )
    for title, pairs in groups:
        if pairs:
            yield f"\n{title}"
            yield from (f"{each.explained:>7,}  {each.convention} with {each.rounding}" for each in pairs)
    yield "\nNothing was stored. If your agreements say so, add this to clauses.csv beside your records, and load it:\n"
    yield from (CLAUSES_HEADER, _row(best))
    if names := suggestion.overruled:
        listed = ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")
        yield one_line(f"The records of {listed} name other settings. To overrule one, put its number in place of *.")


def _holds(suggestion: Suggestion) -> Iterator[str]:
    if suggestion.held:
        yield f"Lines held under it: {suggestion.held:,}." if suggestion.best else f"Lines held: {suggestion.held:,}."
        yield from (f"{count:>7,}  {one_line(reason)}" for reason, count in suggestion.holds.most_common(3))
