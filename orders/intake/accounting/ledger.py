"""The account of one order's source: all that is not a line is entered here, and settled against the lines."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import accumulate, islice

from orders.intake.accounting.agreements import is_another_agreement
from orders.intake.accounting.claims import count_given, period_given
from orders.intake.accounting.contradictions import A_START, Claim, Topic, claims_in
from orders.intake.accounting.fees import Fee, fee_ticked, fees_in
from orders.intake.accounting.labels import Meaning, meaning_of, only_informs, words_of
from orders.intake.accounting.mentions import (
    Entry,
    amounts_in,
    buyer_given,
    cells_in,
    currencies_chosen,
    currencies_in,
    customer_given,
    end_given,
    entries_in,
    expiry_given,
    is_mere_prose,
    is_unpriced,
    lacks_its_figure,
    lone_figure,
    looks_like_a_line,
    name_gives_a_start,
    party_given,
    speaks_of_a_start,
    start_given,
    without_its_label,
)
from orders.intake.accounting.prose import prose_of
from orders.intake.accounting.sifting import (
    TOTALS,
    has_a_stray_charge,
    is_of_account,
    is_plain_charge,
    may_be_an_amount,
    whole_rows,
)
from orders.intake.accounting.strays import Stray, strays_in
from orders.intake.accounting.terms import (
    CALLED_OFF,
    SOMETHING_FREE,
    adds,
    gives_something_free,
    has_stamp,
    is_stamp,
    may_charge,
    takes_off,
)
from orders.intake.errors import quoted
from orders.intake.limits import MAX_NAME
from orders.intake.values.figures import Figure, common_currency
from orders.intake.values.text import UNCALCULATED, joined_remarks, tidy
from rulebook.engine.facts import Line, Order
from rulebook.engine.identifiers import may_be_one_customer

SetAside = tuple[tuple[str, str], ...]  # each part of the source, and why it is harmless

NO_CHARGE = "it states no charge"
ADDS_UP = "it adds up"
DOES_NOT_ADD_UP = "is not what the lines add up to"
ANOTHER_START = "is another start than the lines'"
ANOTHER_END = "is another end than the lines'"
ANOTHER_QUANTITY = Topic.COUNT.value
ANOTHER_COUNT = "is not the number of lines"
STILL_CHARGED = "is on a line that is still charged"
NO_RESULT = "has a formula with no saved result; open the workbook and save it again"
SCALED = "is shown at another scale than it is stored; give the cell a plain format"
NOT_A_LINE = "could be a charge, and is not a line"
NOT_IN_THE_PRICES = Topic.DISCOUNT.value

_IN_THE_PRICES = "the discount is already in the prices"
_ALREADY_GIVEN = re.compile(r"(?i)\b(?:includ|already|reflect|off list|contracted|you save|savings?\b|applied above)")
_HEADS_CHARGES = re.compile(r"(?i)\b(?:fees|charges|amount|price)\W*$")
_CONVERTED = re.compile(r"(?i)\b(?:display|convert|corporate|report(?:ing)? currency)|^[-$%\s]+$")  # or a row of units
_MOST_HELD, _MOST_SET_ASIDE, _MOST_OF_A_FILE, _WIDTH = 10, 60, 20, 160
_CENT = Decimal("0.01")
_LONGEST_OFFER = timedelta(92)


class Ledger:
    """Give it the order as read, enter the rest of the source, and `close` it."""

    def __init__(self, order: Order) -> None:
        self.order = order
        self._customers: set[str] = set()  # the names that its rows label as the customer's
        self._buyers: dict[int, dict[str, str]] = {}  # by the rank of their label, each name with its text
        self._parties: dict[str, str] = {}  # names that may be the customer's, each with its text
        self._periods: dict[tuple[int, int | None], str] = {}  # the months that prices buy, and whose row, if one's
        self._strays: list[tuple[Stray, str]] = []
        self._fees: list[tuple[Fee, str]] = []
        self._claims: dict[tuple[Claim, Line | None], str] = {}  # each with the line that it stands beside
        self._version = ""  # the first that a line is marked with
        self._ends: list[tuple[set[date], str]] = []  # that prose gives
        self._amounts: list[tuple[Entry, str]] = []  # in sentences that do not say what they are
        self._entries: list[tuple[Entry, str]] = []  # each with the text that it is quoted by
        self._currencies: dict[tuple[str, ...], str] = {}  # likewise; the order's is one of each tuple
        self._displayed: dict[tuple[str, ...], str] = {}  # a report's, which gives way to a line's own
        self._spelled: dict[str, int] = {}  # totals in words, without their cents
        self._taxes: list[Decimal] = []
        self._notes: list[str] = []
        self._starts: dict[str, None] = {}  # words on a start, in a name or a cell that no reader may have seen
        self._held: dict[str, None] = {}
        self._aside: dict[str, str] = {}

    def rows(self, texts: Iterable[str], *, among_lines: bool = False) -> None:
        """Rows that follow one another, so that a sentence may wrap and a figure may stand under its label."""
        for text in whole_rows(texts):
            self.row(text, among_lines=among_lines)
            among_lines = among_lines or (len(text) < 60 and bool(_HEADS_CHARGES.search(text)))

    def row(self, text: str, *, among_lines: bool = False, is_listed: bool = True) -> None:
        """A title, heading, paragraph or row, with a tab or a wide gap between its cells.

        Among the lines, even a whole number in a cell of its own could be a charge. A row that is not to be
        listed is left out of what was set aside.
        """
        if not text.strip():
            return
        if is_listed:
            self.set_aside(text, NO_CHARGE)
        entries = entries_in(text)
        for entry in entries:
            if among_lines and entry.meaning is Meaning.INFORMATION and not only_informs(entry.label):
                self._entries.append((entry._replace(label="charge"), text))
            elif is_of_account(entry) or (among_lines and entry is entries[-1] and may_be_an_amount(entry)):
                self._entries.append((entry, text))
        if lacks_its_figure(text) or (looks_like_a_line(text) and not any(entry.is_money for entry in entries)):
            self.hold(text, NOT_A_LINE)
        if among_lines and is_unpriced(text):
            self.hold(text, NOT_A_LINE)
        self._stated_currency(text, is_heading=True)
        if customer := customer_given(text):
            self._customers.add(customer)
        self.buyer(text)
        self.party(text)
        self.period(text)
        if has_stamp(text):
            self.hold(text, CALLED_OFF)
        if gives_something_free(text):  # in a seller's note, such words count for nothing
            self.hold(text, SOMETHING_FREE)
        self._terms(text)
        self.claims(text)
        self._mentioned(text, entries, paragraph=text)
        if len(text) <= _WIDTH:  # a longer one is a paragraph of terms
            self._numbers(text, is_a_note=among_lines, entered=filter(is_of_account, entries))
        if UNCALCULATED in text:
            self.hold(text, NO_RESULT)
        if (days := end_given(text)) and days.isdisjoint(line.coterm_end for line in self.order.lines):
            self.hold(text, ANOTHER_END)
        if self.outlasts_the_lines(expiry_given(text)):
            self.hold(text, ANOTHER_END)
        if days := start_given(text):
            self._start(days, text)
        elif speaks_of_a_start(text):
            self._note(text)

    def remark(self, text: str, *, is_a_note: bool = False, line: Line | None = None) -> None:
        """Words that are read elsewhere, and may restate a line's own figures.

        In a note, a bare number must be shown to be harmless. In a name it is harmless, unless its words price it.
        """
        if not text:
            return
        self._terms(text)
        if A_START in self.claims(text, line, is_a_note=is_a_note) and not is_a_note:
            self._starts[text] = None
        self._numbers(text, is_a_note=is_a_note)
        if is_mere_prose(text):
            return
        plain = [e for e in entries_in(text) if (is_of_account(e) if e.stands_alone else is_plain_charge(e))]
        for entry in plain:
            if entry.stands_alone or entry.values.isdisjoint(self._restatable(entry)):
                self._entries.append((entry, text))
        self._mentioned(text, plain)
        self._stated_currency(text, is_heading=False)

    def remark_on(self, line: Line, text: str) -> None:
        """On a reduction, "Cancelled" only gives the reason."""
        self.remark(text, is_a_note=True, line=line)
        if "rice" in text:
            self.period(text, line)
        if line.quantity > 0 and len(text) < 80 and is_stamp(text):
            self.hold(text, STILL_CHARGED)

    def notes(self, text: str) -> None:
        """Likewise, for the whole order."""
        self.remark(text, is_a_note=True)
        if "rice" in text:
            self.period(text)
        if has_stamp(text) and all(line.quantity > 0 for line in self.order.lines):
            self.hold(text, CALLED_OFF)

    def claims(self, text: str, line: Line | None = None, *, is_a_note: bool = False) -> tuple[Claim, ...]:
        """What the text says of the order, or of this line. Only a line's version counts: a form has its own."""
        for claim in (claims := claims_in(text)):
            if claim.topic is Topic.VERSION:
                if line:
                    self.version(claim.name, text)
            elif claim is not A_START and (is_a_note or not claim.may_be_a_name):
                self._claims.setdefault((claim, line), text)
        return claims

    def misplaced(self, text: str, line: Line | None) -> None:
        """Words in a column whose figures are harmless. They count only if they plainly change the order."""
        self.claims(text, line)
        self._fees += ((fee, text) for fee in fees_in(text))

    def beside_a_total(self, text: str, *, is_a_note: bool) -> None:
        """Words on a row whose figures add up."""
        if is_a_note:
            self.notes(text)
        else:
            self.misplaced(text, None)
        if speaks_of_a_start(text):
            self._note(text)

    def heading(self, text: str) -> None:
        """A row that may head some of the lines, and give their version or start."""
        for claim in claims_in(text.strip()):
            if claim.topic is Topic.VERSION:
                self.version(claim.name, text)
            elif claim is A_START:
                self._starts[text] = None

    def version(self, mark: str, text: str, advice: str = "") -> None:
        """A line is marked as this version of the order."""
        self._version = self._version or mark
        if mark != self._version:
            self.hold(text, Topic.VERSION.value + advice)

    def agreement(self, title: str, cell: str, advice: str = "") -> None:
        """A cell of a second column of agreements."""
        if is_another_agreement(cell, self.order.agreement):
            self.hold(f"{title}: {cell}", Topic.AGREEMENT.value + advice)

    def buyer(self, text: str) -> None:
        """The text may be a label such as Sold to, and a name."""
        rank, name = buyer_given(text)
        if rank:
            self._buyers.setdefault(rank, {}).setdefault(name, text)

    def party(self, text: str) -> None:
        """Likewise, for a label such as Company. It counts only if nothing else names the customer."""
        if not self.order.customer and (name := party_given(text)):
            self._parties.setdefault(name, text)

    def period(self, text: str, line: Line | None = None) -> None:
        """The text may say what period the price of this line buys, or of every line."""
        if months := period_given(text):
            self._periods.setdefault((months, line.source_row if line else None), text)

    def count(self, text: str) -> None:
        """A form's row may say how many lines it has."""
        if count_given(text) not in (None, len(self.order.lines)):
            self.hold(text, ANOTHER_COUNT)

    def date_the_prices(self, already_read: Collection[str] = ()) -> None:
        """A line that gives no period for its price takes the stated one, so that it is compared with the record's."""
        for (months, row), text in self._periods.items():
            if text in already_read:
                continue
            lines = list(self.order.lines)
            for at, line in enumerate(lines):
                if line.service_start and row in (None, line.source_row):
                    if line.price_period_months not in (None, months):
                        self.hold(text, "is another period than the line's price buys")
                    lines[at] = replace(line, price_period_months=line.price_period_months or months)
            self.order = replace(self.order, lines=tuple(lines))
            if self._aside.get(_shown(text), NO_CHARGE) == NO_CHARGE:
                self._aside[_shown(text)] = "it gives the period that a price buys"

    def name_the_customer(self) -> None:
        """An order that names none takes the one that was entered, so that it is compared with the record's."""
        buyers = self._buyers[max(self._buyers)] if self._buyers else {}
        if not (buyers or self.order.customer or len(self._customers) == 1):
            buyers = self._parties
        entered = next(iter(self._customers if len(self._customers) == 1 else buyers), "")
        customer = self.order.customer or entered[:MAX_NAME]
        for name, text in buyers.items():
            if not may_be_one_customer(name, customer):
                self.hold(text, f"is another company than {quoted(customer)}")
        if customer != self.order.customer:
            self.order = replace(self.order, customer=customer)

    def _start(self, days: frozenset[date], text: str) -> None:
        if days.isdisjoint(line.service_start for line in self.order.lines):
            self.hold(text, ANOTHER_START)

    def own_remarks(self) -> None:
        """Enters the order's notes, and each line's narrative, item and group."""
        self.notes(self.order.sales_notes)
        for line in self.order.lines:
            self.remark_on(line, line.narrative)
            self.remark(line.item)
        for group in dict.fromkeys(line.group for line in self.order.lines if line.group):
            self.remark(group)
            self.heading(group)

    def currency(self, currency: str, text: str) -> None:
        """The text says that the order is in this currency."""
        if currency:
            self._currencies.setdefault((currency,), text)

    def tax(self, amount: Decimal) -> None:
        """Tax that a total may include."""
        self._taxes.append(amount)

    def set_aside(self, text: str, why: str) -> None:
        self._aside.setdefault(_shown(text), why)

    def hold(self, text: str, why: str) -> None:
        """`why` follows the quoted text, as in: is not what the lines add up to."""
        self._aside[_shown(text)] = ""
        self._held[f"{quoted(_shown(text), _WIDTH + 3)} {why}"] = None

    def include(self, settled: "Ledger", *, is_one_customers: bool) -> None:
        """Takes over what was found for a whole file. Over several customers' orders, a Company is the seller."""
        if is_one_customers and len(settled._parties) == 1:
            self._parties = settled._parties | self._parties
        self._periods |= settled._periods
        self._strays += settled._strays
        self._held |= dict.fromkeys(islice(settled._held, _MOST_HELD))
        self._aside = dict(islice(settled._aside.items(), _MOST_OF_A_FILE)) | self._aside
        self._currencies = settled._currencies | self._currencies
        self._customers |= settled._customers
        self._fees += settled._fees
        self._claims |= settled._claims
        self._ends += settled._ends
        self._amounts += settled._amounts
        if sum(map(len, settled._buyers.values())) == len(settled._buyers):  # several are a list of customers
            self._buyers = settled._buyers | self._buyers
        self._displayed = settled._displayed | self._displayed

    def settle(self) -> None:
        """Compares each figure that was entered with the lines."""
        self._taxes += [each.value for each, _ in self._entries if each.meaning is Meaning.TAX and not each.is_percent]
        for entry, text in self._entries:
            self._settle(entry, text)
        for text, whole in self._spelled.items():
            if not any(abs(abs(total) - whole) < 1 for total in (self.total, *self.totals_with_tax)):
                self.hold(text, DOES_NOT_ADD_UP)

    def close(self) -> tuple[Order, SetAside]:
        """The order, with what holds it and any currency and notes that were found; and what was set aside."""
        self.settle()
        self._settle_prose()
        for name in filter(name_gives_a_start, (self.order.raised_by, self.order.customer)):
            self.hold(name, "may give a start inside a name; move it to the notes")
        if self._starts:
            self._narrate()
        order = self._in_stated_currency(self.order)
        if self._taxes and order.printed_total != self.total and order.printed_total in self.totals_with_tax:
            self.set_aside(f"Total {order.printed_total}", "it adds up, with tax")
            order = replace(order, printed_total=None)
        if self._notes:
            order = replace(order, sales_notes=joined_remarks((order.sales_notes, *self._notes)))
        if held := list(self._held):
            more = [f"{len(held) - _MOST_HELD:,} more like these"] * (len(held) > _MOST_HELD)
            order = replace(order, unaccounted=(*order.unaccounted, *held[:_MOST_HELD], *more))
        aside = [(text, why) for text, why in self._aside.items() if why]
        if len(aside) > _MOST_SET_ASIDE:
            aside.sort(key=lambda pair: pair[1] == NO_CHARGE)
            aside[_MOST_SET_ASIDE:] = [(f"{len(aside) - _MOST_SET_ASIDE:,} more parts", "none of them is a charge")]
        return order, tuple(aside)

    @cached_property
    def total(self) -> Decimal:
        return sum((line.extended for line in self.order.lines), Decimal(0))

    @property
    def totals_with_tax(self) -> set[Decimal]:
        """The tax may be printed in parts, as one figure, or both."""
        rates = {entry.value if entry.is_percent else entry.rate for entry, _ in self._entries if _is_taxed(entry)}
        taxes = {sum(self._taxes, Decimal(0)), *self._taxes}
        if not self._taxes:
            exact = [(self.total * rate / 100).quantize(_CENT) for rate in rates if rate]
            taxes |= {tax + slip for tax in exact for slip in (-_CENT, 0, _CENT)}
        return {self.total + tax for tax in taxes}

    def is_subtotal(self, amount: Decimal) -> bool:
        """Whether it is the sum of neighbouring lines, or of the lines of one sort."""
        running, by_sort = self._partial_sums
        return amount in by_sort or (bool(amount) and any(each - amount in running for each in running))

    def ends(self) -> set[date]:
        """Each line's last day, and the day after, which some sources give as its end."""
        return {line.coterm_end + timedelta(late) for line in self.order.lines if line.coterm_end for late in (0, 1)}

    def outlasts_the_lines(self, expiry: Iterable[date]) -> bool:
        """Whether an expiry is too late to be the offer's, and is after the lines' end."""
        day = min(expiry, default=None)
        if not day or day - self.order.order_date <= _LONGEST_OFFER:
            return False
        return day > max(self.ends(), default=day)

    def lacks_the_fee(self, title: str, cell: str) -> bool:
        """Whether the cell asks for the fee that heads its column, and no line charges it."""
        return (fee := fee_ticked(title, cell)) is not None and not self._has_a_line(fee)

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

    def _stated_currency(self, text: str, *, is_heading: bool) -> None:
        if named := currencies_in(text, is_heading=is_heading):
            for choices in currencies_chosen(text, named) if len(named) > 1 else (named,):
                (self._displayed if _CONVERTED.search(text) else self._currencies).setdefault(choices, text)

    def _terms(self, text: str) -> None:
        if not (prose := prose_of(text)):
            return
        for why in prose.changes:
            self.hold(text, why)
        if prose.calls_off_a_part and all(line.quantity > 0 for line in self.order.lines):
            self.hold(text, "calls off what is still charged")
        for price in prose.monthly_prices:
            self._periods |= {(1, each.source_row): text for each in self.order.lines if each.unit_price == price}
        if prose.spells_out_a_fee:
            self.hold(text, NOT_A_LINE)
        if prose.total_in_words:
            self._spelled[text] = prose.total_in_words
        self._fees += ((fee, text) for fee in prose.fees)
        self._ends += ((days, text) for days in prose.ends)

    def _mentioned(self, text: str, entered: Iterable[Entry], paragraph: str = "") -> None:
        if amounts := list(amounts_in(text)):
            known = {abs(entry.value) for entry in entered}
            others = (each for each in amounts if abs(each.value) not in known)
            self._amounts += ((each, text) for each in others if may_charge(each.sentence, paragraph))

    def _numbers(self, text: str, *, is_a_note: bool, entered: Iterable[Entry] = ()) -> None:
        if text and (strays := strays_in(text)):
            known = {abs(entry.value) for entry in entered}
            if len(cells := cells_in(text)) > 1:  # a figure in a cell of its own is an entry
                known |= {abs(entry.value) for cell in cells if (entry := lone_figure("", cell))}
            for stray in strays:
                if stray.is_quantity or ((is_a_note or stray.is_money) and stray.value not in known):
                    self._strays.append((stray, text))

    def _settle_stray(self, stray: Stray, text: str) -> None:
        lines = self.order.lines
        if stray.may_count and any(map(stray.is_count_of, lines)):
            return
        if stray.is_quantity:
            if stray.value != sum(line.quantity for line in lines):
                self.hold(text, ANOTHER_QUANTITY)
            return
        if stray.is_money or str(stray.value) not in self._numbers_in_names:
            self._settle_amount(Entry("", Figure(stray.value, None), sentence=stray.sentence), text)

    @cached_property
    def _numbers_in_names(self) -> set[str]:
        order = self.order
        names = (order.number, order.agreement, order.customer, *(f"{line.sku} {line.item}" for line in order.lines))
        return set(re.findall(r"\d+", " ".join(names)))

    def _restatable(self, entry: Entry) -> set[Decimal]:
        """A credit can only restate a reduction, and an added fee a one-time line, whatever the others cost."""
        lines: Iterable[Line] = self.order.lines
        if entry.value < 0 or takes_off(entry.sentence):
            lines = (line for line in lines if line.extended < 0)
        elif adds(entry.sentence):
            lines = (line for line in lines if not line.service_start or adds(f"{line.sku} {line.item}"))
        figures = (each for line in lines for each in (line.unit_price, line.prorated_unit_price, line.extended))
        return {signed for each in figures if each is not None for signed in (each, -each)}

    def _settle_prose(self) -> None:
        """A file's prose waits until here, to be compared with each order's own lines."""
        lines, ends = self.order.lines, self.ends()
        for days, text in self._ends:
            if ends and days.isdisjoint(ends) and max(days) > min(line.service_start or date.max for line in lines):
                self.hold(text, ANOTHER_END)
        for entry, text in self._amounts:
            self._settle_amount(entry, text)
        for fee, text in dict.fromkeys(self._fees):
            if self._aside.get(_shown(text), NO_CHARGE) not in ("", ADDS_UP) and not self._has_a_line(fee):
                self.hold(text, NOT_A_LINE)
        for (claim, line), text in self._claims.items():
            is_open = self._aside.get(_shown(text), NO_CHARGE) not in ("", _IN_THE_PRICES)
            if is_open and not claim.fits(self.order, [line] if line else lines):
                self.hold(text, claim.topic.value)
        for stray, text in dict.fromkeys(self._strays):
            self._settle_stray(stray, text)

    def _has_a_line(self, fee: Fee) -> bool:
        return any(map(fee.is_charged_by, self.order.lines))

    def _settle_amount(self, entry: Entry, text: str) -> None:
        lines, known = self.order.lines, self._restatable(entry)
        if not (takes_off(entry.sentence) or adds(entry.sentence)):
            known |= {self.total, *self.totals_with_tax, *self._taxes, *self._gross_figures}
            known |= {line.quantity * line.unit_price for line in lines if line.unit_price}
            known |= {round(line.extended / line.quantity, 2) for line in lines if line.quantity >= 1}
            known |= set(filter(self.is_subtotal, entry.values))
        elif self.total < 0:
            known.add(-self.total)
        if entry.values.isdisjoint(known):
            self.hold(text, NOT_A_LINE)

    def _narrate(self) -> None:
        """Words on a start join the narrative of each line that they stand on."""
        starts, lines = list(map(tidy, self._starts)), list(self.order.lines)
        for at, line in enumerate(lines):
            own = tidy(f"{line.citation} {line.item} {line.group}")
            if unread := [text for text in starts if text in own and text not in line.narrative]:
                lines[at] = replace(line, narrative=joined_remarks((line.narrative, *unread)))
        self.order = replace(self.order, lines=tuple(lines))

    def _note(self, text: str) -> None:
        if (said := without_its_label(text)) not in self.order.sales_notes:
            self._notes.append(said)
            self._aside[_shown(text)] = "it is read with the order's notes"

    def _settle(self, entry: Entry, text: str) -> None:
        meaning = entry.meaning
        if meaning is Meaning.INFORMATION:
            why = "it is not charged by this order"
        elif meaning is Meaning.TAX:
            if entry.value and has_a_stray_charge(text):
                return self.hold(text, NOT_A_LINE)
            why = "it is tax"
        elif meaning in TOTALS and not entry.is_percent:
            if not self._adds_up(entry):
                return self.hold(text, DOES_NOT_ADD_UP)
            why = ADDS_UP
        elif not entry.value:
            why = "it is zero"
        elif meaning is Meaning.DISCOUNT:
            if not self._is_in_the_prices(entry, text):
                return self.hold(text, NOT_IN_THE_PRICES)
            why = _IN_THE_PRICES
        else:
            return self.hold(text, NOT_A_LINE)
        if meaning is not Meaning.INFORMATION:
            self.currency(entry.figure.currency, text)
        if self._aside.get(_shown(text)) == NO_CHARGE:
            self._aside[_shown(text)] = why
        return None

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
            return any(abs(gross * share - self.total) <= _CENT for gross in self._gross_figures)
        return self.total + self._discounts in self._gross_figures

    def _in_stated_currency(self, order: Order) -> Order:
        """A line that prints no currency takes the stated one, so that it is compared with the record's."""
        lines = order.lines
        displayed = {} if all(line.currency for line in lines) else self._displayed
        for named, text in (self._currencies | displayed).items():
            if (one := common_currency(*named)) is None:
                if not all(line.currency and any(common_currency(line.currency, c) for c in named) for line in lines):
                    self.hold(text, "names several currencies, and the lines do not say which is theirs")
            elif all(common_currency(line.currency, one) for line in lines):
                if any(common_currency(line.currency, one) != line.currency for line in lines):
                    lines = tuple(replace(line, currency=common_currency(line.currency, one) or "") for line in lines)
                if self._aside.get(_shown(text)) == NO_CHARGE:
                    self._aside[_shown(text)] = "it gives the order's currency"
            else:
                self.hold(text, "is in another currency than the lines")
        return order if lines is order.lines else replace(order, lines=lines)


def _is_taxed(entry: Entry) -> bool:
    return entry.meaning is Meaning.TAX or any(meaning_of(word) is Meaning.TAX for word in words_of(entry.label))


@lru_cache(maxsize=256)
def _shown(text: str) -> str:
    text = tidy(text)
    return text if len(text) <= _WIDTH else f"{text[:_WIDTH]}..."
