"""A schedule of payments, in a sentence or in rows. It charges nothing new if its parts come to the order's total."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from orders.intake.accounting.charging import adds, statements_in, takes_off
from orders.intake.accounting.labels import word_set, words_of
from orders.intake.accounting.mentions import Entry, amounts_in
from orders.intake.values.dates import DATE
from rulebook.engine.durations import NUMBER_PATTERN, parse_number

_OF_PAYING = re.compile(r"(?i)\b(?:pay|instal+ment|invoic|bill|milestone)")
_MAY_SCHEDULE = re.compile(r"[$€£] ?\d|\d[.,]\d\d|USD|EUR|GBP")
_EQUAL_PARTS = re.compile(
    rf"(?i)(?:\b({NUMBER_PATTERN})(?: \(\d+\))? (?:(?:equal|monthly|quarterly),? )*"
    r"(?:instal+ments|payments|invoices) of|^(\d\d?) ?[x×](?=\W*[\d.,]+$)) ?(?:[A-Z]{3} ?)?\W?\d"
)
_WHEN = re.compile(
    r"(?i)(?:[$€£] ?[\d.,]*\d|\d[.,]\d\d) (?:due )?(?:(?:up)?on|by|at sign\w+|up ?front|now|in \d+ days)\b"
)
_EACH_MONTH = re.compile(r"(?i)\d (?:(?:per|each|every|a) (?:month|quarter)|monthly|quarterly)\b")
_DAY = re.compile(rf"(?<![\w.,$€£])(?:{DATE})(?!\w)")
_OF_A_PAYMENT = word_set("due on by payment instalment installment invoice first second third final st nd rd th % #")


class Instalments(NamedTuple):
    parts: tuple[Entry, ...]
    is_monthly: bool = False  # its one amount is asked for again and again
    may_be_a_line: bool = False  # as "2 x 349.00" may, so it need not add up


def instalments_in(text: str) -> Iterator[Instalments]:
    for sentence in statements_in(text) if _MAY_SCHEDULE.search(text) else ():
        equal = _EQUAL_PARTS.search(sentence)
        if not (equal or _OF_PAYING.search(sentence)) or adds(sentence) or takes_off(sentence):
            continue
        amounts = tuple(amounts_in(sentence))
        if equal and len(amounts) == 1:
            if 1 < (count := parse_number(equal[1] or equal[2]) or 0) <= 60:
                yield Instalments(amounts * int(count), may_be_a_line=not equal[1])
        elif len(amounts) == len(_WHEN.findall(sentence)) > 1:
            yield Instalments(amounts)
        elif len(amounts) == 1 and _EACH_MONTH.search(sentence):
            yield Instalments(amounts, is_monthly=True)


def is_dated_payment(row: str) -> bool:
    """Whether it has a day, and no word that could name a charge, as "Due 2026-10-01  349.00" has."""
    rest, days = _DAY.subn(" ", row) if len(row) < 80 else ("", 0)
    return days == 1 and _OF_A_PAYMENT.issuperset(words_of(rest))


def names_payments(title: str) -> bool:
    return bool(_OF_PAYING.search(title))
