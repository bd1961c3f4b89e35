"""The columns of a table that are not ours: each cell is harmless, agrees with its line, or holds the order."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import date
from decimal import Decimal
from enum import Enum, auto
from typing import NamedTuple

from orders.intake.accounting.agreements import heads_agreements
from orders.intake.accounting.contradictions import Topic, heads_a_length, heads_versions, version_in
from orders.intake.accounting.fees import fee_ticked, heads_a_fee
from orders.intake.accounting.labels import (
    SERVICE,
    Meaning,
    buyer_rank,
    dates_a_cancellation,
    may_name_a_start,
    may_name_an_end,
    may_name_the_customer,
    meaning_of,
    names_a_dropped_quantity,
    names_a_revised_quantity,
    names_a_start,
    names_an_end,
    names_an_expiry,
    names_something_free,
    words_of,
)
from orders.intake.accounting.ledger import Ledger
from orders.intake.accounting.loose_days import days_meant
from orders.intake.accounting.mentions import Entry, currencies_in, currency_named, is_amount_as_a_date, lone_figure
from orders.intake.accounting.reasons import (
    ANOTHER_END,
    ANOTHER_QUANTITY,
    ANOTHER_START,
    DOES_NOT_ADD_UP,
    NO_RESULT,
    NOT_A_LINE,
    NOT_IN_THE_PRICES,
    STILL_CHARGED,
)
from orders.intake.accounting.stated_days import speaks_of_a_start, tells_of_a_start
from orders.intake.accounting.statuses import OFF, STATUS, against_the_status
from orders.intake.accounting.terms import SOMETHING_FREE
from orders.intake.errors import quoted
from orders.intake.values.dates import parse_date
from orders.intake.values.figures import parse_currency
from orders.intake.values.text import UNCALCULATED, is_blank, squash, tidy
from rulebook.engine.facts import Line

LineCells = tuple[Line | None, Sequence[str]]  # a row's cells, and its line unless the row is skipped

_NOTES = re.compile(r"\b(?:notes?|comments?|remarks?|memo|description|narrative|details|instructions|bemerkung\w*)$")
_TYPED_NOTES = re.compile(r"(?!subscription ).* (?:notes?|comments?|remarks?)")
_ONE_TIME = re.compile(rf"\b(?:{SERVICE}|one (?:time|off)|non recurring|services|ps)\b.* (?:revenue|bookings)$")
_CURRENCY = re.compile(r"\b(?:currency|ccy|curr?|währung|devise)(?: iso)?(?: code| name| symbol)?$")
_ANOTHER_OBJECT = re.compile(r"(?:account|opportunity|owner|user|contact|product|price ?book|pricebook entry)\b")
_OF_THE_DEAL = re.compile(r"(?:quote )?(?:opportunity )+(?:stage(?: name)?|status|currency(?: iso code)?)")
_OF_THE_SUBSCRIPTION = re.compile(r"\b(?:mrr|tcv|elp)\b|^rate plan charge$")  # Zuora's other measures
_PRICE_BASIS = re.compile(
    r"(?:price|pricing|rate) (?:basis|per|unit|interval|frequency)|"
    r"(?:priced )?per|uom|(?:billing )?unit(?: of measure)?"
)
_PROGRESS = re.compile(r"\b(?:status|stage|reason|terms)$")
_CALLED_OFF = re.compile(OFF, re.IGNORECASE)
_SIGN = re.compile(
    r"credit (?:or )?debit|debit (?:or )?credit|dr cr|cr dr|sign|add (?:or )?(?:remove|drop|delete)|"
    r"(?:transaction|document|entry|line|amendment|request|mod) type|type of change|"
    r"(?:(?:line|order|amendment) )?(?:action|change|operation|movement|direction)(?: type)?"
)
_CREDIT = re.compile(
    r"(?i)cr|credit(?: note| memo)?|refund|minus|negative|[-−–]1?|"
    r"(?:remov|cancel|reduc|decreas|delet|downs|terminat|drop|contraction|churn)\w*(?: \w+)?"
)
_PLACE = re.compile(r"(?i)region|territory|market|geo|country|zone|name|book")  # where EUR is Europe
_PATH = re.compile(r":|(?<=\w)\.(?=[A-Za-z]{2})")
# The steps from a list price down to a net one, as CPQ names them.
_WATERFALL = {
    "customer", "partner", "distributor", "special", "prorated", "package", "component", "markup", "uplift", "block",
    "previous", "target", "quantity",
}  # fmt: skip
_AMOUNT = re.compile(r"[$€£]|\d[.,]\d\d(?![\d./-])")
# Columns whose amounts are part of a name, as in "Acme $5,000 upsell".
_NAME = re.compile(r"(?i)name|product|opp|deal|campaign|tier|band|segment|size|version|date|time")
_NAMES_A_THING = re.compile(r"\b(?:name|product|date|time)\b|^(?:opportunity|opp|deal|campaign)$")
_WORDS = re.compile(r"[A-Za-z]{3}\S* |% [A-Za-z]")
_OF_DISCOUNTS = re.compile(r"disc|rebate|promo|tier|band|level|partner")
_NO = re.compile(r"(?i)false|no|[n0]")
_TICK = re.compile(r"(?i)(?:checked|ok|okay|done|reviewed|approved|yes|no|x|tbc|tbd)\W*")
_YES = re.compile(r"(?i)true|yes|[xy1]")
_SHARE = re.compile(r"(?i)%\W*$|percent|\bpct\b")
_IDENTIFIER = re.compile(r"0\d+|\d{7,}|\d")
_CENT = Decimal("0.01")


class _Role(Enum):
    NAMED = auto()  # as harmless, by the desk
    NOTE = auto()
    CURRENCY = auto()
    START = auto()
    END = auto()
    EXPIRY = auto()  # of the offer, or of the line
    QUANTITY = auto()  # a later word on the line's
    DROPPED = auto()  # a count of units that are called off
    FREE = auto()  # a count of months or units
    CALLED_OFF = auto()  # a box such as Deleted
    WANTED = auto()  # a box such as Billable
    BUYER = auto()  # the company that is sold to
    PARTY = auto()  # a company that may be
    VERSION = auto()  # of the order, which all its lines must share
    AGREEMENT = auto()  # a second word on the order's
    LENGTH = auto()  # of the line's term
    PERIOD = auto()  # what the price is for
    PROGRESS = auto()  # a status, a reason or terms, whose words may add a charge or say that an add-on is live


_WORDED = (_Role.NOTE, _Role.START, _Role.PROGRESS, Meaning.UNKNOWN)
_NO_MONEY = (Meaning.REFERENCE, _Role.PROGRESS, _Role.PERIOD, _Role.VERSION, _Role.LENGTH, _Role.AGREEMENT)
_OF_THE_LINE = (
    _Role.END,
    _Role.EXPIRY,
    _Role.QUANTITY,
    _Role.DROPPED,
    _Role.FREE,
    _Role.CALLED_OFF,
    _Role.WANTED,
    _Role.BUYER,
    _Role.PARTY,
)


class _Column(NamedTuple):
    place: int
    title: str
    role: Meaning | _Role
    currency: str  # the one that its header names
    has_remarks: bool  # its figures are harmless, but someone may have typed a note in it
    may_object: bool  # a word in it may call a line off, or ask for a fee
    may_discount: bool  # a bare "15% discount" in it is not what the column is for, nor inside a net price
    is_of_signs: bool


class OtherColumns:
    """Made once for a table, from the headers of the columns that it does not read, by their places in a row."""

    def __init__(
        self,
        titles: Mapping[int, str],
        harmless: Collection[str] = (),
        *,
        prices_are_net: bool,
        has_tier_prices: bool = False,
    ) -> None:
        named = set(map(squash, harmless))
        self._columns = [_column(place, tidy(title), named, prices_are_net) for place, title in titles.items()]
        self._is_discounted = prices_are_net and not has_tier_prices  # Zuora's come before any discount
        self._roles = {each.place: each.role for each in self._columns}
        self._watched = [each for each in self._columns if _is_watched(each)]
        self._remarked = [each for each in self._columns if each.has_remarks]
        self._worded = [each for each in self._columns if each.role in _WORDED]
        self._referring = [each for each in self._columns if _is_a_reference(each)]
        self._taxes = [each for each in self._columns if each.role is Meaning.TAX]
        self._of_the_deal = [each for each in self._columns if _is_of_the_deal(each)]
        self._deal_notes = [each for each in self._columns if _is_a_note_on_the_deal(each)]
        self._listings = _listings(self._columns)

    def notes(self, cells: Sequence[str]) -> list[str]:
        """The row's remarks, which belong with its narrative."""
        notes = [
            text
            for column in self._worded
            if (text := _cell(cells, column)) and not lone_figure("", text) and not currency_named(text)
            if (column.role is _Role.NOTE and not _TICK.fullmatch(text)) or speaks_of_a_start(text)
        ]
        for column in self._referring:
            if column.place < len(cells) and " " in (cell := cells[column.place]) and tells_of_a_start(cell):
                notes.append(tidy(cell))
        return notes

    def could_charge(self, place: int) -> bool:
        """Whether a figure in this column may be money that is asked for."""
        return self._roles.get(place) not in (_Role.NAMED, Meaning.INFORMATION, Meaning.TAX, *_NO_MONEY, *_OF_THE_LINE)

    def is_charge(self, place: int) -> bool:
        return self._roles.get(place) is Meaning.CHARGE

    def takes_words(self, place: int) -> bool:
        """Whether it is a column of notes, or has no header."""
        return self._roles.get(place) is _Role.NOTE

    def account(self, ledger: Ledger, rows: Sequence[LineCells]) -> None:
        """Enters the cells of one order's rows."""
        for column in self._taxes:
            taxes = [entry.value for _, cells in rows if (entry := _amount(cells, column))]
            for tax in {sum(taxes, Decimal(0)), *taxes[: len(set(taxes)) == 1]}:  # a line's, or the order's on each
                ledger.tax(tax)
        held = set()
        for column in self._of_the_deal if rows else ():  # each row repeats it
            text = _cell(rows[0][1], column)
            if not STATUS.search(" ".join(words_of(column.title))):
                ledger.currency(currency_named(text), f"{column.title}: {text}")
            elif why := against_the_status(column.title, text):
                ledger.hold(f"{column.title}: {text}", why + _advice(column))
                held.add(column)
        for column in self._deal_notes if rows else ():
            ledger.stated_currency(_cell(rows[0][1], column), is_heading=False)
        for line, cells in rows:
            for column in self._remarked if line else ():
                if column.place < len(cells) and " " in (cell := cells[column.place]) and _WORDS.search(cell):
                    ledger.misplaced(_cell(cells, column), line, may_discount=column.may_discount)
            for column in self._watched:
                if not (text := _cell(cells, column)):
                    continue
                why = _against_the_word(ledger, column.title, text, line) if line and column.may_object else ""
                if not why and column.role is not Meaning.INFORMATION:
                    why = self._objection(ledger, column, text, line, cells)
                if why:
                    ledger.hold(f"{column.title or f'Column {column.place + 1}'}: {text}", why + _advice(column))
                    held.add(column)
        for listing in _listings([each for each in self._columns if each not in held]) if held else self._listings:
            ledger.set_aside(*listing)

    def _objection(self, ledger: Ledger, column: _Column, text: str, line: Line | None, cells: Sequence[str]) -> str:
        role = column.role
        if not line and role not in (Meaning.CHARGE, Meaning.TOTAL):
            return ""
        if role in _NO_MONEY:
            if role is _Role.PERIOD:
                ledger.period(f"Price: {text}", line)
            elif role is _Role.VERSION:
                ledger.version(version_in(text), f"{column.title}: {text}", [line] if line else (), _advice(column))
            elif role is _Role.LENGTH:
                ledger.claims(f"{column.title}: {text}", line)
            elif role is _Role.AGREEMENT:
                ledger.agreement(column.title, text, _advice(column))
            is_worded = " " in text and (
                role is _Role.PROGRESS or (_AMOUNT.search(text) and not _NAME.search(column.title))
            )
            if is_worded and not lone_figure("", text):
                ledger.remark(text, line=line)
            if len(text) <= 3 and (currency := currency_named(text)) and not _PLACE.search(column.title):
                ledger.currency(currency, f"{column.title}: {text}")
            if text[0].isalnum() and text[-1].isalnum() and " " not in text:
                return ""
            if text[-5:-4] == "(" and not _PLACE.search(column.title):  # as in "4500123 (EUR)"
                ledger.currency(currency_named(text[-4:-1]), f"{column.title}: {text}")
            entry = lone_figure("", text)
            return NOT_A_LINE if entry and entry.figure.currency and entry.value else ""
        if role is _Role.BUYER:
            ledger.buyer(f"{column.title}: {text}")
            return ""
        if role is _Role.PARTY:
            ledger.party(f"{column.title}: {text}")
            return NOT_A_LINE if text[0] in "$€£" else ""
        if role is _Role.EXPIRY:
            day = parse_date(text)
            return ANOTHER_END if day and ledger.outlasts_the_lines(day.days.values()) else ""
        if line and role in _OF_THE_LINE:
            return _against_the_line(role, text, line)
        if role is _Role.START and line and (days := _days(text, line.service_start)):
            return "" if line.service_start in days else ANOTHER_START
        if role is _Role.CURRENCY:
            currency = parse_currency(text) or currency_named(text)
            ledger.currency(currency, f"{column.title}: {text}")
            return "" if currency or not text.isalpha() else "is not a currency that is known"
        if text == UNCALCULATED:
            return NO_RESULT
        if not (entry := lone_figure(column.title, text)):
            ledger.currency("" if _PLACE.search(column.title) else currency_named(text), f"{column.title}: {text}")
            if line and role is _Role.NOTE:
                ledger.remark_on(line, text)
                return ""
            if role in (_Role.START, Meaning.UNKNOWN, Meaning.TAX):
                ledger.remark(text, is_a_note=role is Meaning.UNKNOWN, line=line)
                ledger.period(text, line)
                return ""
            is_a_date = parse_date(text) and not is_amount_as_a_date(text)
            return NOT_A_LINE if re.search(r"[1-9]", text) and not is_a_date and self._counts(role) else ""
        if not entry.value or role is Meaning.TAX or not self._counts(role):
            return ""
        if role is Meaning.DISCOUNT:
            return "" if line and self._is_inside_price(entry, line, cells) else NOT_IN_THE_PRICES
        if role is Meaning.CHARGE:
            return "" if text == "1" else NOT_A_LINE  # a ticked box
        if entry.is_percent or (_SHARE.search(column.title) and not entry.figure.currency and entry.value <= 100):
            return ""
        if self._agrees(ledger, entry, role, line, cells):
            ledger.currency(entry.figure.currency or column.currency, f"{column.title}: {text}")
            return ""
        if role in (Meaning.TOTAL, Meaning.SUBTOTAL):
            return DOES_NOT_ADD_UP
        return "" if _IDENTIFIER.fullmatch(text.removesuffix(".0")) else NOT_A_LINE

    def _counts(self, role: Meaning | _Role) -> bool:
        return role is not Meaning.BEFORE_DISCOUNT and not (role is Meaning.DISCOUNT and self._is_discounted)

    def _agrees(
        self, ledger: Ledger, entry: Entry, role: Meaning | _Role, line: Line | None, cells: Sequence[str]
    ) -> bool:
        """Whether the figure only repeats one of the line's, or a sum of the lines, with or without tax."""
        known: set[Decimal | None] = {ledger.total}
        if line:
            known.add(line.extended)
            if role not in (Meaning.TOTAL, Meaning.SUBTOTAL):
                known |= {line.unit_price, line.prorated_unit_price, line.quantity, line.prior_quantity, line.factor}
        if entry.values & known:
            return True
        if role is Meaning.SUBTOTAL and any(map(ledger.is_subtotal, entry.values)):
            return True
        if self._taxes and entry.values & ledger.totals_with_tax:
            return True
        if not line:
            return False
        taxes = [tax for column in self._taxes if (tax := lone_figure("", _cell(cells, column)))]
        if line.extended + sum(tax.value for tax in taxes) in entry.values:
            return True
        rates = (rate for tax in taxes for rate in (tax.value / 100, tax.value) if 0 < rate < 1)
        taxed = [line.extended + tax.value for tax in taxes if not tax.is_percent]
        by_rate = (abs(base * (1 + rate) - entry.value) for rate in rates for base in (line.extended, ledger.total))
        return entry.value in taxed or any(slip <= _CENT for slip in by_rate)

    def _is_inside_price(self, discount: Entry, line: Line, cells: Sequence[str]) -> bool:
        """Whether it leads from another figure of the row down to the line's price or amount."""
        higher = {each.value for cell in cells if (each := lone_figure("", tidy(cell))) and not each.is_percent}
        size = abs(discount.value)
        steps: list[Callable[[Decimal], Decimal]] = [lambda gross: gross * (1 - size / 100)]
        if not discount.is_percent:
            steps += [lambda gross: gross - size, lambda gross: gross * (1 - size)]
        nets = [net for net in (line.unit_price, line.prorated_unit_price, line.extended) if net]
        return any(abs(step(gross) - net) <= _CENT for net in nets for gross in higher if gross > net for step in steps)


