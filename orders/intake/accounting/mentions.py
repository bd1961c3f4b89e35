"""The figures that a piece of text mentions, and whether each stands as an entry or in a sentence."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from orders.intake.accounting.currency_names import CURRENCY_UNIT, currency_named, names_a_currency
from orders.intake.accounting.labels import (
    CHARGES,
    SERVICE,
    Meaning,
    meaning_of,
    prices_work,
    words_of,
)
from orders.intake.accounting.outright import CONDITION, claim_of, share_applied
from orders.intake.accounting.pieces import LEADS_ON, VERB, cells_in, sentences_in
from orders.intake.values.dates import DATE, parse_date
from orders.intake.values.figures import Figure, common_currency, parse_figure

_NUMBER = r"\d{1,3}(?: \d{3})+[.,]\d\d|\d(?:[\d.,'’]{0,30}\d)?"
FIGURE = re.compile(
    rf"(?P<minus>(?<![\w)])[-−–(])?(?:(?<!\w-)(?P<before>{CURRENCY_UNIT}) ?(?P<inner>[-−–(])?|(?<![\w#/.,])(?<!\w[-:]))"
    rf"(?P<digits>(?>{_NUMBER}))(?:(?P<percent> ?(?:%|(?i:pct|per ?cent)\b))|(?P<scale>[kKmM]\b)?"
    rf"(?:[.,]-)?(?: ?(?P<after>{CURRENCY_UNIT})(?! ?\d)|(?(before)|(?![\w/]|[-:]\w))))"
)
# Nine digits or more, grouped as no amount is: led by a zero or a country's code, or ending in a group of four.
TELEPHONE = re.compile(
    r"(?<![\w.,$€£])(?=(?:[ ()+-]{0,2}\d){9})(?:(?:\(?0\d{1,4}\)?|\+\d{1,3}(?= \S+ \d))(?: \(?\d{1,8}\)?){2,5}|"
    r"(?:1 )?\(?\d{3}\)? \d{3}[ -]\d{4})(?![.,]?\d)"
)
_NOT_A_FIGURE = re.compile(
    rf"(?<![\w.,$€£])(?:{DATE})(?![\w]|[.,]\d)|{TELEPHONE.pattern}|\S{{1,64}}@\S+|https?://\S+"
    r"|(?i:\b(?:clause|section|article|schedule|version|release|rev|page|v|cl)\.? ?|§ ?)\d+(?:\.\d+)*(?![\d,])"
    r"|(?i:\b(?:annex|appendix|exhibit) \d\d?|\bext\.? ?\d{2,5})(?![.,]?\d)"
)
_COMPARES = re.compile(
    r"\b(?:than|over|under|above|below|equals?|equal to|up to|from|at least|at most)\W*$", re.IGNORECASE
)
_FEE_OF = re.compile(r"\b(?:fee|charge) of $", re.IGNORECASE)
_CLAUSE_ENDS = r"(?=\s*(?:$|[.,;)](?!\d)|extra\b|on top\b))"  # so the number counts nothing
_THOUSANDS_FOR_WORK = re.compile(rf"(?i)k (?:for )?{SERVICE}(?: fee| charge| added|{_CLAUSE_ENDS})")
_ON_TOP = re.compile(r"(?i)(?:^\W*\+ ?|\b(?:plus|add|also) )[$€£]|\dk (?:\w+ ){0,3}(?:on top|fee|to be added)\b")
_DAY_AND_MONTH = re.compile(r"[0-3]?\d\.(?:0[1-9]|1[0-2])")
_MEASURE = re.compile(r" ?(?:hours?|hrs|days?|months?|years?|times|x|GB|TB|users?|seats?|units?|am|pm)\b")
_CLAUSE_NUMBER = re.compile(r"^\s*[12]?\d\.\d\d\.?(?=\s+[A-Z][a-z]\D*$|\s+[A-Z][a-z].*\.$)")
_LEADING_PLUS = re.compile(r"\s*(?:plus|add|\+)\s*$", re.IGNORECASE)
_MAY_CONCERN_MONEY = re.compile(r"\d[.,]\d\d|fee|charge|total|currency|discount|rebate")
_SOME_WORDS = re.compile(r"[a-z] [a-z]+ [a-z]+ [a-z]")
_CREDIT = re.compile(r"([^-−(]{0,30}\d[.,]\d\d) ?(?:CR|Cr)\.?")
_WAS_AND_NOW = re.compile(r"(?i)(?<=\bwas )\S+ now\b")
_DIGIT = re.compile(r"\d")
_CENTS = re.compile(r"\d[.,]\d\d")


class Entry(NamedTuple):
    """A figure that is given as an item of account, with the words that name it."""

    label: str
    figure: Figure
    is_percent: bool = False
    is_money: bool = True  # it has a currency, cents or grouped thousands
    stands_alone: bool = True  # in a cell of its own
    rate: Decimal | None = None  # a percentage within the label
    sentence: str = ""  # that it was found in

    @property
    def meaning(self) -> Meaning:
        return meaning_of(self.label)

    @property
    def values(self) -> set[Decimal]:
        """Under either decimal mark."""
        return {value for value in (self.figure.with_point, self.figure.with_comma) if value is not None}

    @property
    def value(self) -> Decimal:
        return max(self.values, key=abs)


@lru_cache(maxsize=4096)
def lone_figure(label: str, text: str) -> Entry | None:
    """The entry, if the text is one figure and nothing else."""
    if figure := parse_figure(text):
        return Entry(label, figure, is_money=bool(figure.currency or re.search(r"\d[.,' ]\d\d", text)))
    if (credit := _CREDIT.fullmatch(text)) and (figure := parse_figure(f"-{credit[1]}")):
        return Entry(label, figure)
    found = FIGURE.fullmatch(text.strip("*=: ").removesuffix(")"))
    if found and found["scale"] and _CENTS.search(text):  # as in 854.70k, which is not 854.70
        return _scaled(_entry(label, found, stands_alone=True), found["scale"])
    return _entry(label, found, stands_alone=True) if found else None


def _scaled(entry: Entry | None, scale: str) -> Entry | None:
    if not entry:
        return None
    point, comma = (each and each.scaleb(3 if scale in "kK" else 6) for each in entry.figure[:2])
    return entry._replace(figure=Figure(point, comma, entry.figure.currency))


@lru_cache(maxsize=4096)
def is_mere_prose(text: str) -> bool:
    """A quick test that spares most narratives a search: one cell of words, with no amount, fee or currency."""
    lower = text.lower()
    return bool(text.isascii() and text.isprintable() and _SOME_WORDS.search(lower)) and not (
        _MAY_CONCERN_MONEY.search(lower) or "  " in text or "|" in text or "..." in text or names_a_currency(text)
    )


@lru_cache(maxsize=1024)
def entries_in(text: str) -> tuple[Entry, ...]:
    """Figures in sentences are left out, unless the sentence plainly adds a charge or states the order's total."""
    if not _DIGIT.search(text):
        return ()
    entries: list[Entry] = []
    label, is_used = "", False
    for cell in cells_in(_CLAUSE_NUMBER.sub("", text, 1) if len(text) < 1000 else text):
        if parse_date(cell) and not cell.replace(".", "").replace(",", "").isdigit():
            continue
        if entry := lone_figure(label, cell):
            entries.append(entry._replace(rate=_rate_in(label)))
            is_used = True
            continue
        for sentence in sentences_in(_NOT_A_FIGURE.sub(" ", cell)):
            entries += _entries_of(sentence, "" if is_used else label)
        label, is_used = cell if is_used or meaning_of(cell) is not Meaning.UNKNOWN else f"{label} {cell}"[-300:], False
    priced = {entry.label for entry in entries if entry.is_money}  # beside an amount, a whole number is a quantity
    return tuple(entry for entry in entries if entry.is_money or entry.is_percent or entry.label not in priced)


