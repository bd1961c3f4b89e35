"""Currencies, whole minor units, and the one home of rounding."""

from decimal import Decimal
from fractions import Fraction

DEFAULT_CURRENCY = "USD"
FACTOR_PLACES = 4

COTERM_ROUNDING = "coterm"
ROUNDINGS = {
    COTERM_ROUNDING: "factor truncated to four places, then the amount floored once",
    "line-half-up": "quantity x price x exact factor, rounded half up",
    "line-truncate": "quantity x price x exact factor, truncated",
    "unit-half-up": "price x exact factor rounded half up, then x quantity",
    "unit-truncate": "price x exact factor truncated, then x quantity",
}

_CODES_BY_PLACES = {  # ISO 4217
    0: "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX VND VUV XAF XOF XPF",
    2: "AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BMD BND BOB BRL BSD BTN BWP BYN BZD CAD "
    "CDF CHF CNY COP CRC CUP CVE CZK DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GTQ GYD HKD "
    "HNL HTG HUF IDR ILS INR IRR JMD KES KGS KHR KPW KYD KZT LAK LBP LKR LRD LSL MAD MDL MGA MKD MMK MNT "
    "MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD PAB PEN PGK PHP PKR PLN QAR RON RSD RUB SAR "
    "SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SVC SYP SZL THB TJS TMT TOP TRY TTD TWD TZS UAH USD UYU "
    "UZS VES WST XCD XCG YER ZAR ZMW ZWG",
    3: "BHD IQD JOD KWD LYD OMR TND",
}
MINOR_PLACES = {code: places for places, codes in _CODES_BY_PLACES.items() for code in codes.split()}

# A sign that several currencies share means the record's currency if it can, else the first.
SHARED_SIGNS = {
    "$": ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN", "TWD", "ARS", "CLP", "COP"),
    "¥": ("JPY", "CNY"),
    "kr": ("SEK", "NOK", "DKK", "ISK"),
}


def resolve_currency(printed: str, expected: str = "") -> str:
    """The ISO code for a printed code, shared sign or blank, beside a record kept in `expected`."""
    if printed in SHARED_SIGNS:
        return expected if expected in SHARED_SIGNS[printed] else SHARED_SIGNS[printed][0]
    return printed or expected or DEFAULT_CURRENCY


def minor_places(currency: str) -> int:
    return MINOR_PLACES.get(currency, 2)


def to_minor(amount: Decimal, currency: str) -> int | None:
    """The amount in whole minor units, or None if it is finer than that."""
    numerator, denominator = amount.as_integer_ratio()
    minor, remainder = divmod(numerator * 10 ** minor_places(currency), denominator)
    return None if remainder else int(minor)


def from_minor(minor: int, currency: str) -> Decimal:
    return Decimal(f"{minor}e-{minor_places(currency)}")


def decimal_text(minor: int, currency: str) -> str:
    """For programs: -1240 cents is "-12.40"."""
    return f"{from_minor(minor, currency):f}"


def display_amount(minor: int, currency: str) -> str:
    """For people: "-1,012.40 USD"."""
    return f"{from_minor(minor, currency):,f} {currency}"


def less_discount(price: int, percent: Decimal) -> int:
    numerator, denominator = percent.as_integer_ratio()
    return price * (100 * denominator - numerator) // (100 * denominator)


def divide(numerator: int, denominator: int, *, half_up: bool) -> int:
    return (2 * numerator + denominator) // (2 * denominator) if half_up else numerator // denominator


def extend(quantity: int, price: int, factor: Fraction, rounding: str) -> int:
    """Quantity x price x factor in minor units, under one of ROUNDINGS."""
    numerator, denominator = factor.numerator, factor.denominator
    if rounding == COTERM_ROUNDING:
        scale: int = 10**FACTOR_PLACES
        return quantity * price * (numerator * scale // denominator) // scale
    half_up = rounding.endswith("half-up")
    if rounding.startswith("unit"):
        return quantity * divide(price * numerator, denominator, half_up=half_up)
    return divide(quantity * price * numerator, denominator, half_up=half_up)


def shows_factor(printed: Decimal, exact: Fraction, rounding: str) -> bool:
    """Whether a printed factor is the exact one, written as this rounding allows."""
    numerator, denominator = printed.as_integer_ratio()
    if rounding == COTERM_ROUNDING:
        scale: int = 10**FACTOR_PLACES
        return numerator * scale == exact.numerator * scale // exact.denominator * denominator
    scale = 10 ** max(0, -int(printed.as_tuple().exponent))
    return any(
        numerator * scale == divide(exact.numerator * scale, exact.denominator, half_up=half_up) * denominator
        for half_up in (False, True)
    )