def _against_the_word(ledger: Ledger, title: str, cell: str, line: Line) -> str:
    if why := against_the_status(title, cell, is_a_reduction=line.quantity < 0):
        return why
    if _credits_a_charge(title, cell, line):
        return Topic.CREDIT.value
    return NOT_A_LINE if ledger.lacks_the_fee(title, cell) else ""


def _credits_a_charge(title: str, cell: str, line: Line) -> bool:
    is_a_credit = _CREDIT.fullmatch(cell) or (cell in ("C", "c") and not re.search(r"(?i)action|change|oper", title))
    return bool(
        is_a_credit and line.extended > 0 and (_SIGN.fullmatch(" ".join(words_of(title))) or _is_of_signs(title))
    )


def _is_of_signs(title: str) -> bool:
    """Only here is a dash a minus, and not a blank."""
    return title.lower() in ("sign", "+/-", "+ / -", "±")


def _is_of_the_deal(column: _Column) -> bool:
    """An opportunity's amount is not the order's, but its stage and currency are."""
    return column.role is Meaning.INFORMATION and bool(_OF_THE_DEAL.fullmatch(" ".join(words_of(column.title))))


def _is_a_reference(column: _Column) -> bool:
    """Such as Project or PO number. Another object's description may tell of an earlier sale."""
    said = " ".join(words_of(column.title))
    is_a_name = column.role is Meaning.REFERENCE or said == "opportunity opportunity name"
    is_anothers_note = column.role in (Meaning.REFERENCE, Meaning.INFORMATION) and _TYPED_NOTES.fullmatch(said)
    return bool(is_a_name and not _NOTES.search(said) or is_anothers_note) or _is_a_note_on_the_deal(column)


