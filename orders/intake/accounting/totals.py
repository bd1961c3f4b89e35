"""Labelled figures, such as totals, tax, discounts and fees, settled against the lines' sums."""

import re
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property
from itertools import accumulate

from orders.intake.accounting.currencies import Currencies
from orders.intake.accounting.findings import shown
from orders.intake.accounting.instalments import is_dated_payment
from orders.intake.accounting.labels import Meaning, meaning_of, word_set, words_of
from orders.intake.accounting.mentions import Entry, lone_figure
from orders.intake.accounting.pieces import cells_in
from orders.intake.accounting.reasons import (
    ADDS_UP,
    DOES_NOT_ADD_UP,
    EVERY_MONTH,
    IN_THE_PRICES,
    INSTALMENTS,
    NO_CHARGE,
    NOT_A_LINE,
    NOT_IN_THE_PRICES,
    OTHER_INSTALMENTS,
)
from orders.intake.accounting.sifting import TOTALS, has_a_stray_charge
from rulebook.engine.facts import Order

_ALREADY_GIVEN = re.compile(r"(?i)\b(?:includ|already|reflect|off list|contracted|you save|savings?\b|applied above)")
_RECURS = re.compile(r"(?i)(?:\b(?:per|each|every|a) |/ ?)(?:month|mo|(quarter))\b|\d (?:monthly|(quarterly))\b")
_OF_ANY_SUM = word_set("total subtotal sub order quote for of net ex excl excluding before tax vat usd eur gbp")
_OF_A_SORT = word_set(
    "fees charges additions recurring non subscription subscriptions software one time off new other professional "
    "services credit credits reductions for unused seats"
)
_ALL_TAX = word_set("total tax taxes vat amount sales")
CENT = Decimal("0.01")


