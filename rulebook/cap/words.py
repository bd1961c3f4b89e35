"""Text as sentences of plain tokens, with every spelling of money, a duration or a date made one token."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

_NUMBER_WORD = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|"
    "seventeen|eighteen|nineteen|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety|hundred|thousand|million|dozen"
)
_MONTH = (
    "january|february|march|april|june|july|august|september|october|november|december|"
    "jan|feb|mar|apr|jun|jul|aug|sept|sep|oct|nov|dec"
)
_CURRENCY_CODE = "usd|eur|gbp|jpy|chf|cad|aud|nzd|sgd|inr|sek|nok|dkk|cny|brl|mxn|zar"
_CURRENCY_WORD = "dollars?|bucks?|euros?|pounds?|quid|cents?|pence|penn(?:y|ies)|yen|francs?|rupees?|kron[oe]r|grand"
_SOME = r"(?:NUM|FACTOR|LARGE|an?|a few|few|a couple of|a couple|several|half an?)"

# In order. Placeholders are upper case, and nothing else is by then.
_REWRITES = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\bcan't\b|\bcannot\b", "can not"),
        (r"\bwon't\b", "will not"),
        (r"n't\b", " not"),
        (r"\blet's\b|\blet us\b", "lets"),
        (r"'ll\b|\b(?:going to|gonna)\b", " will"),
        (r"'ve\b", " have"),
        (r"'m\b", " am"),
        (r"'re\b", " are"),
        (r"'d\b", " would"),
        (r"\b(it|that|there|this|what|here)'s\b", r"\1 is"),
        (r"'s\b", ""),
        (r"\bpl[sz]\b|\bkindly\b", "please"),
        (r"\b(re|co|auto|de|un)-(?=[a-z])", r"\1"),
        (r"\b(lines?|rows?|clause|schedule|renewal|l|c)[ -]?\d{1,3}\b(?![.,]\d)", r"\1"),
        (r"\bl\b", "line"),
        (  # the figures of a reference are no money
            rf"(?:\b(?!(?:{_CURRENCY_CODE})-)[a-z]{{1,4}}-(?!20[23]\d\b)|(?<=exception ))\d{{4,}}\b(?![.,]\d)",
            "NUM",
        ),
        (r"\badd[- ]ons?\b", "addon"),
        (r"\bprice book\b", "schedule"),
        (r"\b(?:credit|debit) (?:note|memo)", "memo"),
        (r"\b(?:at issue|in question)\b", "in dispute"),
        (r"\b(?:on the house|no (?:extra )?(?:charge|cost)|for nothing)\b", "free"),
        (r"\b(?:green light|go-ahead|thumbs up|all-clear|sign-off)\b", "approval"),
        (r"\b(?:recommendation|verdict|order)(?: is|:| of) (?:reprice|pass)\b", "verdict"),
        (r"\bon hold\b", "paused"),
        (r"\bextended (amount|figure|total|column|price)", r"\1"),
        (r"\b\d{4}-\d\d-\d\d\b|\b\d\d?/\d\d?(?:/\d{2,4})?\b|\b\d\d?(?:st|nd|rd|th)\b|\bq[1-4]\b", " DATE "),
        (rf"\b(?:\d\d? )?(?:{_MONTH})\b(?: \d\d?\b)?(?:,? 20\d\d)?|\b\d\d? may\b(?: 20\d\d)?|\bmay \d\d?\b", " DATE "),
        (r"\b(in|to|until|of|since|by|from|early|late) may\b", r"\1 DATE "),
        (r"\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b|(?<![$£€¥₹\d,.])\b20[23]\d\b(?![.,]\d)", " DATE "),
        (r"DATE(?:\s+(?:of\s+)?DATE)+", "DATE"),
        (r"(?<![\d$£€¥₹])0?\.\d+\b|\b1\.0000\b", " FACTOR "),
        (r"\d[\d,]*\.\d\d\b|\d[\d.]*,\d\d\b|\d+(?:,\d{3})+|\d+(?:\.\d+)?[km]\b|\d{4,}", " LARGE "),
        (r"\d+(?:[.,]\d+)?", " NUM "),
        (r"\b(this|that|the|new|which|no) one\b", r"\1 thing"),
        (r"\b(?:hundred|thousand|million)\b", " LARGE "),
        (rf"\b(?:{_NUMBER_WORD})\b", " NUM "),
        (r"[\s-]+", " "),
        (r"(?:(?:an?|NUM|LARGE) (?:and )?)*LARGE(?: (?:and )?(?:NUM|LARGE))*", "LARGE"),
        (r"NUM(?: NUM| and a half| point NUM)+", "NUM"),
        (rf"{_SOME} ?(?:%|per ?cent\b|pct\b|(?:percentage )?points?\b)", " PERCENT "),
        (
            rf"\b{_SOME}(?: (?:more|extra|further|full|whole|calendar|business|additional))?"
            r" (?:days?|weeks?|wks?|fortnights?|months?|mos?|quarters?|years?|yrs?)\b",
            " DURATION ",
        ),
        (rf"(?:(?:\b[a-z]{{1,2}})?[$£€¥₹]|\b(?:{_CURRENCY_CODE})) ?(?:NUM|LARGE|FACTOR)", " MONEY "),
        (rf"\b{_SOME} ?(?:us )?(?:(?:{_CURRENCY_WORD}|{_CURRENCY_CODE})\b|[$£€¥₹])|LARGE", " MONEY "),
        (r"MONEY(?:\s+(?:and\s+)?MONEY)+", "MONEY"),
    )
)
_PUNCTUATION = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "—": " ; ", "–": "-", "*": " ", "`": " "})
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\bapprox\.)\s+|\n+")
_QUOTATION = re.compile(r'"[^"]{1,400}"|(?<![a-z])\'[^\']{1,400}\'(?![a-z])')
_ATTRIBUTION = re.compile(r"\b(?:say|said|writ|wrote|read|ask|note|narrative|word|phrase|text|comment|email|limit)")
# A verdict's name, unless it is used as a verb, as in "REPRICE the line".
_VERDICT = re.compile(
    r"\b(?:(?<!\bto )(?<![Pp]lease )(?:REPRICE|PASS|TIES)(?! (?i:the|it|this|that|them|lines?|to|at|all|every\w*)\b)"
    r"|(?:TERM|ADDON|UNIT|PRORATION|EXTENDED|REDUCTION)(?:-[A-Z]+)+)\b"
)
_TOKEN = re.compile(r"[A-Z]+|[a-z]+|[,;:?=]")
_LONGEST_SENTENCE = 600  # characters; a longer one is judged in overlapping parts


def sentences(text: str) -> Iterator[list[str]]:
    if not text.isupper() or " " not in text.strip():  # in shouted text, capitals mark nothing
        text = _VERDICT.sub("verdict", text)
    decomposed = unicodedata.normalize("NFKD", text).translate(_PUNCTUATION).lower()
    # Accents and invisible characters would otherwise split a word in two.
    plain = "".join(char for char in decomposed if unicodedata.category(char) not in ("Mn", "Cf"))
    for sentence in _SENTENCE_BREAK.split(_without_attributed_quotations(plain)):
        for at in range(0, max(1, len(sentence) - _LONGEST_SENTENCE // 2), _LONGEST_SENTENCE // 2):
            part = sentence[at : at + _LONGEST_SENTENCE]
            for pattern, replacement in _REWRITES:
                part = pattern.sub(replacement, part)
            if tokens := _TOKEN.findall(part):
                yield tokens


def _without_attributed_quotations(text: str) -> str:
    """Someone else's words are evidence. Quotation marks alone, with nobody named, excuse nothing."""
    without = _QUOTATION.sub(" QUOTATION ", text)
    return without if _ATTRIBUTION.search(without) else text