def _is_a_note_on_the_deal(column: _Column) -> bool:
    said = " ".join(words_of(column.title))
    return column.role is not _Role.NAMED and said.startswith("opportunity ") and bool(_NOTES.search(said))


def _is_watched(column: _Column) -> bool:
    if column.role is Meaning.INFORMATION:
        return fee_ticked(column.title, "No") is not None  # as under "Setup fee waived"
    return column.role is not _Role.NAMED


def _days(text: str, own: date | None) -> set[date | None]:
    """The days that a cell may mean. One with no year, such as 1-Aug, takes that of the line's own day."""
    if not own:
        return {None} if parse_date(text) else set()  # any day agrees with a line that has none
    spellings = (text, *(f"{text}{gap}{own.year}" for gap in " -/"))
    written = next(filter(None, map(parse_date, spellings)), None)
    return set(written.days.values() if written else days_meant(text))


def _against_the_line(role: Meaning | _Role, text: str, line: Line) -> str:
    if role is _Role.END:
        days = _days(text, line.coterm_end)
        return ANOTHER_END if days and line.coterm_end not in days else ""
    if role is _Role.WANTED and _NO.fullmatch(text):
        return STILL_CHARGED if line.extended > 0 else ""
    if role is _Role.WANTED:
        amount = None if _YES.fullmatch(text) else lone_figure("", text)
        return NOT_A_LINE if amount and line.extended not in amount.values else ""
    if role is _Role.CALLED_OFF:
        if _YES.fullmatch(text):
            return STILL_CHARGED if line.quantity > 0 else ""
        amount = lone_figure("", text)
        return NOT_A_LINE if amount and amount.value else ""
    if not (count := lone_figure("", text)):
        return ""
    if role is _Role.QUANTITY:
        return "" if line.quantity in count.values else ANOTHER_QUANTITY
    if role is _Role.DROPPED:
        return STILL_CHARGED if count.value and line.quantity > 0 else ""
    return SOMETHING_FREE if count.value else ""


