"""The account of one order's source: all that is not a line is entered here, and settled against the lines."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from itertools import islice

from orders.intake.accounting.agreements import is_another_agreement
from orders.intake.accounting.announced import announced_starts
from orders.intake.accounting.claims import count_given
from orders.intake.accounting.contradictions import A_START, Claim, Topic, claims_in
from orders.intake.accounting.customers import Customers
from orders.intake.accounting.findings import WIDTH, SetAside, shown
from orders.intake.accounting.labels import Meaning, only_informs
from orders.intake.accounting.loose_days import days_among
from orders.intake.accounting.mentions import entries_in, is_mere_prose, lone_figure
from orders.intake.accounting.objections import heads_renewals, heads_what_is_taken_away
from orders.intake.accounting.offers import is_a_bare_offer
from orders.intake.accounting.parties import customer_given
from orders.intake.accounting.reasons import (
    ANOTHER_COUNT,
    ANOTHER_END,
    ANOTHER_START,
    EVERY_MONTH,
    NO_CHARGE,
    NO_RESULT,
    NOT_A_LINE,
    STILL_CHARGED,
)
from orders.intake.accounting.row_shapes import is_unpriced, lacks_its_figure, looks_like_a_line, without_its_label
from orders.intake.accounting.sentences import Sentences
from orders.intake.accounting.sifting import (
    broken_sentences,
    is_a_bare_total,
    is_of_account,
    is_plain_charge,
    is_the_orders_total,
    may_be_an_amount,
    whole_rows,
)
from orders.intake.accounting.stamps import CALLED_OFF, has_stamp
from orders.intake.accounting.stated_days import (
    end_given,
    expiry_given,
    is_a_bare_correction,
    name_gives_a_start,
    opening_value,
    plain_start_given,
    speaks_of_a_start,
    start_given,
)
from orders.intake.accounting.statuses import against_a_labelled_status, opens_by_calling_off
from orders.intake.accounting.terms import SOMETHING_FREE, gives_something_free, start_stated
from orders.intake.values.markup import without_tags
from orders.intake.values.text import UNCALCULATED, joined_remarks, tidy
from rulebook.engine.facts import Line, Order

_HEADS_CHARGES = re.compile(r"(?i)\b(?:fees|charges|amount|price)\W*$")
_OF_EVERY_LINE = re.compile(r"(?i)\b(?:(?:both|all|every) (?:lines?|products?|items?)|(?:whole|entire) order)\b")
_MOST_HELD, _MOST_SET_ASIDE, _MOST_OF_A_FILE = 10, 60, 20


class Ledger(Sentences, Customers):
    """Give it the order as read, enter the rest of the source, and `close` it."""

    def __init__(self, order: Order) -> None:
        super().__init__(order)
        self._notes: list[str] = []
        self._starts: dict[str, None] = {}  # words on a start, in a name or a cell that no reader may have seen

    def rows(self, texts: Iterable[str], *, among_lines: bool = False) -> None:
        """Rows that follow one another, so that a sentence may wrap and a figure may stand under its label."""
        for start in announced_starts(texts := list(texts)):
            self.announced_start(*start)
        for text in broken_sentences(whole := list(whole_rows(texts))):
            self.row(text, is_listed=False)
        for text in whole:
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
        if not among_lines and is_a_bare_offer(text):
            return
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
        self.stated_currency(text, is_heading=True)
        if customer := customer_given(text):
            self._customers.add(customer)
        self.buyer(text)
        self.party(text)
        self.period(text)
        if has_stamp(text):
            self.hold(text, CALLED_OFF)
        elif why := against_a_labelled_status(text):
            self.hold(text, why)
        if gives_something_free(text):  # in a seller's note, such words count for nothing
            self.hold(text, SOMETHING_FREE)
        self._terms(text)
        self.claims(text)
        self._mentioned(text, entries, paragraph=text)
        if len(text) <= WIDTH:  # a longer one is a paragraph of terms
            self._numbers(text, is_a_note=among_lines, entered=filter(is_of_account, entries))
        if UNCALCULATED in text:
            self.hold(text, NO_RESULT)
        if is_a_bare_correction(text):
            self.hold(text, Topic.CORRECTION.value)
        if (days := end_given(text)) and days.isdisjoint(line.coterm_end for line in self.order.lines):
            self.hold(text, ANOTHER_END)
        if self.outlasts_the_lines(expiry_given(text)):
            self.hold(text, ANOTHER_END)
        if days := start_given(text):
            self._start(days, text)
        elif speaks_of_a_start(text):
            self._note(text)
        elif (days := plain_start_given(text) or start_stated(text)) and not self.dates_the_order(text, days):
            self._plain_starts[text] = days

    def dates_the_order(self, label: str, days: frozenset[date]) -> bool:
        """An Order start date may be only the day that it was placed."""
        return label.lower().lstrip().startswith("order") and self.order.order_date in days

    def remark(self, text: str, *, is_a_note: bool = False, line: Line | None = None) -> None:
        """Words that are read elsewhere, and may restate a line's own figures.

        In a note, a bare number must be shown to be harmless. In a name it is harmless, unless its words price it.
        """
        if not (text := without_tags(text)):
            return
        self._terms(text)
        if A_START in self.claims(text, line, is_a_note=is_a_note) and not is_a_note:
            self._starts[text] = None
        self._numbers(text, is_a_note=is_a_note)
        if is_mere_prose(text):
            return
        plain = [e for e in entries_in(text) if (is_of_account(e) if e.stands_alone else is_plain_charge(e))]
        for entry in plain:
            is_whole = is_the_orders_total(entry) or (is_a_note and not line and is_a_bare_total(entry))
            if entry.stands_alone or is_whole or entry.values.isdisjoint(self._restatable(entry)):
                self._entries.append((entry, text))
            else:
                self.currency(entry.figure.currency, text)
        self._mentioned(text, plain, is_a_note=is_a_note)
        self.stated_currency(text, is_heading=False)

    def remark_on(self, line: Line, text: str) -> None:
        """On a reduction, "Cancelled" only gives the reason."""
        self.remark(text := without_tags(text), is_a_note=True, line=line)
        if len(self.order.lines) > 1 and text:
            self._own_figures_only(line, text)
            if _OF_EVERY_LINE.search(text) and speaks_of_a_start(text):
                self._note(text)
        if "rice" in text:
            self.period(text, line)
        if line.quantity > 0 and len(text) < 200 and opens_by_calling_off(text):
            self.hold(text, STILL_CHARGED)

    def notes(self, text: str) -> None:
        """Likewise, for the whole order."""
        self.remark(text := without_tags(text), is_a_note=True)
        if "rice" in text:
            self.period(text)
        if (
            text
            and (has_stamp(text) or opens_by_calling_off(text))
            and all(line.quantity > 0 for line in self.order.lines)
        ):
            self.hold(text, CALLED_OFF)

    def comment(self, text: str) -> None:
        """One that is pinned to the order. If it opens with a figure or a day, it gives what should stand there."""
        self.remark(text, is_a_note=True)
        said, lines = opening_value(text), self.order.lines
        if entry := lone_figure("", said):
            own = (each for line in lines for each in (line.quantity, line.factor))
            if not (self.repeats(entry) or entry.values & set(own)):
                self.hold(text, Topic.CORRECTION.value)
        days = days_among(said, self.order.order_date)
        if days and days.isdisjoint({self.order.order_date, *self.ends(), *(line.service_start for line in lines)}):
            self.hold(text, Topic.CORRECTION.value)

    def announced_start(self, text: str, cell: str) -> None:
        """`text` is a row with the words above it, which make the day in `cell` a start."""
        self._announced[text] = cell

    def beside_a_total(self, text: str, *, is_a_note: bool) -> None:
        """Words on a row whose figures add up."""
        if is_a_note:
            self.notes(text)
        else:
            self.misplaced(text, None)
            if self._recurs(text):
                self.hold(text, EVERY_MONTH)
        if speaks_of_a_start(text):
            self._note(text)

    def title(self, text: str) -> None:
        """A row above all of a table's lines, which may say what they are."""
        if heads_what_is_taken_away(text):
            self._claims.setdefault((Claim(Topic.CREDIT), None), text)
        elif heads_renewals(text):
            self.hold(text, "calls the lines a renewal, which is not checked")

    def heading(self, text: str, lines: Iterable[Line]) -> None:
        """A row that may head these lines, and give their version or start, or take them away."""
        if heads_what_is_taken_away(text) and (lines := list(lines)) and lines[0].extended > 0:
            self.hold(text, Topic.CREDIT.value)
        for claim in claims_in(text.strip()):
            if claim.topic is Topic.VERSION:
                self.version(claim.name, text, lines)
            elif claim is A_START:
                self._starts[text] = None

    def agreement(self, title: str, cell: str, advice: str = "") -> None:
        """A cell of a second column of agreements."""
        if is_another_agreement(cell, self.order.agreement):
            self.hold(f"{title}: {cell}", Topic.AGREEMENT.value + advice)

    def count(self, text: str) -> None:
        """A form's row may say how many lines it has."""
        if count_given(text) not in (None, len(self.order.lines)):
            self.hold(text, ANOTHER_COUNT)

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
            self.heading(group, (line for line in self.order.lines if line.group == group))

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
        self._plain_starts |= settled._plain_starts
        self._announced |= settled._announced
        self._amounts += settled._amounts
        self._given |= settled._given
        if sum(map(len, settled._buyers.values())) == len(settled._buyers):  # several are a list of customers
            self._buyers = settled._buyers | self._buyers
        self._displayed = settled._displayed | self._displayed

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
            self._aside[shown(text)] = "it is read with the order's notes"