class Totals(Currencies):
    def __init__(self, order: Order) -> None:
        super().__init__(order)
        self._entries: list[tuple[Entry, str]] = []  # each with the text that it is quoted by
        self._spelled: dict[str, int] = {}  # totals in words, without their cents
        self._is_summed_in_parts = False
        self._last_sums: dict[str, bool] = {}  # the rows below all the lines, and whether each takes them all in
        self._taxes: list[Decimal] = []
        self._tax_said_again = Decimal(0)  # of those, what only repeats or sums the others

    def tax(self, amount: Decimal) -> None:
        """Tax that a total may include."""
        self._taxes.append(amount)

    def sum_row(self, text: str, row: int) -> None:
        """A sum below the last line that names no part of the order must take that line in, or it is stale.

        Give the rows in order: with no sum above it and no groups, one of them must take in every line.
        """
        order = self.order
        if len(order.lines) < 2 or not (cells := cells_in(text)) or not (entry := lone_figure("", cells[-1])):
            return
        if any(row < line.source_row for line in order.lines):
            self._is_summed_in_parts = True
            return
        own = words_of(f"{order.number} {order.agreement} {order.customer}")
        words = set(words_of(" ".join(cells[:-1]))).difference(set(own) - {"total"})
        if (words and words.isdisjoint(("total", "subtotal"))) or not words <= _OF_ANY_SUM:
            return
        lines = sorted(order.lines, key=lambda line: -line.source_row)
        is_in_parts = self._is_summed_in_parts or len({line.group for line in lines}) > 1
        is_whole = words and words.isdisjoint(("sub", "subtotal"))
        sums = {self.total} if is_whole else accumulate(each.extended for each in lines)
        if entry.values.isdisjoint(sums) and any(map(self.is_subtotal, entry.values)):
            self.hold(text, DOES_NOT_ADD_UP)
        elif not is_in_parts and any(map(self.is_subtotal, entry.values)):
            self._last_sums[text] = self.total in entry.values

    def settle(self) -> None:
        """Compares each figure that was entered with the lines."""
        for text in () if any(self._last_sums.values()) else self._last_sums:
            self.hold(text, DOES_NOT_ADD_UP)
        of_columns, labelled = {sum(self._taxes, Decimal(0)), *self._taxes}, set()
        for tax in (each for each, _ in self._entries if each.meaning is Meaning.TAX and not each.is_percent):
            words = set(words_of(tax.label))
            if (
                (tax.label, tax.value) in labelled
                or tax.value in of_columns
                or ("total" in words and words <= _ALL_TAX)
            ):
                self._tax_said_again += tax.value
            labelled.add((tax.label, tax.value))
            self._taxes.append(tax.value)
        self._settle_entries()
        for text, whole in self._spelled.items():
            if not any(abs(abs(total) - whole) < 1 for total in (self.total, *self.totals_with_tax)):
                self.hold(text, DOES_NOT_ADD_UP)

    def _settle_entries(self) -> None:
        if not self._entries:
            return
        payments = {text: entry for entry, text in self._entries if not entry.is_percent and is_dated_payment(text)}
        summary = self._summary()
        for entry, text in self._entries:
            if entry in summary:
                self.currency(entry.figure.currency, text)
                self._aside[shown(text)] = self._aside.get(shown(text), ADDS_UP) and ADDS_UP
            elif len(payments) < 2 or entry is not payments.get(text):
                self._settle(entry, text)
        if len(payments) > 1:
            self.payments([(entry, text) for text, entry in payments.items()])

    def _summary(self) -> list[Entry]:
        """Such as Recurring fees and One-time fees, if each sums some of the lines and together they sum all."""
        parts = [each for each, _ in self._entries if _names_a_sort(each)]
        is_whole = len(parts) > 1 and sum(each.value for each in parts) == self.total
        return parts if is_whole and all(self.is_subtotal(each.value) for each in parts) else []

    def payments(self, parts: Sequence[tuple[Entry, str]], advice: str = "") -> None:
        """The rows of a schedule."""
        adds_up = self.is_paid_by([entry.value for entry, _ in parts])
        for entry, text in parts:
            self.currency(entry.figure.currency, text)
            if not adds_up:
                self.hold(text, OTHER_INSTALMENTS + advice)
            elif self._aside.get(shown(text), NO_CHARGE) == NO_CHARGE:
                self._aside[shown(text)] = INSTALMENTS

    def is_paid_by(self, amounts: Sequence[Decimal]) -> bool:
        """Equal parts may each be rounded."""
        slip = CENT * (len(amounts) - 1) if len(set(amounts)) == 1 else 0
        return any(abs(sum(amounts) - each) <= slip for each in (self.total, *self.totals_with_tax))

    @cached_property
    def total(self) -> Decimal:
        return sum((line.extended for line in self.order.lines), Decimal(0))

    @property
    def totals_with_tax(self) -> set[Decimal]:
        """The tax may be printed in parts, as one figure, or both."""
        rates = {entry.value if entry.is_percent else entry.rate for entry, _ in self._entries if _is_taxed(entry)}
        taxes = {sum(self._taxes, Decimal(0)) - self._tax_said_again, *self._taxes}
        if not self._taxes:
            exact = [(self.total * rate / 100).quantize(CENT) for rate in rates if rate]
            taxes |= {tax + slip for tax in exact for slip in (-CENT, 0, CENT)}
        return {self.total + tax for tax in taxes}

    def is_subtotal(self, amount: Decimal) -> bool:
        """Whether it is the sum of neighbouring lines, or of the lines of one sort."""
        running, by_sort = self._partial_sums
        return amount in by_sort or (bool(amount) and any(each - amount in running for each in running))

    def repeats(self, entry: Entry) -> bool:
        """Whether the figure is one of the lines' own, or a sum of them."""
        return bool(entry.values & self._own_figures) or any(map(self.is_subtotal, entry.values))

    @cached_property
    def _partial_sums(self) -> tuple[set[Decimal], set[Decimal]]:
        lines = sorted(self.order.lines, key=lambda line: line.source_row)
        by_sort: dict[object, Decimal] = defaultdict(Decimal)
        for line in lines:
            for sort in enumerate((line.group, line.charge, line.service_start is None, line.extended < 0, line.sku)):
                by_sort[sort] += line.extended
        return set(accumulate((line.extended for line in lines), initial=Decimal(0))), set(by_sort.values())

    @cached_property
    def _own_figures(self) -> set[Decimal | None]:
        lines = self.order.lines
        return {each for line in lines for each in (line.unit_price, line.prorated_unit_price, line.extended)}

    def _settle(self, entry: Entry, text: str) -> None:
        meaning = entry.meaning
        if meaning is Meaning.INFORMATION:
            why = "it is not charged by this order"
        elif meaning is Meaning.TAX:
            if entry.value and (has_a_stray_charge(text) or self._deducts(entry)):
                return self.hold(text, NOT_A_LINE)
            why = "it is tax"
        elif meaning in TOTALS and not entry.is_percent:
            if not self._adds_up(entry):
                return self.hold(text, DOES_NOT_ADD_UP)
            if self._recurs(entry.label):
                return self.hold(text, EVERY_MONTH)
            why = ADDS_UP
        elif not entry.value:
            why = "it is zero"
        elif meaning is Meaning.DISCOUNT:
            if not self._is_in_the_prices(entry, text):
                return self.hold(text, NOT_IN_THE_PRICES)
            why = IN_THE_PRICES
        else:
            return self.hold(text, NOT_A_LINE)
        if meaning is not Meaning.INFORMATION:
            self.currency(entry.figure.currency, text)
        if self._aside.get(shown(text)) == NO_CHARGE:
            self._aside[shown(text)] = why
        return None

    def _deducts(self, tax: Entry) -> bool:
        """Tax is negative only on a credit, or where the buyer withholds it."""
        lines = self.order.lines
        is_negative = tax.stands_alone and not tax.is_percent and tax.value < 0 and "withh" not in tax.label.lower()
        return is_negative and bool(lines) and all(line.extended >= 0 for line in lines)

    def _recurs(self, label: str) -> bool:
        """Whether a total's label asks for it each month or quarter, though a line is for longer."""
        if not (found := _RECURS.search(label)):
            return False
        days = 92 if any(found.groups()) else 31
        spans = ((line.service_start, line.coterm_end) for line in self.order.lines)
        return any(start and end and (end - start).days > days for start, end in spans)

    def _adds_up(self, entry: Entry) -> bool:
        is_before_tax = re.search(r"(?i)\b(?:ex|exc|excl|excluding|before|pre|net)\b", entry.label)
        if self.total in entry.values or (not is_before_tax and entry.values & self.totals_with_tax):
            return True
        if entry.meaning is Meaning.SUBTOTAL and any(map(self.is_subtotal, entry.values)):
            return True
        is_gross = entry.meaning is not Meaning.TOTAL or "gross" in words_of(entry.label)
        return is_gross and self.total + self._discounts in entry.values

    @cached_property
    def _discounts(self) -> Decimal:
        given = (each for each, _ in self._entries if each.meaning is Meaning.DISCOUNT and not each.is_percent)
        return sum((abs(each.value) for each in given), Decimal(0))

    @cached_property
    def _gross_figures(self) -> set[Decimal]:
        kinds = (*TOTALS, Meaning.INFORMATION)
        return {value for each, _ in self._entries if each.meaning in kinds for value in each.values}

    def _is_in_the_prices(self, discount: Entry, text: str) -> bool:
        """It is if it says so, or if it leads from a higher figure that is printed down to the lines' sum."""
        if _ALREADY_GIVEN.search(text):
            return True
        if discount.is_percent:
            share = 1 - abs(discount.value) / 100
            return any(abs(gross * share - self.total) <= CENT for gross in self._gross_figures)
        return self.total + self._discounts in self._gross_figures


def _is_taxed(entry: Entry) -> bool:
    return entry.meaning is Meaning.TAX or any(meaning_of(word) is Meaning.TAX for word in words_of(entry.label))


def _names_a_sort(entry: Entry) -> bool:
    words = set(words_of(entry.label))
    is_signed = (entry.value < 0) != words.isdisjoint(("credit", "credits", "reductions"))
    return bool(words) and words <= _OF_A_SORT and is_signed and entry.meaning in (Meaning.CHARGE, Meaning.UNKNOWN)
