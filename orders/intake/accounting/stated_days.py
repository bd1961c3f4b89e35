"""What words say of a start or an end, in a sentence or under a label."""

import re
from collections.abc import Callable
from datetime import date
from functools import lru_cache

from orders.intake.accounting.labels import (
    may_name_a_start,
    names_a_start,
    names_an_end,
    names_an_expiry,
)
from orders.intake.accounting.loose_days import days_meant
from orders.intake.accounting.pieces import cells_in
from orders.intake.values.dates import DATE

_DIGIT = re.compile(r"\d")
_AVAILABILITY = re.compile(
    r"\b(?:(?:switched|turned) (?:\w+ ){0,3}on|(?:go)?live|activat\w+|provision(?:ed|ing)|enabled|available|access|"
    r"deployed|in use|using|started|began|backdated?|unlocked|logg\w+ in|"
    r"(?:had|used|been on|opened|granted) .{0,40}\bsince|"
    r"(?:given|handed|granted|got|received) (?:them )?(?:the )?(?:seats|licen[cs]es|logins))\b",
    re.IGNORECASE,
)
_WAS_MADE_AVAILABLE = re.compile(r"switched|turned|went live|since|activated|enabled|provisioned|deployed")
_HAS_HAPPENED = re.compile(r"\b(?:was|were|been|went|since|got|had|already|actually|ago|\w+ed (?:\w+ ){0,3}on)\b")
SOME_DAY = re.compile(
    rf"{DATE}|\b\d{{1,2}}/\d{{1,2}}\b|\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
    r"(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b|\b(?:last (?:week|month)|ago|yesterday)\b"
)
_BARE_CORRECTION = re.compile(
    r"(?i)\W*(?:(?:wrong|no|typo)(?: date)?\W+)?(?:(?:I think |please )?(?:(?:the )?date|this(?: date)?|it|that) )?"
    r"(?:(?:should|must|needs to) (?:be|read|say|have been)|(?:is |was )?(?:actually|really)|"
    r"(?:please )?(?:change|correct|amend)(?: this| it)? to|make (?:this|it)|correct(?:ion| date)(?: is|:)) "
    rf"(?:the )?(?:\d\d?(?:st|nd|rd|th)? (?:of )?)?(?-i:{SOME_DAY.pattern}|\d[\d,.]*\W*$)|"
    r"\W*\d[\d,.]*,? (?:\(?not \d[\d,.]*|as (?:agreed|discussed|quoted))\W*$|(?:\w+ ){1,2}wants? \d+ here\W*$"
)
_OPENING_VALUE = re.compile(
    r"(?:[-=>→ ]*|(?i:now|use|make it|should be|s/b|sb) )"
    rf"(?P<value>{DATE}|(?:\d\d?(?:st|nd|rd|th)? )?[A-Z][a-z]{{2,8}}(?: \d\d?(?:st|nd|rd|th)?)?|[$€£]?\d(?:[\d,.]*\d)?)"
    r"(?=[?!.]*$|[,;?!] | [-–—(]| (?i:now|per|as|not|instead|here|please|agreed|each)\b)"
)
_SERVICE_STARTS = re.compile(
    r"(?i)(?:the )?(?:(?:service|billing) (?:starts|begins|commences)|(?:service )?start(?: date)? (?:should be|"
    r"(?:is |was |has been )?(?:moved|changed|corrected|revised|pushed(?: back)?|brought forward) to)):? +"
    r"(?:on )?(.{6,30}?)\.?"
)


@lru_cache(maxsize=1024)
def speaks_of_a_start(text: str) -> bool:
    """Whether a reader should see it: it may say when an add-on was made available."""
    if not (_AVAILABILITY.search(text) and SOME_DAY.search(text)):
        return False
    return len(text.split()) <= 12 or bool(_HAS_HAPPENED.search(text))  # not a clause of the terms


def is_a_bare_correction(comment: str) -> bool:
    """As "This should be 1 August" and "12 not 10" are. Only the cell that it is pinned to says of what."""
    return bool(_BARE_CORRECTION.match(comment))


def opening_value(comment: str) -> str:
    """Its first words, if they may be a figure or a day and nothing else, as in "180, per call with Sam"."""
    found = _OPENING_VALUE.match(comment)
    return found["value"] if found else ""


@lru_cache(maxsize=4096)
def tells_of_a_start(name: str) -> bool:
    """As "Switched on 1 August" does. "Go-live August" may be only a project's name."""
    return bool(_WAS_MADE_AVAILABLE.search(name.lower())) and speaks_of_a_start(name)


@lru_cache(maxsize=4096)
def name_gives_a_start(name: str) -> bool:
    """As "Dana Ruiz, switched on 1 August" does, and "Jan Novak, Access team" does not."""
    return speaks_of_a_start(name) and bool(re.search(r"(?i)\d|\b(?:on|in|since|from|last|ago|yesterday)\b", name))


def start_given(row: str) -> frozenset[date]:
    """The days that it may mean, if the row is a label such as Go-live date, and a date."""
    if said := _SERVICE_STARTS.fullmatch(row.strip()):
        row = f"Service start: {said[1]}"
    return _days_given(row, names_a_start)


def plain_start_given(row: str) -> frozenset[date]:
    """Likewise, for a label such as Start date, which may be the agreement's."""
    return _days_given(row, may_name_a_start) if _DIGIT.search(row) else frozenset()


def end_given(row: str) -> frozenset[date]:
    """Likewise, for a label such as Co-term end."""
    return _days_given(row, names_an_end)


def expiry_given(row: str) -> frozenset[date]:
    """Likewise, for a label such as Expires."""
    lower = row[:30].lower()
    return _days_given(row, names_an_expiry) if "expir" in lower or "valid" in lower else frozenset()


@lru_cache(maxsize=1024)
def _days_given(row: str, is_its_label: Callable[[str], bool]) -> frozenset[date]:
    label, *values = cells_in(row.replace(": ", "\t", 1)) or [""]
    return days_meant(values[0]) if len(values) == 1 and is_its_label(label) else frozenset()
