"""The calendar's vocabulary, as patterns without groups over normalised text."""

import re

from orders.reading.dates.spelling import MONTH_NAMES, WEEKDAY_NAMES
from rulebook.engine.durations import NUMBER_WORDS

_ORDINALS = [
    "first",
    "second",
    "third",
    "fourth",
    "fifth",
    "sixth",
    "seventh",
    "eighth",
    "ninth",
    "tenth",
    "eleventh",
    "twelfth",
    "thirteenth",
    "fourteenth",
    "fifteenth",
    "sixteenth",
    "seventeenth",
    "eighteenth",
    "nineteenth",
    "twentieth",
]
_ORDINAL_VALUES = {word: value for value, word in enumerate(_ORDINALS, start=1)} | {"thirtieth": 30}
_CARDINALS = list(NUMBER_WORDS)[1:20]
_MONTHS = {name[:3]: number for number, name in enumerate(MONTH_NAMES, start=1)}
_WEEKDAYS = {name[:3]: number for number, name in enumerate(WEEKDAY_NAMES)}

MONTH = (
    rf"(?:{'|'.join(name for name in MONTH_NAMES if name != 'may')}|sept|jan|feb|mar|apr|jun|jul|aug|sep|oct|nov|dec"
    r"|may(?! (?:be|have|not|need|want|well|also|already|or may)\b))(?![a-z])"
)
WEEKDAY = rf"(?:{'|'.join(WEEKDAY_NAMES)}|mon|tues?|weds?|thu(?:rs?)?|fri|sat|sun)(?![a-z])"
ORDINAL_WORD = rf"(?:(?:twenty|thirty)[ -]?(?:{'|'.join(_ORDINALS[:9])})|{'|'.join(_ORDINAL_VALUES)})\b"
ORDINAL_DIGITS = r"\d{1,2}(?: ?(?:st|nd|rd|th))(?![a-z])"
ORDINAL = rf"(?:{ORDINAL_DIGITS}|{ORDINAL_WORD})"
CARDINAL_WORD = rf"(?:(?:twenty|thirty)(?:[ -](?:{'|'.join(_CARDINALS[:9])}))?|{'|'.join(_CARDINALS[::-1])})\b"
DAY = rf"(?:{ORDINAL}|\d{{1,2}}(?!\d))"
# What may follow a date that could also be a count: punctuation, or a word that no count is followed by.
PAUSE = (
    r"(?=$|\n|[^\w\s-]| ?-(?![a-z0-9])| [^\w\s]| (?:and|but|or|so|as|at|in|on|to|for|by|with|when|after|before|once"
    r"|because|which|while|though|instead|not|rather|per|was|is|it|they|we|the|that|then|only|itself|following"
    r"|according|due|if|since|until|than|from|onwards?|did|actually|already|ok|pls|please|i|a|an)\b)"
)
NOT_A_COUNT = (
    r"(?![%:]\d|%|[.,]\d{3}| ?(?:(?:business |working |calendar |more |extra |new )?(?:day|week|month|year|hour|seat"
    r"|user|licen[cs]e|agent|pack|device|unit|block|host|site|store)s|[kx]|[tg]b|[ap]m|percent)\b)"
)


def month_number(word: str) -> int:
    return _MONTHS[word[:3]]


def weekday_number(word: str) -> int:
    return _WEEKDAYS[word[:3]]


def day_number(words: str) -> int:
    """The value of a DAY, an ORDINAL or a CARDINAL_WORD."""
    if digits := re.match(r"\d+", words):
        return int(digits[0])
    parts = re.findall("twenty|thirty|[a-z]+", words)
    return sum(_ORDINAL_VALUES.get(part) or NUMBER_WORDS[part] for part in parts)
