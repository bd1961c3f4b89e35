"""Numbers in prose that have no currency or cents. Each is shown to be harmless, or must be one of the order's own."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from orders.intake.accounting.charging import may_charge
from orders.intake.accounting.labels import SERVICES, UNITS, may_name_a_number, prices_work, speaks_of_money, word_set
from orders.intake.accounting.mentions import TELEPHONE
from orders.intake.accounting.pieces import sentences_in, with_rates_spelt
from orders.intake.values.figures import parse_figure
from rulebook.engine.facts import Line

# Not part of a code, a date, a time, a range, a share or an amount with a sign or cents.
_NUMBER = re.compile(
    r"(?<![\w#№/.,$€£¥§'’])(?<!\w-)(?<!\d[:–])(?<![$€£¥№] )"
    r"(?>\d{1,3}(?:[ '’.]\d{3})+,\d\d|\d{1,3}(?:[ '’]\d{3})+(?:\.\d\d)?(?!\d)|\d[\d,]*(?<!,)(?:\.\d+)?)(?<![.,]\d\d)"
    r"(k\b)?(?![\w°]|[-–:.]\w|[/,]\d| ?[%€£°℃℉㎡])"
)
_DIGIT = re.compile(r"\d")
_ABBREVIATED = re.compile(r"(?i)\b(ext|extn|rev|ver|ref|no|nr|doc|tel|acct|bldg|req)\. $")
_ASIDE = re.compile(r"(?<=[a-z]) ?\([^()]*\)[ :]*$")  # between a label and its number
_TOKEN = re.compile(r"[^\W\d_][\w'’&-]*|\d[\d,.]*(?<![,.])|->|[+×@→,;.()]")
_MONTH = re.compile(
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
)
_BESIDE_A_MONTH = re.compile(
    rf"\b{_MONTH.pattern}\.? (?:the )?(?:\d\d? ?(?:,|to|and|or|&) ?)?@|"
    rf"@(?: ?(?:,|to|and|or|&) ?\d\d?)?\.? (?:of )?{_MONTH.pattern}\b"
)
_REACH = 60  # characters on each side that bear on a number


_QUANTITY = word_set("qty quantity quantities menge")
_ORDERS = word_set("x × add adds qty also plus")
_MEASURES = word_set(
    "day week wk month mo year yr hour hr h min minute am pm kb mb gb tb pb x × percent pct bit people staff fte "
    "more seat user licence license unit"
)
_NOT_COUNTED = word_set("fees charges costs surcharges expenses applies thanks bucks ps")
_LINKS = word_set("is are was be been should must will now actually really of the a an about approx around only just")
_ENDS_A_PHRASE = word_set(
    ", ; . ( ) + @ -> → for to of on in at by as and or but not is was has plus less each per with from this please "
    "due extra here instead all flat fixed upfront bucks"
)
_OF_A_LEVEL = word_set(
    "to from by of -> → thru through against than between and or not the their other current existing all these those "
    "its our top last first before after"
)
_NAMES_A_NUMBER = word_set(
    "net no ref form floor room level phase wave step stage option item ext box exhibit appendix annex attachment "
    "clause section article version release build note table gate building bldg lot job req store branch cohort "
    "report run export extn extension ver acct doc dock bay reg registration microsoft office dynamics iso fortune"
)
_CORRECTS = re.compile(
    r"(?i)\b(?:should (?:be|read|say|have been)|instead of|rather than|correct(?:ion|ed)|make (?:it|that)|"
    r"(?:chang|revis|amend)ed? (?:\w+ ){0,5}to|meant|typo)\b|\bnot \d"
)
_OPENS_WITH_MONEY = re.compile(
    r"(?i)(?:the )?(?:unit |net |order |seat )?(?:price|amount|total(?= \w+ed\b))\b(?! book)"
)
_LABELS_A_SUM = re.compile(
    r"(?i)(?:^|[.;,] )(?:\w+ )?(?:total|amount|price) (?:\w+ed|due|payable)\b[a-z ]{0,40}[:=] ?$"
)
_LABELS_AN_ADDRESS = re.compile(r"(?i)(?:bill|invoiced?|billed|pay|payable|payment|charge) to")
_AGREED = word_set("agreed quoted promised negotiated sold")
_NO_LONGER = frozenset({"not", "from", "was", "of", "than"})  # as in "15, not 10" and "instead of 10"


class Stray(NamedTuple):
    value: Decimal
    sentence: str
    is_quantity: bool = False  # it is given as a line's quantity
    is_money: bool = False  # its words suggest so
    may_count: bool = True  # as in "10 extra", but not in "shipping 10"

    def is_count_of(self, line: Line) -> bool:
        """Whether it is the line's quantity, or what is held before or after it."""
        if self.value == abs(line.quantity):
            return True
        if line.prior_quantity is not None:
            return self.value in (line.prior_quantity, line.prior_quantity + line.quantity)
        others = (_value(found) for found in _NUMBER.finditer(self.sentence))
        return not self.is_quantity and any(other and abs(other - self.value) == abs(line.quantity) for other in others)


