"""The codes, signs and names by which a text may give a currency."""

import re

from orders.intake.values.figures import SIGN, parse_currency
from rulebook.engine.money import MINOR_PLACES

CURRENCY_NAMES = {
    "euro": "EUR", "sterling": "GBP", "pound": "GBP", "pounds sterling": "GBP", "british pound": "GBP", "yen": "JPY",
    "dollar": "$", "us dollar": "USD", "u.s. dollar": "USD", "united states dollar": "USD", "canadian dollar": "CAD",
    "australian dollar": "AUD", "new zealand dollar": "NZD", "singapore dollar": "SGD", "hong kong dollar": "HKD",
    "japanese yen": "JPY", "swiss franc": "CHF", "franc": "CHF", "rupee": "INR", "indian rupee": "INR", "yuan": "CNY",
    "renminbi": "CNY", "rmb": "CNY", "krona": "SEK", "kronor": "SEK", "kroner": "kr", "peso": "MXN", "reais": "BRL",
    "rand": "ZAR", "zloty": "PLN", "dirham": "AED", "shekel": "ILS", "mexican peso": "MXN", "swedish krona": "SEK",
}  # fmt: skip
# Codes that are also words or common abbreviations count only beside the word "currency".
_ALSO_WORDS = "ALL AMD BAM BOB BSD COP CRC CUP CVE DOP ERN ETB GEL KGS MAD MDL MOP PEN PHP RON RSD SCR SDG SOS SRD SSP"
_CODES = sorted(MINOR_PLACES.keys() - {*_ALSO_WORDS.split(), "SVC", "TOP", "TRY", "TMT", "TTD", "WST"})
CURRENCY_CODE = rf"(?:{'|'.join(_CODES)}|(?i:usd|eur|gbp|chf|jpy|aud))"
CURRENCY_NAME = "(?i:(?:{})s?)".format("|".join(map(re.escape, sorted(CURRENCY_NAMES, key=len, reverse=True))))
CURRENCY_UNIT = rf"(?<![^\W\d])(?:{CURRENCY_CODE} ?[$€£¥]|{CURRENCY_CODE}|{CURRENCY_NAME}|{SIGN})(?![^\W\d])|[$€£¥]"
CURRENCY = re.compile(CURRENCY_UNIT)
_LAST_WORDS = {name.split()[-1] + plural for name in CURRENCY_NAMES for plural in ("", "s")}
_CURRENCY_WORDS = frozenset({*map(str.lower, _CODES), *_LAST_WORDS, "kr", "$"})
_WORD_OR_DOLLAR = re.compile(r"[a-z]+|\$")


def names_a_currency(text: str) -> bool:
    """The pattern is slow, so most text is turned away by its words."""
    if text.isascii() and _CURRENCY_WORDS.isdisjoint(_WORD_OR_DOLLAR.findall(text.lower())):
        return False
    return bool(CURRENCY.search(text))


def currency_named(text: str) -> str:
    """The code or shared sign, if the text is a currency and nothing else."""
    if not CURRENCY.fullmatch(text.partition(" - ")[0]):
        return ""
    return (
        CURRENCY_NAMES.get(text.lower())
        or CURRENCY_NAMES.get(text.lower().removesuffix("s"))
        or parse_currency(text)
        or ""
    )
