"""When two spellings name the same agreement, order or customer."""

import re
import unicodedata
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import takewhile
from operator import eq

_SPACING_OR_DASH = re.compile(r"[\s\-\u2010-\u2015\u2212\ufe63\uff0d]+")
_NUMBER_SIGN = re.compile(r"^\s*n[or]\.(?=\s*\d| [a-z]+[- ]?\d)|(?<=[a-z] )n[or]\.?(?= ?\d)|[#№]")
_LEADING_ZEROS = re.compile(r"(?<!\d)0+(?=\d)")
_YEAR_AND_SERIAL = re.compile(r"(?<!\d)0*(20[23]\d)(?=\d{2,6}(?!\d))")
_GAP_BESIDE_A_WORD = re.compile(r"(?<!\d)-|-(?!\d)")
_DRESSING = re.compile(
    r"(?i)^\D+|[.,]0+$|(?<=\d),(?=\d{3})|(?<=\d)[\W_]*(?:r|v|rev\w*|ver\w*)\W*(?:\d\d?|\b[a-z])?\W*$|"
    r"(?<=\d) ?\(.*\)$|(?<=\d)[ _-]+[a-z]{3,}$"
)
_ROMAN = frozenset({"i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"})
_LONGEST_RUN = 8  # words in an agreement's number
LEGAL_FORM = re.compile(
    r"(?i)[\s,]+(?:inc|incorporated|corp|corporation|co|company|llc|llp|lp|ltd|limited|plc|gmbh|ag|kg|s\.?a\.?s?|sarl|"
    r"k\.?k|sp\. ?z ?o\.? ?o|s\.p\.a|a/s|aps|srl|b\.?v|n\.?v|ab|oy|pty|pte|dac)\b(?!-\w)\.?"
)
_SAME_FORM = dict.fromkeys(("incorporated", "corp", "corporation", "co", "company"), "inc") | {"limited": "ltd"}
_LEGAL_WORDS = frozenset(
    re.findall(
        r"\w+",
        "the and und inc incorporated corp corporation co company llc llp lp ltd limited plc gmbh ag kg se sa sas sarl "
        "srl spa bv nv ab as oy pty pte",
    )
)
_COMPANY_WORDS = _LEGAL_WORDS | {"group", "holdings"}


@lru_cache(maxsize=4096)
def number_key(number: str) -> str:
    """Without case, spacing, dashes, leading zeros or a number sign.

    A gap between digits stays, since 1-23 is not 12-3. One after a year may be left out: 20260013 is 2026-0013.
    """
    folded = number.casefold()
    if "#" in folded or "." in folded or " n" in folded or "№" in folded:
        folded = _NUMBER_SIGN.sub(" ", folded).strip() or folded
    dashed = _SPACING_OR_DASH.sub("-", folded)
    if "20" in dashed:
        dashed = _YEAR_AND_SERIAL.sub(r"\1-", dashed)
    return _GAP_BESIDE_A_WORD.sub("", _LEADING_ZEROS.sub("", dashed)) or dashed


@lru_cache(maxsize=4096)
def bare_number(number: str) -> str:
    """Looser than `number_key`: the same for SO-11, SO_11, 11.0 and "SO-11 Rev 2", which may well be one order."""
    return number_key(re.sub(r"[\W_]+", "-", _DRESSING.sub("", number)))


@lru_cache(maxsize=4096)
def keys_inside(name: str) -> frozenset[str]:
    """The number_key of each run of its words: "MSA-7 (amended)" and MSA_7 contain MSA-7, and MSA-71 does not."""
    words = list(re.finditer(r"[^\W_]+", name))
    runs = (
        name[first.start() : last.end()] for at, first in enumerate(words) for last in words[at : at + _LONGEST_RUN]
    )
    return frozenset(number_key(spelt) for run in runs for spelt in (run, re.sub(r"[_./]", "-", run)))


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """Of a customer, price book or tier schedule: without case or extra spaces."""
    return " ".join(name.casefold().split())