@lru_cache(maxsize=4096)
def strays_in(text: str) -> tuple[Stray, ...]:
    # Most text is spared being cut into sentences.
    if not (_DIGIT.search(text) and any(_doubts(with_rates_spelt(text)))):
        return ()
    return tuple(
        stray
        for sentence in sentences_in(text)
        for stray in _doubts(sentence)
        if stray.is_quantity or may_charge(sentence)
    )


def _doubts(text: str) -> Iterator[Stray]:
    for found in _NUMBER.finditer(text := TELEPHONE.sub(" ", text)):
        before, after = text[max(found.start() - _REACH, 0) : found.start()], text[found.end() : found.end() + _REACH]
        if len(found[0]) <= 2 and _BESIDE_A_MONTH.search(f"{before[-24:]}@{after[:24]}".lower()):
            continue
        if not (value := _value(found)) or _is_a_code(found[0]):
            continue
        lead = _TOKEN.findall(_ABBREVIATED.sub(r"\1", _ASIDE.sub(" ", before)))
        rest = [word.lower() for word in _TOKEN.findall(after.lstrip(")+"))]
        label = next((word for word in reversed(lead) if word.lower() not in _LINKS), "")
        if _gives_a_quantity([word.lower() for word in lead], rest, before + found[0] + after):
            yield Stray(value, text, is_quantity=True)
        elif _counts_something(rest) or (label.lower() == "total" and not UNITS.isdisjoint(map(str.lower, lead[-4:]))):
            continue
        elif (
            _is_priced(lead, label, rest)
            or _LABELS_A_SUM.search(before)
            or prices_work([*map(str.lower, lead)], value)
            or (found[1] and ("added" in rest[:5] or label == "+"))
        ):
            is_a_year = 2020 <= value < 2040 and found[0].isdigit()
            if not is_a_year and (value >= 10 or (value > 1 and rest in ([], ["."]) and label == lead[-1])):
                is_named = speaks_of_money(label.lower()) or not (SERVICES | {"fee"}).isdisjoint(rest[:2])
                yield Stray(value, text, is_money=True, may_count=not is_named)
        elif value >= 10 and not _is_placed(found[0], lead, label, rest):
            yield Stray(value, text, is_money=bool(_CORRECTS.search(before[-20:])))


def _value(found: re.Match[str]) -> Decimal | None:
    figure = parse_figure(found[0].removesuffix("k"))
    value = max(figure.with_point or Decimal(0), figure.with_comma or Decimal(0)) if figure else None
    return value * 1000 if value and found[1] else value


def _is_a_code(digits: str) -> bool:
    return digits.startswith("0") or (digits.isdigit() and len(digits) > 6)


