"""What a title or a label claims of the lines as a whole: how many there are, and what period their prices buy."""

import re
from decimal import Decimal
from functools import lru_cache

from orders.intake.values.figures import parse_figure

_MONTHS = {"mo": 1, "mth": 1, "month": 1, "quarter": 3, "qtr": 3, "yr": 12, "year": 12, "annum": 12, "annual": 12}
_PERIOD = r"(?:(?:\bper|\ba|/) ?(month|mo|mth|quarter|qtr|year|yr|annum)|\b(month|quarter|year|annual)(?:ly)?)\b"
_FILLER = r"(?:\W+(?:are|is|all|shown|quoted|stated|given|listed|above|below|in|per|basis|seat|user|unit|[a-z]{3}))*\W*"
_OF_PRICES = re.compile(
    rf"(?i)(?:^|[-–(,.:;]|\b(?:all|the|unit|seat)\b)\s*(?:prices?|pricing|rates?|priced)\b{_FILLER}{_PERIOD}|"
    rf"(?:(?:\t|  )(?:prices|pricing|rates|priced)|^\s*\w+  +price)\b{_FILLER}{_PERIOD}|"  # after any label
    rf"\b(?:amounts|figures|fees)\b{_FILLER}(?=per|/){_PERIOD}|"
    rf"{_PERIOD} (?:unit |seat )?(?:prices|pricing|rates)\W*$"
)
_ALONE = re.compile(rf"(?i)\W*(?:(?:[a-z]{{3}}|seat|user|unit|licen[cs]e)\W*)*?(?=per|/){_PERIOD}\W*")
_HAS_A_PRICE = re.compile(r"[$€£] ?\d|\d[.,]\d\d\b|\d ?(?:per|a|/) ?[a-z]")
_MAY_BE_A_PERIOD = re.compile(r"(?i)month|quarter|year|annu|/ ?(?:mo|mth|qtr|yr)|per (?:mo|mth|qtr|yr)")
_PER_MONTH = re.compile(
    r"(?<![\d.,])(\d[\d.,]{0,14})(?: ?(?:[A-Z]{3}|€|each))?(?: ?(?:per |/ ?)(?:seat|user|unit),?)?"
    r" ?(?:per |a |/ ?)mo(?:nth)?\b"
)
PAGE = re.compile(r"(?i)\bpage (\d{1,3}) ?(?:of|/) ?(\d{1,3})\b")
_CUT_OFF = re.compile(
    r"(?i)\b(?:results?|rows|records|report|export|output|data) (?:\w+ ){0,2}truncated|"
    r"\bmore (?:results|rows|records) than\b|"
    r"\bonly the first [\d,]+ (?:results|rows|records)"
)
_THINGS = r"(?:records?|rows?|lines?|line items?)"
_COUNT = re.compile(
    rf"(?i)(?:^|[(\t:,]|\bof|\btotal|\bexported|\s\s)\s*(\d[\d,]{{0,8}}) {_THINGS}"
    r"(?: (?:exported|returned|selected|found|listed|in total|total))?\s*(?:$|[).\t,])|"
    rf"(?:^|\t)\W*(?:(?:(?:record|row|line) )?count|(?:total|number of|no\.? of) {_THINGS}|records|rows|lines)"
    r"(?: exported| returned)?[\s:=]+(\d[\d,]{0,8})(?:\.0+)?\s*(?:$|\t)"
)


@lru_cache(maxsize=1024)
def period_given(text: str) -> int | None:
    """The months, if it says what the prices buy and gives none, as "All prices are per month" and "/mo" do."""
    if len(text) > 300 or not _MAY_BE_A_PERIOD.search(text) or _HAS_A_PRICE.search(text) or text.count("\t") > 1:
        return None
    found = _OF_PRICES.search(text) or (len(text) < 40 and _ALONE.fullmatch(text))
    return _MONTHS[next(filter(None, found.groups())).lower()] if found else None


def monthly_prices(text: str) -> set[Decimal | None]:
    """Each figure that it gives as a month's, as in "$200 per seat per month"."""
    if "mo" not in text:
        return set()
    figures = filter(None, (parse_figure(found[1]) for found in _PER_MONTH.finditer(text)))
    return {figure.with_point or figure.with_comma for figure in figures}


def is_cut_off(row: str, *, is_last: bool) -> bool:
    """Whether it says that a report has more rows than these."""
    if page := is_last and page_given(row):
        return page[0] < page[1]
    return bool(_CUT_OFF.search(row))


def page_given(row: str) -> tuple[int, int] | None:
    """Its number, and how many there are."""
    return (int(page[1]), int(page[2])) if (page := PAGE.search(row)) else None


def count_given(row: str) -> int | None:
    """As in "Grand Totals (12 records)" and "Line count: 12"."""
    found = _COUNT.search(row[:300])
    return int((found[1] or found[2]).replace(",", "")) if found else None