def _entries_of(text: str, cell_before: str) -> Iterator[Entry]:
    figures = list(FIGURE.finditer(text))
    amounts = [found for found in figures if _is_money(found)]
    if not amounts:  # a percentage, else a whole number that ends the text
        amounts = [each for each in figures if each["percent"]] or [
            each
            for each in figures[-1:]
            if not text[each.end() :].strip(".) ") or _FEE_OF.search(text[: each.start()][-20:])
        ]
    start, is_prose = 0, bool(VERB.search(text)) and len(words_of(text)) > 2
    for found in amounts:
        before, after = text[max(start, found.start() - 300) : found.start()], text[found.end() : found.end() + 300]
        start = found.end()
        label = before if words_of(before) and not found["percent"] else f"{before} {after}"
        is_listed = before.rstrip().endswith((":", "=")) and not after.strip(".) ")
        is_led_to = _COMPARES.search(before) or (LEADS_ON.search(before) and len(words_of(f"{before} {after}")) > 3)
        if not is_listed and (is_prose or is_led_to or len(words_of(after)) > 6):
            if found["percent"]:
                label = share_applied(text)
            else:
                label = claim_of(text) if _is_money(found) or _FEE_OF.search(before) else ""
            if not label:
                continue
        elif _LEADING_PLUS.search(before[-8:]) and meaning_of(after) is Meaning.CHARGE and not CONDITION.search(after):
            label = after
        elif found["percent"] or meaning_of(f"{label} {after}") is Meaning.INFORMATION:
            label = f"{cell_before} {before} {after}"
        if entry := _entry(label if words_of(label) else cell_before, found, stands_alone=False):
            yield entry._replace(rate=_rate_in(before + after), sentence=text)