def _column(place: int, title: str, named: set[str], prices_are_net: bool) -> _Column:
    currencies = currencies_in(title, is_heading=True)
    role = _Role.NAMED if title and squash(title) in named else _role(title, prices_are_net)
    said = " ".join(words_of(title))
    has_remarks = role in (_Role.NAMED, Meaning.REFERENCE, Meaning.INFORMATION, _Role.PROGRESS, _Role.AGREEMENT)
    has_remarks = has_remarks and not _NAMES_A_THING.search(said)
    may_object = bool(STATUS.search(said) or _SIGN.fullmatch(said)) or heads_a_fee(title) or dates_a_cancellation(title)
    may_object = may_object or _is_of_signs(title)
    may_discount = not (prices_are_net or _OF_DISCOUNTS.search(said))
    currency = currencies[0] if currencies else ""
    return _Column(place, title, role, currency, has_remarks, may_object, may_discount, _is_of_signs(title))


def _role(title: str, prices_are_net: bool) -> Meaning | _Role:
    *objects, field = _PATH.split(title.rstrip(":"))
    words, owner = words_of(field), " ".join(words_of(objects[-1])) if objects else ""
    said, meaning = " ".join(words), meaning_of(field)
    if may_name_the_customer(title) and not prices_are_net or may_name_the_customer(field) and not owner:
        return _Role.PARTY
    if _PRICE_BASIS.fullmatch(said) and not owner:
        return _Role.PERIOD
    if heads_versions(field) and owner in ("", "quote", "order"):
        return _Role.VERSION
    if heads_agreements(field) and owner in ("", "quote", "order", "contract", "master contract"):
        return _Role.AGREEMENT
    if heads_a_length(field) and not owner and not prices_are_net:  # a billing system's is the subscription's
        return _Role.LENGTH
    if owner == "rate plan charge" and meaning is Meaning.DISCOUNT:
        return meaning
    if _ANOTHER_OBJECT.fullmatch(owner.removesuffix(" rate plan charge")) or _OF_THE_SUBSCRIPTION.search(owner):
        return Meaning.INFORMATION
    if meaning is Meaning.INFORMATION and (words[-1] in ("fee", "fees", "charge", "charges") or _ONE_TIME.search(said)):
        return Meaning.CHARGE
    if meaning is Meaning.INFORMATION or {"corporate", "reporting", "home", "functional"} & set(words):
        return Meaning.INFORMATION
    if not title or _NOTES.search(said):
        return Meaning.REFERENCE if _ANOTHER_OBJECT.match(said) or owner == "subscription" else _Role.NOTE
    if _CURRENCY.search(said):
        return Meaning.INFORMATION if _ANOTHER_OBJECT.match(said) else _Role.CURRENCY
    if said in ("invoice in", "invoiced in", "bill in", "billed in"):  # euros, or advance
        return Meaning.UNKNOWN
    if names_a_start(field) and (meaning is not Meaning.CHARGE or said in ("activation", "start of service")):
        return Meaning.REFERENCE if owner == "subscription" else _Role.START  # a subscription's is the first sale's
    if names_an_end(field) and owner != "subscription":
        return _Role.END
    is_a_start = may_name_a_start(field) or said in ("effective", "effective date", "effective on", "date effective")
    if not owner and not prices_are_net and is_a_start and meaning is not Meaning.CHARGE:
        return _Role.START  # a billing system's dates are the quote's
    if not owner and may_name_an_end(field) and (not prices_are_net or words[0] == "contract"):
        return _Role.END
    if not owner and not prices_are_net and names_an_expiry(field):
        return _Role.EXPIRY
    if not owner and buyer_rank(field) > prices_are_net:  # and its Sold To is a contact
        return _Role.BUYER
    if _CALLED_OFF.fullmatch(said.removeprefix("is").strip()) and said != "removed":  # which counts units
        return _Role.CALLED_OFF
    if said.removeprefix("is ") in ("billable", "chargeable", "include", "active"):
        return _Role.WANTED
    if names_a_dropped_quantity(field):
        return _Role.DROPPED
    if names_a_revised_quantity(field):
        return _Role.QUANTITY
    if names_something_free(field):
        return _Role.FREE
    if prices_are_net and meaning is not Meaning.REFERENCE and _WATERFALL & set(words) and "fee" not in words:
        return Meaning.INFORMATION
    if meaning in (Meaning.TOTAL, Meaning.UNKNOWN) and (said == "cost" and prices_are_net or words[:1] == ("account",)):
        return Meaning.INFORMATION
    if meaning is Meaning.REFERENCE and _PROGRESS.search(said):
        return _Role.PROGRESS
    if meaning is Meaning.TOTAL and owner.endswith("group"):
        return Meaning.SUBTOTAL
    if meaning is Meaning.SUBTOTAL and not re.search(r"sub|group|segment|section|running", said):
        return Meaning.CHARGE if meaning_of(said.replace("total", "")) is Meaning.CHARGE else Meaning.TOTAL
    return meaning


