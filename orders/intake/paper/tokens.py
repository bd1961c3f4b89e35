"""Dates and figures where they stand among other words."""

import re
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from orders.intake.values.dates import DATE, parse_date
from orders.intake.values.figures import SIGN, Figure, parse_figure

_DATE = re.compile(rf"(?<![\w/.,-])(?:{DATE})(?![\w/]|[.,-]\d)|(?<=\d[-–])(?:{DATE})(?![\w/])|(?<!\w)(?:{DATE})(?=-\d)")
_YEAR = re.compile(r"(?:19|20|21)\d\d|\d[-/.]\d+[-/.]\d\d|[^\W\d]{3}\.?[- ]\d\d")
_TO = r"\s*(?:[-–—→~]+>?|(?:up )?(?:to|through|thru|until|till|bis|au|t/m|and)(?: and including)?)\s*"
_BETWEEN = re.compile(_TO, re.IGNORECASE)
_YEARLESS = re.compile(
    rf"(?<![\w/.])(\d\d?(?:st|nd|rd|th)? [^\W\d]{{3,9}}\.?|[^\W\d]{{3,9}}\.? \d\d?(?:st|nd|rd|th)?){_TO}$"
)
_FREE = re.compile(r"(?i)includ(?:ed|\.)|incl\.?|free(?: of charge)?|no charge|n/c|foc|waived|bundled")
_FIGURE = re.compile(
    rf"(?:[x×@=] ?)?(?P<figure>[-−–+(]? ?(?:(?:[A-Z]{{3}} ?)?{SIGN}|[A-Z]{{3}}(?![-−–]\d))? ?[-−–(]?"
    rf"\d(?:[\d.,'’]*\d)?(?: \d{{3}}(?!\d)(?:[.,]\d+)?)*(?:[.,][-–])?\)?(?: ?(?:{SIGN}|[A-Z]{{3}})(?![A-Za-z]))?\)?)"
    r"(?P<percent> ?%\)?)?[*†‡¹²³]*(?P<unit>(?: ?/ ?| |(?=[x×]$|p\.a))[^\d]{0,40}|[x×])?"
)
_AMOUNT = re.compile(r"[-−(]?[$€£]?\d(?:[\d.,'’]| (?=\d{3}\b))*(?<=\d)\)?")
_UNIT = re.compile(
    r"(?i)(?:[\s/().,x×-]|\b(?:per|a|each|ea|pcs?|pieces?|stk?|units?|seats?|users?|licen[cs]es?|lic|hours?|hrs?|h|"
    r"days?|mo|mos|mths?|months?|monthly|yrs?|years?|yearly|annum|annual|annually|quarter|qtr|pa|p|m|off|net|list|"
    r"new|more|extra|additional|named|cr)\b)*"
)


class Value(NamedTuple):
    """A cell that is one figure, perhaps with its unit."""

    text: str
    figure: Figure
    is_percent: bool = False
    unit: str = ""

    @property
    def is_money(self) -> bool:
        return not self.is_percent and bool(self.figure.currency or re.search(r"\d[.,]\d\d", self.text))

    @property
    def readings(self) -> set[Decimal]:
        """Under either decimal mark."""
        return {each for each in (self.figure.with_point, self.figure.with_comma) if each is not None}


class Span(NamedTuple):
    """One date, or the two of a range, with its place in a text."""

    dates: tuple[str, ...]
    start: int
    stop: int


def any_word(pattern: str) -> re.Pattern[str]:
    """Matches whole words, in any case."""
    return re.compile(rf"(?<![^\W\d])(?:{pattern})(?![^\W\d])", re.IGNORECASE)


@lru_cache(maxsize=4096)
def value_of(text: str) -> Value | None:
    if _FREE.fullmatch(text):
        return Value("0", Figure(Decimal(0), Decimal(0)), unit=text)
    if len(text) > 70 or not (found := _FIGURE.fullmatch(text)) or spans_in(text):
        return None
    figure, unit = re.sub(r"[.,][-–]", "", found["figure"].strip()), (found["unit"] or "").strip()
    if found["percent"]:
        figure = figure.lstrip("(")
    if unit.lower() == "cr" and not re.search(r"[-−–(]", figure):
        figure = f"-{figure}"
    if not (parsed := parse_figure(figure)):
        return None
    is_counted = unit.islower() and len(unit.split()) < 3  # as in "12 vehicles"
    if not (_UNIT.fullmatch(unit) or is_counted or unit.startswith(("/", "per "))):
        return None
    return Value(figure, parsed, bool(found["percent"]), unit)


def figures_in(text: str) -> set[Decimal]:
    return {each for amount in _AMOUNT.findall(text) if (value := value_of(amount)) for each in value.readings}


def is_sum_among(values: Sequence[Value], printed: Collection[Decimal]) -> bool:
    with_point = sum(value.figure.with_point or 0 for value in values)
    return with_point in printed or sum(value.figure.with_comma or 0 for value in values) in printed


@lru_cache(maxsize=4096)
def spans_in(text: str) -> tuple[Span, ...]:
    spans: list[Span] = []
    for found in _dates(text):
        last = spans[-1] if spans else None
        before = text[last.stop if last else 0 : found.start()]
        if last and len(last.dates) == 1 and _is_range(before, text[: last.start]):
            spans[-1] = Span((*last.dates, found[0]), last.start, found.end())
        elif (short := _YEARLESS.search(before[-40:])) and (first := _with_year_of(short[1], found[0])):
            spans.append(Span((first, found[0]), found.start() - len(short[0]), found.end()))
        else:
            spans.append(Span((found[0],), *found.span()))
    return tuple(spans)


def _is_range(between: str, before: str) -> bool:
    return bool(_BETWEEN.fullmatch(between)) and (between != " and " or before.lower().endswith("between "))


def _dates(text: str) -> Iterator[re.Match[str]]:
    at = 0
    while _YEAR.search(text, at) and (found := _DATE.search(text, at)):
        is_date = not found[0].isdigit() and parse_date(found[0])
        at = found.end() if is_date else found.start() + 1
        if is_date:
            yield found


def _with_year_of(day: str, later: str) -> str:
    """The first date of "15 May to 31 Dec 2026"."""
    written = parse_date(later)
    if not written or not (last := written.days.get("")):
        return ""
    texts = (f"{day} {year}" for year in (last.year, last.year - 1))
    return next((text for text in texts if (first := parse_date(text)) and first.days.get("", last) < last), "")


def without(text: str, spans: tuple[Span, ...]) -> str:
    for span in reversed(spans):
        text = text[: span.start] + text[span.stop :]
    return text
