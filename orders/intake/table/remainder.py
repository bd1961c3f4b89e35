"""All that a table holds beside its lines, kept by the order that it bears on until that order is built."""

import re
from collections import defaultdict
from collections.abc import Callable
from decimal import Decimal
from functools import cached_property

from orders.intake.accounting import FileLedger, Ledger, OtherColumns
from orders.intake.accounting.mentions import lone_figure
from orders.intake.table.layouts import CANONICAL, ZUORA
from orders.intake.table.rows import TableRow
from orders.intake.table.sums import Sums
from orders.intake.table.survey import FirstPass
from orders.intake.values.text import squash, tidy
from rulebook.engine.identifiers import number_key

Posting = Callable[[Ledger], None]
EVERY_ORDER = ""

_TOKEN = re.compile(r"[^\s,;:()]*\d[^\s,;:()]*")


class Remainder:
    def __init__(self, survey: FirstPass) -> None:
        self.survey = survey
        self.spills: dict[int, list[str]] = defaultdict(list)  # more narrative, by its line's row
        self.notes: dict[str, list[str]] = defaultdict(list)  # by order
        self.rows: dict[str, list[TableRow]] = defaultdict(list)  # likewise: its own rows that are no lines
        self.price_formats: dict[int, str] = {}  # by row, the words that its price is shown with
        self.unseen: dict[int, tuple[str, str]] = {}  # by a line's row, what is not shown as it is stored, and why
        self.comments: dict[int, list[str]] = defaultdict(list)  # by a line's row
        self._postings: dict[str, list[Posting]] = defaultdict(list)
        header = survey.header
        width = max([len(header.row.cells), *survey.widths, *(len(each.row.cells) for each in survey.odd)])
        titles = dict(enumerate(header.row.cells + [""] * (width - len(header.row.cells))))
        prices = squash(header.title("unit_price") + header.title("prorated_unit_price") + header.title("extended"))
        self.columns = OtherColumns(
            {place: title for place, title in titles.items() if place not in header.places.values()},
            survey.options.harmless,
            prices_are_net=header.profile != CANONICAL or "net" in prices,
            has_tier_prices=header.profile == ZUORA,
        )

    def post(self, order: str, posting: Posting) -> None:
        if order == EVERY_ORDER and len(self.survey.last_rows) == 1:
            (order,) = self.survey.last_rows
        self._postings[order].append(posting)

    def enter(self, order: str, ledger: Ledger) -> None:
        for posting in self._postings.pop(order, ()):
            posting(ledger)
        if EVERY_ORDER in self._postings:
            ledger.include(self._of_every_order, is_one_customers=self._has_one_agreement)

    def order_named(self, texts: list[str]) -> str:
        """The one order that these cells name, in a cell of its own or among words."""
        orders = self.survey.last_rows
        whole = {key for text in texts if (key := number_key(text)) in orders and self._is_its_spelling(text, key)}
        words = (word.rstrip(".") for text in texts for word in _TOKEN.findall(text[:1000]))
        named = whole or {key for word in words if (key := number_key(word)) in orders and len(word) > 3}
        return named.pop() if len(named) == 1 else EVERY_ORDER

    def _is_its_spelling(self, text: str, order: str) -> bool:
        """A quantity of 12 does not name order 0012."""
        return not text.isdigit() or text == self.survey.numbers[order]

    @cached_property
    def sums(self) -> Sums:
        rows = (*self.survey.header.rows_above, *(each.row for each in self.survey.odd))
        places = {place for row in rows for place, cell in enumerate(row.cells) if lone_figure("", tidy(cell))}
        return Sums(self.survey, places - {self.survey.header.places.get("extended")})

    @cached_property
    def _has_one_agreement(self) -> bool:
        return len(set(self.survey.agreements.values())) == 1

    @cached_property
    def _of_every_order(self) -> FileLedger:
        ledger = FileLedger(self._file_sums)
        for posting in self._postings[EVERY_ORDER]:
            posting(ledger)
        ledger.settle()
        return ledger

    def _file_sums(self) -> tuple[Decimal, set[Decimal]]:
        return self.sums.total, self.sums.of_groups
