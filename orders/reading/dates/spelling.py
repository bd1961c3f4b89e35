"""Brings shorthand, typos and odd characters to one spelling, remembering where each character came from."""

import re
import unicodedata
from functools import lru_cache

MONTH_NAMES = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
WEEKDAY_NAMES = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]

_VARIANTS = {
    "business": "biz bus bizness buisness",
    "working": "wkg wrkg wking",
    "week": "wk",
    "weeks": "wks weks weeeks",
    "days": "dys dyas dais",
    "month": "mo mth mnth",
    "months": "mos mths mnths",
    "hours": "hrs hr hour",
    "service": "svc srv serv svce",
    "date": "dt dte",
    "order": "ord ordr oder odrer ordre orde",
    "after": "aftr aft afer afte atfer",
    "before": "b4 bef bfr befor befroe",
    "from": "frm",
    "the": "teh hte",
    "start": "strt strat",
    "later": "latr",
    "early": "erly",
    "calendar": "cal",
    "following": "foll",
    "next": "nxt",
    "tomorrow": "tmrw tmr",
    "yesterday": "yday",
    "schedule": "sched",
    "march": "marhc mrach",
    "april": "apirl aprl arpil",
    "july": "jly",
    "august": "agust augst",
    "february": "febuary feburary",
    "wednesday": "wensday wendsday",
    "friday": "firday fridy",
    "monday": "mondy monady",
    "ninth": "nineth",
    "fortnight": "fortnite",
    "forty": "fourty",
}
_STANDARD = {variant: word for word, variants in _VARIANTS.items() for variant in variants.split()}
# Long enough that a word one slip away is a typo, with the few real words that are not.
_TYPO_TARGETS = [name for name in MONTH_NAMES + WEEKDAY_NAMES if len(name) > 6] + (
    ["business", "fortnight", "following", "calendar", "yesterday", "tomorrow", "fourteen", "thirteen", "twelfth"]
)
_REAL_WORDS = {"fourteenth", "thirteenth", "allowing", "hollowing", "calendars", "fortnights"}
_PUNCTUATION = str.maketrans("‐‑‒–—−’‘`´", "------''''")
_PIECE = re.compile(r"[bB]4\b|[A-Za-z]+|\s+|.", re.DOTALL)


def _one_slip_apart(word: str, target: str) -> bool:
    at = next((i for i, (a, b) in enumerate(zip(word, target, strict=False)) if a != b), min(len(word), len(target)))
    word, target = word[at:], target[at:]
    return target in (word[1:], word[1::-1] + word[2:]) or target[1:] in (word, word[1:])


@lru_cache(maxsize=8192)
def _standard(piece: str) -> str:
    if piece.isspace():
        return "\n" if "\n" in piece else " "
    if not piece.isascii():
        if unicodedata.category(piece) == "Cf":
            return ""
        return unicodedata.normalize("NFKC", piece.translate(_PUNCTUATION)).lower()
    word = piece.lower()
    if len(word) > 5 and word not in _REAL_WORDS and word.removesuffix("s") not in WEEKDAY_NAMES:
        return next((target for target in _TYPO_TARGETS if _one_slip_apart(word, target)), _STANDARD.get(word, word))
    return _STANDARD.get(word, word)


def normalise(text: str) -> tuple[str, list[tuple[int, int]]]:
    """Lower-case standard text, and for each of its characters the span of `text` that gave it."""
    pieces: list[str] = []
    origins: list[tuple[int, int]] = []
    for match in _PIECE.finditer(text):
        piece = _standard(match[0])
        # A line break inside a sentence is only wrapping; one before a capital or a figure may end a thought.
        if piece == "\n" and not _ends_a_thought(text, match):
            piece = " "
        pieces.append(piece)
        origins += [match.span()] * len(piece)
    return "".join(pieces), origins


def _ends_a_thought(text: str, gap: re.Match[str]) -> bool:
    following = text[gap.end() : gap.end() + 3]
    wrapped_date = text[gap.start() - 1 : gap.start()].isdigit() and any(
        name.startswith(following.lower()) for name in MONTH_NAMES
    )
    return not (following[:1].islower() or wrapped_date)