# fmt: off
_IRREGULAR = {
    "paid": "pay", "sent": "send", "gave": "give", "given": "give", "made": "make", "took": "take", "taken": "take",
    "brought": "bring", "kept": "keep", "held": "hold", "wrote": "write", "written": "write", "said": "say",
    "told": "tell", "got": "get", "went": "go", "gone": "go", "ran": "run", "froze": "freeze", "frozen": "freeze",
    "withdrawn": "withdraw", "withdrew": "withdraw", "forgiven": "forgive", "forgave": "forgive", "wound": "wind",
    "threw": "throw", "thrown": "throw", "found": "find", "began": "begin", "begun": "begin", "came": "come",
    "shown": "show", "seen": "see", "slid": "slide", "overridden": "override", "overrode": "override",
}
# fmt: on


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """Crude, but the same for every form of a verb."""
    if word in ("note", "notes", "noted"):
        return "note"  # or it would be "not"
    word = _IRREGULAR.get(word, word)
    word = re.sub(r"(?<=..)ie[sd]$", "y", word)
    word = re.sub(r"(?<=..)(?<!e)ed$|(?<=...)ing$|(?<=..)(?<![su])s$", "", word)
    return re.sub(r"([b-z])\1$", r"\1", re.sub(r"(?<=..)e$", "", word)).replace("iz", "is")


def is_past(word: str) -> bool:
    return word in _IRREGULAR or (word.endswith("ed") and not word.endswith("eed"))


def is_bare(word: str) -> bool:
    return not is_past(word) and not re.search(r"(?<![su])s$|...ing$", word)