def _cell(cells: Sequence[str], column: _Column) -> str:
    text = cells[column.place] if column.place < len(cells) else ""
    return "" if not text or text == "#N/A" or (is_blank(text := tidy(text)) and not column.is_of_signs) else text


def _amount(cells: Sequence[str], column: _Column) -> Entry | None:
    entry = lone_figure("", _cell(cells, column))
    return None if not entry or entry.is_percent or {"rate", "%"} & set(words_of(column.title)) else entry


def _advice(column: _Column) -> str:
    if not column.title:
        return ""
    return (
        f" (if the column is harmless, add harmless = [{quoted(column.title, 200)}] to the mapping, "
        "or its header to COTERM_HARMLESS_COLUMNS, and import the file again)"
    )


def _listings(columns: list[_Column]) -> list[tuple[str, str]]:
    reasons: dict[Meaning | _Role, str] = {
        _Role.NAMED: "the desk named it as harmless",
        _Role.NOTE: "it is read with the narrative",
        Meaning.INFORMATION: "it is not charged by this order",
        Meaning.BEFORE_DISCOUNT: "it is not charged by this order",
        **dict.fromkeys(_NO_MONEY, "it is no amount of money"),
        Meaning.TAX: "it is tax",
        Meaning.DISCOUNT: "the discount is already in the prices",
    }
    titles: dict[str, list[str]] = {}
    for column in columns:
        if column.title:
            titles.setdefault(reasons.get(column.role, "each cell was compared with the lines"), []).append(
                column.title
            )
    return [(f"Column{'s' * (len(names) > 1)} {', '.join(names)}", why) for why, names in titles.items()]