def quotes(message: str, text: str) -> bool:
    """Whether the message opens with the whole text in quotation marks, or with as much of it as fits."""
    opening, key = name_key(message), name_key(text)
    shortened = opening[1:].partition('..." ')
    return bool(key) and (opening.startswith(f'"{key}" ') or bool(shortened[1] and key.startswith(shortened[0])))


def may_be_one_customer(first: str, second: str) -> bool:
    """False if each name has a word that the other lacks, even abbreviated or misspelt, or they are two firms' own."""
    if first == second:
        return True
    return not _are_two_entities(first, second) and _is_a_short_form(first, second)


@lru_cache(maxsize=4096)
def is_a_near_name(first: str, second: str) -> bool:
    """Whether their words differ, and yet one would be taken for a short form or a misspelling of the other."""
    ours, theirs = (sorted(_name_words(name, _LEGAL_WORDS)) for name in (first, second))
    return bool(ours and theirs) and ours != theirs and may_be_one_customer(first, second)


def _are_two_entities(first: str, second: str) -> bool:
    """A name with its legal form is given in full, so Harrow Canada Ltd and Harrow GmbH are not Harrow Ltd."""
    one, other = (LEGAL_FORM.search(name) for name in (first, second))
    if not (one and other):
        return False
    stems = first[: one.start()], second[: other.start()]
    ours, theirs = (_name_words(stem, _LEGAL_WORDS) for stem in stems)
    if len(ours) != len(theirs) and not _is_run_together(ours, theirs):
        return True
    forms, others = _legal_forms(first), _legal_forms(second)
    return (
        not _is_a_short_form(*stems, are_in_full=True)
        or forms.isdisjoint(others)
        or not {"pty", "pte"}.isdisjoint(forms ^ others)
    )


def _legal_forms(name: str) -> set[str]:
    forms = (re.sub(r"\W", "", form).lower() for form in LEGAL_FORM.findall(name))
    return {_SAME_FORM.get(form, form) for form in forms}


def _is_run_together(first: list[str], second: list[str]) -> bool:
    """Whether one is the other's words with no spaces, or their initials."""
    short, long = sorted((first, second), key=len)
    return "".join(short) in ("".join(long), "".join(word[0] for word in long))


def _is_a_short_form(first: str, second: str, *, are_in_full: bool = False) -> bool:
    ours, theirs = sorted((_name_words(first), _name_words(second)), key=len)
    if _is_run_together(ours, theirs):
        return True
    may_be_cut = len(theirs) > 1 or not are_in_full  # Intel Corp is not short for Intelsat Corp
    unmatched = set(theirs) - set(ours)
    others = (word for word in ours if word not in theirs)
    return all(any(_may_be_one_word(word, each, may_be_cut=may_be_cut) for each in unmatched) for word in others)


def _name_words(name: str, left_out: frozenset[str] = _COMPANY_WORDS) -> list[str]:
    plain = "".join(each for each in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(each))
    return [word for word in re.findall(r"[^\W_]+", re.sub(r"[.'’]", "", plain)) if word not in left_out]


def _may_be_one_word(first: str, second: str, *, may_be_cut: bool) -> bool:
    short, long = sorted((first, second), key=len)
    if short.isdigit() or long.isdigit() or _ROMAN.issuperset((short, long)):
        return short == long
    if short[0] != long[0]:  # Eastfield is no slip for Westfield
        return False
    letters = iter(long)
    is_abbreviation = may_be_cut and len(short) <= 5 and all(letter in letters for letter in short)
    return is_abbreviation or (SequenceMatcher(None, short, long).ratio() * 100 >= 85 and _is_one_slip(short, long))


def _is_one_slip(first: str, second: str) -> bool:
    """A letter that is wrong, lost or swapped with the next. Northeast is two slips from Northwest."""
    ours, theirs = first, second
    for _ in ("the start", "the end"):
        same = len(list(takewhile(bool, map(eq, ours, theirs))))
        ours, theirs = ours[same:][::-1], theirs[same:][::-1]
    return max(len(ours), len(theirs)) <= 1 or (len(ours) == 2 and ours == theirs[::-1])