def amounts_in(text: str) -> Iterator[Entry]:
    """Every amount of money that stands among words, whatever they say."""
    if not (_CENTS.search(text) or (_DIGIT.search(text) and names_a_currency(text))):
        return
    for cell in cells_in(_CLAUSE_NUMBER.sub("", text, 1)):
        for sentence in sentences_in(_NOT_A_FIGURE.sub(" ", cell)) if not lone_figure("", cell) else ():
            for found in filter(_is_money, FIGURE.finditer(sentence)):
                is_talk = found["scale"] and not _THOUSANDS_FOR_WORK.match(sentence, found.start("scale"))  # "$90k"
                is_talk = is_talk and not _ON_TOP.search(sentence[max(found.start() - 12, 0) : found.end() + 30])
                is_replaced = _WAS_AND_NOW.match(sentence, found.start())
                entry = None if is_talk or is_replaced else _entry("", found, stands_alone=False)
                entry = _scaled(entry, found["scale"]) if found["scale"] else entry
                if entry and entry.value and (entry.figure.currency or entry.value.as_tuple().exponent == -2):
                    yield entry._replace(sentence=sentence)


def _is_money(found: re.Match[str]) -> bool:
    if found["percent"] or found["before"] or found["after"]:
        return not found["percent"]
    rest = found.string[found.end() : found.end() + 9]
    if re.fullmatch(r"(?:\d+|\d{1,3}(?:[.,'’ ]\d{3})+)[.,]\d\d", found["digits"]):
        is_a_version = rest.startswith("+ ") and rest[2:3].islower()  # as in "0.30+ only"
        return not is_a_version and not _MEASURE.match(rest) and not _DAY_AND_MONTH.fullmatch(found["digits"])
    counts_something = re.match(r" ?(?!(?:per|each|for|in|due|a|off|net|plus|one)\b)[A-Za-z]", rest)
    return bool(re.fullmatch(r"\d{1,3}(?:,\d{3})+", found["digits"])) and not counts_something


def _entry(label: str, found: re.Match[str], *, stands_alone: bool) -> Entry | None:
    is_negative = (found["minus"] or found["inner"] or "(") != "("
    if not (figure := parse_figure("-" * is_negative + found["digits"])):
        return None
    before, after = (currency_named(found[side] or "") for side in ("before", "after"))
    figure = figure._replace(currency=common_currency(before, after) or after)  # as in $650 CAD
    return Entry(label.strip(), figure, bool(found["percent"]), _is_money(found), stands_alone)


def _rate_in(label: str) -> Decimal | None:
    rate = re.search(r"(?<![\d.,])(\d{1,2}(?:[.,]\d{1,4})?) ?%", label)
    return Decimal(rate[1].replace(",", ".")) if rate else None


def names_a_charge(entry: Entry) -> bool:
    """True of "Onboarding fee 400", but not of "Harrow Freight, OH 44719"."""
    words = words_of(entry.label)
    if prices_work(words, entry.value):
        return True
    return entry.meaning is Meaning.CHARGE and (words[-1] in CHARGES or not {"fee", "fees"}.isdisjoint(words))
