"""A table's total rows against the sums of its lines. One that is no plain sum is left to the ledger."""

import re
from bisect import bisect
from decimal import Decimal
from functools import partial

from orders.intake.accounting import Ledger
from orders.intake.accounting.instalments import is_dated_payment
from orders.intake.accounting.labels import Meaning, meaning_of
from orders.intake.accounting.mentions import Entry, lone_figure
from orders.intake.accounting.reasons import ADDS_UP
from orders.intake.accounting.stated_currencies import currencies_in
from orders.intake.aliases import AMOUNT, PROSE, columns_holding
from orders.intake.table.remainder import EVERY_ORDER, Remainder
from orders.intake.table.survey import OddRow
from orders.intake.values.text import squash

_STATISTIC = re.compile(r"(?i)(?:record )?(?:count|avg|average|min|max)\W*")
_REPORT_TOTAL = re.compile(r"(?i)\(\d+ records?\)")
_OF_ONE_ORDER = re.compile(
    r"(?i)\W*(?:(?:order|quote) (?:sub-?)?total|(?:sub-?)?total (?:for |of )?(?:this )?(?:order|quote))\W*"
)
_NO_SUMS = (Meaning.TAX, Meaning.DISCOUNT, Meaning.BEFORE_DISCOUNT)


class TotalRows:
    def __init__(self, remainder: Remainder) -> None:
        self.remainder, self.survey = remainder, remainder.survey
        self._labels_between_lines: set[str] = set()
        self._groups_end = 0  # the row of the last total that stands before the lines now running
        self._last_total = 0
        self._totals_lead = False  # each group's total stands above its lines
        self._tax = Decimal(0)  # printed for single orders, which the file's total may include

    def check(self, rows: list[tuple[OddRow, dict[int, str]]]) -> None:
        """Each row comes with its filled cells, by place."""
        ends = sorted(self.survey.last_rows.values()) if rows else []
        for odd, filled in rows:
            identity = {self.survey.header.places.get(field) for field in ("order", "agreement", "order_date")}
            named = self.remainder.order_named(
                [t for at, t in filled.items() if at in identity or not lone_figure("", t)]
            )
            figures = {at: entry for at, text in filled.items() if (entry := lone_figure("", text))}
            if named:
                figures = {at: entry for at, entry in figures.items() if at not in identity}
            labels = [text for at, text in filled.items() if at not in figures]
            self._totals_lead |= not odd.before and odd.row.number > self.survey.header.row.number
            if odd.line_row > self._last_total:
                self._groups_end = self._last_total
            self._last_total = odd.row.number
            orders_in_group = bisect(ends, odd.row.number) - bisect(ends, self._groups_end)
            order = named or self._order_above(odd, squash("".join(labels)), orders_in_group)
            self._check(odd, order, labels, figures, filled, is_named=bool(named))
        if self._tax and len(self.survey.last_rows) > 1:
            self.remainder.post(EVERY_ORDER, partial(Ledger.tax, amount=self._tax))

    def _order_above(self, odd: OddRow, label: str, orders_in_group: int) -> str:
        """The one order that a total closes. One at the foot is the file's, unless each order has the like."""
        if odd.row.number < self.survey.last_line:
            self._labels_between_lines.add(label)
        is_one_order = orders_in_group <= 1 and odd.before in self.survey.last_rows
        return odd.before if is_one_order and label in self._labels_between_lines else EVERY_ORDER

    def _check(
        self,
        odd: OddRow,
        order: str,
        labels: list[str],
        figures: dict[int, Entry],
        filled: dict[int, str],
        *,
        is_named: bool,
    ) -> None:
        remainder, text = self.remainder, "\t".join(filled.values())
        if (
            self.survey.header.places.get("extended") in figures
        ):  # beside it, a quantity's or a share's sum is no matter
            amounts = set(map(self.survey.header.places.get, columns_holding(AMOUNT)))
            figures = {at: each for at, each in figures.items() if at in amounts or remainder.columns.is_charge(at)}
        else:
            figures = {at: each for at, each in figures.items() if remainder.columns.could_charge(at)}
        if order:
            remainder.rows[order].append(odd.row)
        label = max(
            labels, key=lambda each: meaning_of(each) in (*_NO_SUMS, Meaning.TOTAL, Meaning.SUBTOTAL), default=""
        )
        wrong = [at for at, entry in figures.items() if not self._adds_up(odd, order, label, at, entry, is_named)]
        if order and meaning_of(label) is Meaning.TAX:
            self._tax += sum(figures[at].value for at in wrong[-1:])
        order_is_known = order or len(self.survey.last_rows) == 1
        if order_is_known:
            remainder.post(order, partial(Ledger.sum_row, text=text, row=odd.row.number))
        if any(map(_STATISTIC.fullmatch, labels)):
            remainder.post(order, partial(Ledger.set_aside, text=text, why="it is a count or an average"))
        elif not wrong and not (order_is_known and is_dated_payment(text)):
            remainder.post(order, partial(Ledger.set_aside, text=text, why=ADDS_UP))
            self._state_currency(order, text, labels, figures)
        elif why := self._why_uncheckable(order, label):
            remainder.post(order, partial(Ledger.set_aside, text=text, why=why))
        else:
            shown = "\t".join(
                [*(each for each in labels if each != label), label, *(filled[at] for at in wrong or figures)]
            )
            remainder.post(order, partial(Ledger.row, text=shown, among_lines=True))
            return
        self._read_words(order, {at: each for at, each in filled.items() if each in labels}, label)

    def _read_words(self, order: str, words: dict[int, str], label: str) -> None:
        """A row that is set aside for its figures may still carry a note."""
        prose = set(map(self.survey.header.places.get, columns_holding(PROSE)))
        for at, text in words.items():
            is_a_note = text != label and (at in prose or self.remainder.columns.takes_words(at))
            if is_a_note or " " in text:
                self.remainder.post(order, partial(Ledger.beside_a_total, text=text, is_a_note=is_a_note))

    def _adds_up(self, odd: OddRow, order: str, label: str, place: int, entry: Entry, is_named: bool) -> bool:
        sums, row, meaning = self.remainder.sums, odd.row.number, meaning_of(label)
        if meaning in _NO_SUMS or entry.is_percent:
            return False
        if place != self.survey.header.places.get("extended") and sums.is_sum_of_column(row, entry.values, place):
            return True
        if order and entry.values & sums.of_order(order):
            return True
        if order and _OF_ONE_ORDER.fullmatch(label):
            return False
        if is_named or (len(self.survey.last_rows) == 1 and meaning is Meaning.TOTAL):
            return sums.is_whole(entry.values) and not is_named
        if not order and sums.is_whole(entry.values):
            return True
        is_grouped = meaning is not Meaning.TOTAL or entry.figure.currency or currencies_in(label, is_heading=True)
        is_a_summary = not order and (not odd.before or row > self.survey.last_line)
        if is_grouped and is_a_summary and entry.values & sums.of_groups:
            return True
        return sums.is_amount_of_run(row, entry.values, leads=self._totals_lead)

    def _why_uncheckable(self, order: str, label: str) -> str:
        sums = self.remainder.sums
        if order or meaning_of(label) in _NO_SUMS:
            return ""
        if not sums.is_complete:
            return "it includes a rejected order, so it cannot be added up"
        is_converted = len(sums.currencies) > 1 and _REPORT_TOTAL.search(label)
        return "a report converts its total over several currencies" if is_converted else ""

    def _state_currency(self, order: str, text: str, labels: list[str], figures: dict[int, Entry]) -> None:
        named = [each for label in labels for each in currencies_in(label, is_heading=True)]
        if order or len(self.remainder.sums.currencies) == 1:
            for currency in (*named, *(entry.figure.currency for entry in figures.values())):
                self.remainder.post(order, partial(Ledger.currency, currency=currency, text=text))
