"""Numbers and amounts. A figure is read under both decimal marks; the file decides between them."""

import re
from decimal import Context, Decimal
from functools import lru_cache
from typing import NamedTuple

from rulebook.engine.money import MINOR_PLACES, SHARED_SIGNS

_CODE_BY_SIGN = {
    "€": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW", "₪": "ILS", "₺": "TRY", "₱": "PHP", "₫": "VND", "฿": "THB",
    "US$": "USD", "$US": "USD", "CA$": "CAD", "C$": "CAD", "AU$": "AUD", "A$": "AUD", "NZ$": "NZD", "S$": "SGD",
    "HK$": "HKD", "MX$": "MXN", "NT$": "TWD", "R$": "BRL", "JP¥": "JPY", "CN¥": "CNY", "円": "JPY", "zł": "PLN",
    "Kč": "CZK", "￥": "¥", "kr.": "kr",
} | {sign: sign for sign in SHARED_SIGNS}  # fmt: skip

SIGN = "(?:{})".format("|".join(map(re.escape, sorted(_CODE_BY_SIGN, key=len, reverse=True))))
_CURRENCY = rf"[A-Za-z]{{3}} ?[$€£¥]|{SIGN}|[A-Za-z]{{3}}"
_FIGURE = re.compile(
    rf"(?P<lead>[-+( ]*)(?P<before>{_CURRENCY})?(?P<inner>[-+( ]*)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?)(?:[eE](?P<exponent>[-+]?[0-9]{1,2}))?"
    rf"(?P<close>[-) ]*)(?P<after>{_CURRENCY})?(?P<tail>[-) ]*)"
)
_ORDINARY = re.compile(r"(\$?)((?:[0-9]+|[1-9][0-9]{0,2}(?:,[0-9]{3})+)\.(?:[0-9]{2}|[0-9]{4}))")
_FLOAT_DIGITS = Context(prec=15)
_MARKS = str.maketrans("−–’", "--'")


def _digits(groups: str, mark: str) -> re.Pattern[str]:
    western = rf"[1-9]\d{{0,2}}(?P<group>[{groups}' ])\d{{3}}(?:(?P=group)\d{{3}})*"
    indian = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if mark == "." else ""
    return re.compile(rf"(?P<whole>\d*|{western}{indian})(?:[{mark}](?P<part>\d+))?")


_POINT, _COMMA = _digits(",", "."), _digits(".", ",")


class StoredNumber(str):
    """The text of a workbook's number. Its mark is a point, whatever the cells typed as text use."""

    __slots__ = ()


class Figure(NamedTuple):
    with_point: Decimal | None  # its value if the decimal mark is a point
    with_comma: Decimal | None
    currency: str = ""

    @property
    def evident_mark(self) -> str:
        return "." if self.with_comma is None else "," if self.with_point is None else ""


@lru_cache(maxsize=4096)
def parse_figure(text: str) -> Figure | None:
    if ordinary := _ORDINARY.fullmatch(text):
        return Figure(Decimal(ordinary[2].replace(",", "")), None, ordinary[1])
    if len(text) > 60 or not (found := _FIGURE.fullmatch(text.translate(_MARKS))):
        return None
    signs = "".join(found.group("lead", "inner", "close", "tail")).replace(" ", "")
    before, after = parse_currency(found["before"] or ""), parse_currency(found["after"] or "")
    if signs not in ("", "+", "-", "()") or before is None or after is None:
        return None
    currency = common_currency(before, after)
    sign = "-" if signs in ("-", "()") else ""
    with_point, with_comma = (_value(pattern, found, sign) for pattern in (_POINT, _COMMA))
    if currency is None or (with_point is None and with_comma is None):
        return None
    return Figure(with_point, with_comma, currency)


@lru_cache(maxsize=4096, typed=True)
def evident_mark(text: str) -> str:
    """The only decimal mark that the text can have, if it is a figure that someone typed."""
    if type(text) is StoredNumber:
        return ""
    if _ORDINARY.fullmatch(text):
        return "."
    return figure.evident_mark if (figure := parse_figure(text)) else ""


def _value(pattern: re.Pattern[str], figure: re.Match[str], sign: str) -> Decimal | None:
    if not (found := pattern.fullmatch(figure["digits"])):
        return None
    whole = re.sub(r"\D", "", found["whole"]) or "0"
    value = Decimal(f"{sign}{whole}.{found['part'] or ''}e{figure['exponent'] or 0}")
    if len(value.as_tuple().digits) in (16, 17):  # a program's float: 872.6799999999999 is how it writes 872.68
        rounded = _FLOAT_DIGITS.normalize(value)
        value = rounded if rounded != value and len(rounded.as_tuple().digits) <= 12 else value
    return Decimal(f"{value:f}") if value else abs(value)


@lru_cache(maxsize=256)
def parse_currency(text: str) -> str | None:
    """An ISO code, a shared sign or blank; None if it is not a currency."""
    if not text or text in _CODE_BY_SIGN:
        return _CODE_BY_SIGN.get(text, "")
    code, rest = text[:3].upper(), text[3:].strip()
    if code not in MINOR_PLACES:
        return None
    if rest in _CODE_BY_SIGN:
        return common_currency(code, _CODE_BY_SIGN[rest])
    return code if not rest or rest.startswith("- ") else None  # Salesforce shows "USD - U.S. Dollar"


def common_currency(*printed: str) -> str | None:
    """The one currency that these all mean, as exactly as they say it; None if they differ."""
    named = set(filter(None, printed))
    if len(named) > 1:
        named = {each for each in named if named.isdisjoint(SHARED_SIGNS.get(each, ()))}
    return None if len(named) > 1 else next(iter(named), "")
