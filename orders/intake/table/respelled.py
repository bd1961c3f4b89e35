"""Orders of one table that may be one order under two spellings, such as 4501, #4501 and 4501.0."""

import re
from collections import defaultdict
from functools import partial

from orders.intake.accounting import Ledger
from orders.intake.errors import quoted
from orders.intake.table.remainder import Remainder
from orders.intake.table.split_orders import split_orders
from rulebook.engine.identifiers import number_key

_DRESSING = re.compile(
    r"^\W*(?:(?:order|quote|no|nr)(?![a-z])\W*)*|\(?cont(?:inued|.?d)?\W*$|[.,]0+$|(?<=\d),(?=\d{3}\b)|\W+$"
)
_MARK = re.compile(r"[\W_]+")
_LOOK_ALIKES = str.maketrans("oli", "011", " -")
_UNNUMBERED = re.compile(r"^(?:[^\d\n]+|0)$", re.MULTILINE)
_LETTERS = "abcdefghijklmnopqrstuvwxyz"


def hold_respelled(remainder: Remainder) -> None:
    """Each part would be checked alone, and one could pass. Without its letters, a number needs the same agreement."""
    survey = remainder.survey
    first: dict[str, str] = {}
    for key, number in survey.numbers.items():
        is_plain = key.isalnum() and not key.startswith(("order", "quote", "n")) and "cont" not in key
        bare = key if is_plain else number_key(_MARK.sub("-", _DRESSING.sub("", _spaced(key, number)))) or key
        if (other := first.setdefault(bare, key)) != key:
            _hold_both(remainder, key, other)
    for bare, key in first.items():
        if (other := first.get(bare.lstrip(_LETTERS), key)) != key:
            ours, theirs = (number_key(survey.agreements.get(each, "")) for each in (key, other))
            if ours == theirs:
                _hold_both(remainder, key, other)
    _hold_look_alikes(remainder)
    _hold_unnumbered(remainder)
    for one, other, sign in split_orders(survey):
        _hold_both(remainder, one, other, advice=f"{sign}. Give them one number, or number each one's lines from 1")


def _hold_look_alikes(remainder: Remainder) -> None:
    """O for 0, and l or I for 1, on one agreement."""
    survey = remainder.survey
    spelled = "\0".join(survey.numbers.values()).casefold()  # all at once, as a table may have a million orders
    shapes = spelled.translate(_LOOK_ALIKES).split("\0")
    if len(set(shapes)) == len(shapes):
        return
    alike: dict[tuple[str, str], list[str]] = defaultdict(list)
    for key, number in survey.numbers.items():
        alike[number.casefold().translate(_LOOK_ALIKES), number_key(survey.agreements.get(key, ""))].append(key)
    for first, *others in alike.values():
        for other in others:
            if first.replace("-", "") != other.replace("-", ""):  # 1-23 is not 12-3
                _hold_both(remainder, first, other)


def _hold_unnumbered(remainder: Remainder) -> None:
    """Among orders with numbers, "pending" or 0 stands in for one, and may be any of its agreement's."""
    agreements = remainder.survey.agreements
    words = {key: None for key in _UNNUMBERED.findall("\n".join(agreements)) if key in agreements}
    by_agreement = {number_key(agreements[key]): key for key in words}
    for key, agreement in agreements.items() if words else ():
        if key not in words and (word := by_agreement.get(number_key(agreement))):
            _hold_both(remainder, key, word, advice="give each row its order's number")


def _spaced(key: str, number: str) -> str:
    """A key has lost the space of "Order SO-4501", without which the word is part of the number."""
    return key[5:] if number.casefold().startswith(("order ", "quote ")) else key


def _hold_both(remainder: Remainder, *orders: str, advice: str = "spell its number one way") -> None:
    numbers = remainder.survey.numbers
    for ours, theirs in (orders, orders[::-1]):
        why = f"may be the same order as {quoted(numbers[theirs])}; {advice}"
        remainder.post(ours, partial(Ledger.hold, text=numbers[ours], why=why))