def _gives_a_quantity(lead: list[str], rest: list[str], context: str) -> bool:
    """As in "qty 15", "quantity changed from 10 to 15" and "should be 15 seats"."""
    if lead[-1:] and lead[-1] in _NO_LONGER and lead[-2:] != ["quantity", "of"]:
        return False
    is_corrected = bool(_CORRECTS.search(context))
    words = [word for word in lead if word not in _LINKS]
    if words[-1:] and words[-1] in _QUANTITY:
        owner = words[-2] if len(words) > 1 else ","
        is_ours = is_corrected or not owner.isalpha() or owner in ("order", "ordered", "final", "actual", "correct")
        return is_ours and rest[:1] not in (["to"], ["->"], ["→"])
    is_counted = not _QUANTITY.isdisjoint(words[-6:]) or not UNITS.isdisjoint(words[-3:])
    is_of_units = not UNITS.isdisjoint(_phrase(rest))
    return is_corrected and (is_of_units or (is_counted and not _phrase(rest) and not speaks_of_money(*words[-4:])))


def _phrase(rest: list[str]) -> list[str]:
    """The words that a number may count."""
    ends = (at for at, word in enumerate(rest[:4]) if word in _ENDS_A_PHRASE or word[0].isdigit())
    return rest[: next(ends, 4)]


def _counts_something(rest: list[str]) -> bool:
    """True of "12 month term" and "5 extra training sessions", but not of "500 setup fees"."""
    words = _phrase(rest[rest[:1] == ["extra"] :])
    is_plural = (word.endswith("s") and not word.endswith("ss") and word not in _NOT_COUNTED for word in words)
    return bool(words) and (words[0] in _MEASURES or any(is_plural))


def _is_priced(lead: list[str], label: str, rest: list[str]) -> bool:
    """Whether the words next to it are those of money, as in "shipping 45", "plus 45" and "45 for shipping"."""
    if label in ("at", "@") and rest[:1] in ([], ["."], ["each"]) and not _ORDERS.isdisjoint(map(str.lower, lead[-6:])):
        return True  # as in "3 x VAULT @ 120"
    is_corrected = [word.lower() for word in lead[-2:]] in (["should", "be"], ["should", "read"])
    is_agreed = label.lower() in _AGREED or (label == "at" and lead[-2:-1] and lead[-2].lower() in _AGREED)
    if (is_agreed or is_corrected) and (not _phrase(rest) or rest[0] == "a"):
        return True
    if rest and _LABELS_AN_ADDRESS.fullmatch(" ".join(lead[-2:])) and rest[0] not in _ENDS_A_PHRASE:
        return False
    if label == "to" and _OPENS_WITH_MONEY.match(" ".join(lead)):
        return True
    if label.lower() in ("to", "at", "by", "@"):
        label = next((word for word in reversed(lead[-4:]) if speaks_of_money(word.lower())), "")
    elif _names_a_number(label):
        return False
    what = _phrase(rest[rest[:1] == ["for"] :]) or [word for word in rest[:1] if word == "extra"]
    return label.lower() == "plus" or speaks_of_money(label.lower(), *what)


def _names_a_number(label: str) -> bool:
    return may_name_a_number(label.lower()) or label.lower() in _NAMES_A_NUMBER


def _is_placed(digits: str, lead: list[str], label: str, rest: list[str]) -> bool:
    """Whether it is a year, an identifier, part of a name, or a level that a count goes from or to."""
    is_a_range = len(rest) > 1 and rest[0] in _OF_A_LEVEL and rest[1][0].isdigit()
    if is_a_range or rest[:1] in (["of"], ["or"]) or re.fullmatch(r"(?:19[89]|20[0-4])\d|\d+\.\d+", digits):
        return True
    if _names_a_number(label) or (rest and rest[0][0].isdigit()):  # as a telephone's goes on
        return True
    last = lead[-1] if lead else ""
    if last.lower() in _OF_A_LEVEL | UNITS or last[:1].isdigit():
        return True
    is_an_acronym = last[1:] != last[1:].lower() and "&" not in last and not (last.isupper() and len(last) > 5)
    is_in_a_name = is_an_acronym or (last.istitle() and len(lead) > 1 and lead[-2][0].isalpha())
    words = _phrase(rest)
    return is_in_a_name or (bool(words) and last != "+" and not (label and words[0].endswith("ed")))
