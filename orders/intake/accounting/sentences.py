"""What a source says in words, kept until it can be compared with the lines."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property, lru_cache

from orders.intake.accounting.charging import (
    adds,
    gives_the_price,
    may_charge,
    sums_demanded,
    takes_off,
    takes_up_an_offer,
)
from orders.intake.accounting.contradictions import A_START, Claim, Topic, claims_in, may_be_a_products_version
from orders.intake.accounting.fees import Fee, fee_ticked, fees_in
from orders.intake.accounting.findings import shown
from orders.intake.accounting.instalments import Instalments
from orders.intake.accounting.labels import UNITS, Meaning, meaning_of, word_set, words_of
from orders.intake.accounting.loose_days import days_among
from orders.intake.accounting.mentions import Entry, amounts_in, is_mere_prose, lone_figure
from orders.intake.accounting.noted_amounts import unexplained_amounts, unexplained_prices
from orders.intake.accounting.periods import PricePeriods
from orders.intake.accounting.pieces import cells_in, sentences_in
from orders.intake.accounting.prose import prose_of
from orders.intake.accounting.reasons import (
    ADDS_UP,
    ANOTHER_END,
    ANOTHER_PRICE,
    ANOTHER_QUANTITY,
    ANOTHER_START,
    EVERY_MONTH,
    IN_THE_PRICES,
    NO_CHARGE,
    NOT_A_LINE,
    OTHER_INSTALMENTS,
    SOME_LINES_ONLY,
)
from orders.intake.accounting.steps import counts_in_force, may_be_in_force
from orders.intake.accounting.strays import Stray, strays_in
from orders.intake.accounting.totals import Totals
from orders.intake.values.figures import Figure
from rulebook.engine.durations import add_months
from rulebook.engine.facts import Line, Order

_LONGEST_OFFER = timedelta(92)
_ASKS_FOR_IT = re.compile(
    r"(?i)^(?!.*\b(?:annual\w*|year\w*|renewal|before|not)\b)"
    r".*\b(?:invoiced?|bill(?:ed)?|charged?|pay(?:able)?|owes|total|due)\b"
)
_LABELLED = re.compile(r"\W*((?:[A-Za-z-]+ ){0,2}[A-Za-z-]+)(?::| [-–=]) ?(?:[A-Z]{3} ?|[$€£])?[\d,.]+\W*")
_OF_A_PRICE = UNITS | word_set(
    "price priced prices rate each cost amount extended net prorated protected contracted agreed quoted charge charged "
    "billed line this fees correct confirmed checked note expansion"
)
_DIGIT = re.compile(r"\d")
_OF_ANY_ITEM = word_set("price rate annual year yearly with additional order total subscription")


class Sentences(Totals, PricePeriods):
    def __init__(self, order: Order) -> None:
        super().__init__(order)
        self._strays: list[tuple[Stray, str]] = []
        self._fees: list[tuple[Fee, str]] = []
        self._claims: dict[tuple[Claim, Line | None], str] = {}  # each with the line that it stands beside
        self._version = ""  # the first that a line is marked with
        self._marked: set[int] = set()  # the numbers of the lines that have it
        self._mark = ""  # the text of one that can only be the order's
        self._mark_advice = ""
        self._ends: list[tuple[set[date], str]] = []  # that prose gives
        self._plain_starts: dict[str, frozenset[date]] = {}  # under a label that may be the agreement's
        self._announced: dict[str, str] = {}  # rows under words on a start, each with its cell that has the day
        self._amounts: list[tuple[Entry, str]] = []  # in sentences that do not say what they are
        self._instalments: list[tuple[Instalments, str]] = []
        self._given: dict[str, str] = {}  # sentences that give a price or a quantity, each with its text
        self.once_taxed: list[Callable[[], None]] = []  # comparisons that wait until all the tax is entered

    def _settle_entries(self) -> None:
        for instalments, text in self._instalments:
            self._settle_instalments(instalments, text)
        super()._settle_entries()
        for compare in self.once_taxed:
            compare()

    def claims(self, text: str, line: Line | None = None, *, is_a_note: bool = False) -> tuple[Claim, ...]:
        """What the text says of the order, or of this line. Only a line's version counts: a form has its own."""
        for claim in (claims := claims_in(text)):
            if claim.topic is Topic.VERSION:
                if line:
                    self.version(claim.name, text, [line])
            elif claim is not A_START and (is_a_note or not claim.may_be_a_name):
                self._claims.setdefault((claim, line), text)
        return claims

    def misplaced(self, text: str, line: Line | None, *, may_discount: bool = False) -> None:
        """Words in a column whose figures are harmless. They count only if they plainly change the order."""
        for claim in self.claims(text, line):
            if may_discount and claim.topic is Topic.DISCOUNT:
                self._claims.setdefault((claim, line), text)
        self._fees += ((fee, text) for fee in fees_in(text))

    def on_an_unchanged_line(self, text: str) -> None:
        """Its description may give its own price, so only a currency or a fee that is added counts."""
        self.stated_currency(text, is_heading=False)
        if (fees := fees_in(text)) and adds(text):
            self._fees += ((fee, text) for fee in fees)

    def version(self, mark: str, text: str, lines: Iterable[Line], advice: str = "") -> None:
        """These lines are marked as this version of the order."""
        self._marked.update(line.number for line in lines)
        if not (self._mark or may_be_a_products_version(text)):
            self._mark, self._mark_advice = text, advice
        self._version = self._version or mark
        if mark != self._version:
            self.hold(text, Topic.VERSION.value + advice)

    def ends(self) -> set[date]:
        """Each line's last day, and the day after, which some sources give as its end."""
        return {line.coterm_end + timedelta(late) for line in self.order.lines if line.coterm_end for late in (0, 1)}

    def outlasts_the_lines(self, expiry: Iterable[date]) -> bool:
        """Whether an expiry is too late to be the offer's, and is after the lines' end."""
        day = min(expiry, default=None)
        if not day or day - self.order.order_date <= _LONGEST_OFFER:
            return False
        return day > max(self.ends(), default=day)

    def starts_mid_term(self, days: Collection[date]) -> bool:
        """Whether a start is no line's own, and is too near the lines' end to be the agreement's."""
        return {line.service_start for line in self.order.lines}.isdisjoint(days) and self._is_in_the_term(days)

    def _is_in_the_term(self, days: Collection[date]) -> bool:
        ends, term = self.ends(), self.order.printed.term
        return bool(ends) and not (term and term.start in days) and add_months(max(ends), -12) < min(days) < max(ends)

    def lacks_the_fee(self, title: str, cell: str) -> bool:
        """Whether the cell asks for the fee that heads its column, and no line charges it."""
        return (fee := fee_ticked(title, cell)) is not None and not self._has_a_line(fee)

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
        if prose.minimum and prose.minimum > self.total:
            self.hold(text, "sets a minimum that the lines do not reach")
        if prose.step:
            self._plain_starts[text] = prose.step.days
            if prose.step.is_later(self.order.lines) and not may_be_in_force(prose.step.units, self._counts_in_force):
                self.hold(text, ANOTHER_QUANTITY)
        if prose.total_in_words:
            self._spelled[text] = prose.total_in_words
        self._fees += ((fee, text) for fee in prose.fees)
        self._ends += ((days, text) for days in prose.ends)
        self._instalments += ((each, text) for each in prose.instalments)

    def _mentioned(self, text: str, entered: Iterable[Entry], paragraph: str = "", *, is_a_note: bool = False) -> None:
        if amounts := list(amounts_in(text)):
            known = {abs(entry.value) for entry in entered}
            noted = set(unexplained_amounts(text)) if is_a_note else set()
            noted |= {each for each in amounts if any(each.value == due.value for due in sums_demanded(each.sentence))}
            noted |= set(amounts) if takes_up_an_offer(text) else set()
            others = (each for each in amounts if abs(each.value) not in known)
            self._amounts += ((each, text) for each in others if each in noted or may_charge(each.sentence, paragraph))

    def _numbers(self, text: str, *, is_a_note: bool, entered: Iterable[Entry] = ()) -> None:
        if len(self.order.lines) != 1 and _DIGIT.search(text):  # a whole file's ledger has no lines
            self._given |= {each: text for each in sentences_in(text) if _figures_given(each)}
        for price in unexplained_prices(text) if is_a_note and _DIGIT.search(text) else ():
            self._strays.append((Stray(price.value, price.sentence, is_money=True), text))
        if text and (strays := strays_in(text)):
            known = {abs(entry.value) for entry in entered}
            if len(cells := cells_in(text)) > 1:  # a figure in a cell of its own is an entry
                known |= {abs(entry.value) for cell in cells if (entry := lone_figure("", cell))}
            for stray in strays:
                if stray.is_quantity or ((is_a_note or stray.is_money) and stray.value not in known):
                    self._strays.append((stray, text))

    def _own_figures_only(self, line: Line, text: str) -> None:
        """A price or a quantity that is given on a line is that line's, unless the words are another's too."""
        if _figures_given(text):
            others = (each for each in self.order.lines if each is not line)
            meant = (each for each in others if text in each.narrative or each.sku.casefold() in text.casefold())
            self._compare_figures(text, [line, *meant], text)

    def _compare_figures(self, words: str, meant: Sequence[Line], text: str) -> None:
        for value, is_quantity in _figures_given(words):
            if is_quantity:
                is_of_all = value == self._units and (len(meant) == len(self.order.lines) or "total" in words.lower())
                is_their_sum = value == sum(each.quantity for each in meant)
                if not (is_of_all or is_their_sum or any(map(Stray(value, words, True).is_count_of, meant))):
                    self.hold(text, ANOTHER_QUANTITY)
            elif value not in {self.total, sum(each.extended for each in meant)}.union(*map(_figures_of, meant)):
                self.hold(text, ANOTHER_PRICE)

    def _lines_named(self, sentence: str) -> list[Line]:
        """By a SKU, or by a word of an item's name that is not just a unit."""
        said = set(words_of(sentence)) - UNITS - _OF_ANY_ITEM
        spaced = f" {' '.join(words_of(sentence))} "
        return [
            line
            for line in self.order.lines
            if f" {' '.join(words_of(line.sku))} " in spaced
            or any(len(word) > 3 for word in said & {*words_of(line.item)})
        ]

    @cached_property
    def _counts_in_force(self) -> set[Decimal]:
        return counts_in_force(self.order.lines)

    @property
    def _units(self) -> Decimal:
        return sum((line.quantity for line in self.order.lines), Decimal(0))

    def _settle_prose(self) -> None:
        """A file's prose waits until here, to be compared with each order's own lines."""
        lines, ends = self.order.lines, self.ends()
        if self._mark and any(line.number not in self._marked for line in lines):
            self.hold(self._mark, SOME_LINES_ONLY + self._mark_advice)
        for days, text in self._ends:
            if ends and days.isdisjoint(ends) and max(days) > min(line.service_start or date.max for line in lines):
                self.hold(text, ANOTHER_END)
        for text, starts in self._plain_starts.items():
            if self.starts_mid_term(starts):
                self.hold(text, ANOTHER_START)
        for text, cell in self._announced.items():
            own = {line.service_start for line in self._lines_named(text) or lines if line.service_start}
            if own and (given := days_among(cell, max(own))) and given.isdisjoint(own) and self._is_in_the_term(given):
                self.hold(text, ANOTHER_START)
        for entry, text in self._amounts:
            self._settle_amount(entry, text)
        for sentence, text in self._given.items() if len(lines) > 1 else ():
            if self._aside.get(shown(text)) != "" and (named := self._lines_named(sentence)):
                self._compare_figures(sentence, named, text)
        for fee, text in dict.fromkeys(self._fees):
            if self._aside.get(shown(text), NO_CHARGE) not in ("", ADDS_UP) and not self._has_a_line(fee):
                self.hold(text, NOT_A_LINE)
        for (claim, line), text in self._claims.items():
            is_open = self._aside.get(shown(text), NO_CHARGE) not in ("", IN_THE_PRICES)
            if is_open and not claim.fits(self.order, [line] if line else lines):
                self.hold(text, claim.topic.value)
        for stray, text in dict.fromkeys(self._strays):
            self._settle_stray(stray, text)

    def _settle_instalments(self, instalments: Instalments, text: str) -> None:
        amounts = [part.value for part in instalments.parts]
        if instalments.is_monthly:
            if amounts == [self.total] and self._recurs(text):
                self.hold(text, EVERY_MONTH)
        elif self.is_paid_by(amounts):
            for part in instalments.parts:
                self.currency(part.figure.currency, text)
            said = {(part.value, part.sentence) for part in instalments.parts}
            for found in (self._entries, self._amounts):
                found[:] = [(each, at) for each, at in found if (each.value, each.sentence) not in said]
        elif not instalments.may_be_a_line:
            self.hold(text, OTHER_INSTALMENTS)

    def _settle_stray(self, stray: Stray, text: str) -> None:
        lines = self.order.lines
        if stray.may_count and any(map(stray.is_count_of, lines)):
            return
        if stray.is_quantity:
            if stray.value != self._units:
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
        elif self._adds(entry.sentence):
            lines = (line for line in lines if not line.service_start or adds(f"{line.sku} {line.item}"))
        figures = (each for line in lines for each in (line.unit_price, line.prorated_unit_price, line.extended))
        return {signed for each in figures if each is not None for signed in (each, -each)}

    def _adds(self, sentence: str) -> bool:
        """A label that is neither a line's nor a price's, as in "Expedite: $200", names something more."""
        if adds(sentence):
            return True
        label = found[1] if (found := _LABELLED.fullmatch(sentence)) else ""
        is_another_thing = label and meaning_of(label) in (Meaning.UNKNOWN, Meaning.CHARGE)
        return bool(is_another_thing and _OF_A_PRICE.isdisjoint(words_of(label)) and not self._lines_named(label))

    def _has_a_line(self, fee: Fee) -> bool:
        return any(map(fee.is_charged_by, self.order.lines))

    def _settle_amount(self, entry: Entry, text: str) -> None:
        lines, known = self.order.lines, self._restatable(entry)
        if not (takes_off(entry.sentence) or self._adds(entry.sentence)):
            known |= {self.total, *self.totals_with_tax, *self._taxes, *self._gross_figures}
            if not _ASKS_FOR_IT.search(entry.sentence):  # to ask for the whole price is to forget to prorate
                known |= {line.quantity * line.unit_price for line in lines if line.unit_price}
            known |= {round(line.extended / line.quantity, 2) for line in lines if line.quantity >= 1}
            known |= set(filter(self.is_subtotal, entry.values))
        elif self.total < 0:
            known.add(-self.total)
        if entry.values.isdisjoint(known):
            self.hold(text, NOT_A_LINE)
        else:
            self.currency(entry.figure.currency, text)


@lru_cache(maxsize=4096)
def _figures_given(text: str) -> tuple[tuple[Decimal, bool], ...]:
    """Each with whether it is a quantity, and not a price."""
    counts = ((each.value, True) for each in strays_in(text) if each.is_quantity)
    amounts = () if is_mere_prose(text) else tuple(amounts_in(text))
    return (*counts, *((each.value, False) for each in amounts if len(amounts) == 1 and gives_the_price(each.sentence)))


def _figures_of(line: Line) -> set[Decimal | None]:
    each = round(line.extended / line.quantity, 2) if line.quantity else None
    unprorated = line.unit_price and abs(line.quantity) * line.unit_price
    return {line.unit_price, line.prorated_unit_price, abs(line.extended), each, unprorated}
