"""The figures and currencies that a piece of text mentions, and whether each stands as an entry or in a sentence."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from orders.intake.accounting.labels import (
    CHARGES,
    MAY,
    SERVICE,
    Meaning,
    meaning_of,
    prices_work,
    words_of,
)
from orders.intake.values.dates import DATE, parse_date
from orders.intake.values.figures import SIGN, Figure, common_currency, parse_currency, parse_figure
from orders.intake.values.text import tidy
from rulebook.engine.money import MINOR_PLACES

_NAMES = {
    "euro": "EUR", "sterling": "GBP", "pound": "GBP", "pounds sterling": "GBP", "british pound": "GBP", "yen": "JPY",
    "dollar": "$", "us dollar": "USD", "u.s. dollar": "USD", "united states dollar": "USD", "canadian dollar": "CAD",
    "australian dollar": "AUD", "new zealand dollar": "NZD", "singapore dollar": "SGD", "hong kong dollar": "HKD",
    "japanese yen": "JPY", "swiss franc": "CHF", "franc": "CHF", "rupee": "INR", "indian rupee": "INR", "yuan": "CNY",
    "renminbi": "CNY", "rmb": "CNY", "krona": "SEK", "kronor": "SEK", "kroner": "kr", "peso": "MXN", "reais": "BRL",
    "rand": "ZAR", "zloty": "PLN", "dirham": "AED", "shekel": "ILS", "mexican peso": "MXN", "swedish krona": "SEK",
}  # fmt: skip
# Codes that are also words or common abbreviations count only beside the word "currency".
_ALSO_WORDS = "ALL AMD BAM BOB BSD COP CRC CUP CVE DOP ERN ETB GEL KGS MAD MDL MOP PEN PHP RON RSD SCR SDG SOS SRD SSP"
_ALSO_NAMES = ("sterling", "rand", "franc", "yuan", "yen", "pound", "kr")  # of a person or a town, after a comma
_CODES = sorted(MINOR_PLACES.keys() - {*_ALSO_WORDS.split(), "SVC", "TOP", "TRY", "TMT", "TTD", "WST"})
_CODE = rf"(?:{'|'.join(_CODES)}|(?i:usd|eur|gbp|chf|jpy|aud))"
_NAME = "(?i:(?:{})s?)".format("|".join(map(re.escape, sorted(_NAMES, key=len, reverse=True))))
_UNIT = rf"(?<![^\W\d])(?:{_CODE} ?[$€£¥]|{_CODE}|{_NAME}|{SIGN})(?![^\W\d])|[$€£¥]"
_CURRENCY = re.compile(_UNIT)
_LAST_WORDS = {name.split()[-1] + plural for name in _NAMES for plural in ("", "s")}
_CURRENCY_WORDS = frozenset({*map(str.lower, _CODES), *_LAST_WORDS, "kr", "$"})
_WORD_OR_DOLLAR = re.compile(r"[a-z]+|\$")
_NUMBER = r"\d{1,3}(?: \d{3})+[.,]\d\d|\d(?:[\d.,'’]{0,30}\d)?"
_FIGURE = re.compile(
    rf"(?P<minus>(?<![\w)])[-−–(])?(?:(?<!\w-)(?P<before>{_UNIT}) ?(?P<inner>[-−–(])?|(?<![\w#/.,])(?<!\w[-:]))"
    rf"(?P<digits>(?>{_NUMBER}))(?:(?P<percent> ?(?:%|(?i:pct|per ?cent)\b))|(?P<scale>[kKmM]\b)?"
    rf"(?:[.,]-)?(?: ?(?P<after>{_UNIT})(?! ?\d)|(?(before)|(?![\w/]|[-:]\w))))"
)
# Nine digits or more, grouped as no amount is: led by a zero or a country's code, or ending in a group of four.
TELEPHONE = re.compile(
    r"(?<![\w.,$€£])(?=(?:[ ()+-]{0,2}\d){9})(?:(?:\(?0\d{1,4}\)?|\+\d{1,3}(?= \S+ \d))(?: \(?\d{1,8}\)?){2,5}|"
    r"(?:1 )?\(?\d{3}\)? \d{3}[ -]\d{4})(?![.,]?\d)"
)
_NOT_A_FIGURE = re.compile(
    rf"(?<![\w.,$€£])(?:{DATE})(?![\w]|[.,]\d)|{TELEPHONE.pattern}|\S{{1,64}}@\S+|https?://\S+"
    r"|(?i:\b(?:clause|section|article|schedule|version|release|rev|page|v|cl)\.? ?|§ ?)\d+(?:\.\d+)*(?![\d,])"
    r"|(?i:\b(?:annex|appendix|exhibit) \d\d?|\bext\.? ?\d{2,5})(?![.,]?\d)"
)
_CELL_GAP = re.compile(r"\s*[\t|·•]\s*|\s{2,}|\s?\.{3,}\s?")
_SENTENCE_END = re.compile(
    r"(?<=[\w)%€]{2}[.!?;])(?<!incl\.)(?<!excl\.)(?<!Disc\.)\s(?=[A-Z])(?!Yes\b)|;\s|"
    # Remarks on rows of their own arrive with only a space between them.
    r"(?<=[a-z]{2}ed) (?=(?:Set-?up|Onboarding|Implementation|Shipping|Training|Cancell?ed|Please|Add|Plus|Also)\b)"
)
_PER_UNIT = re.compile(r"(?i)(?<=\d) ?/ ?(?=seat|user|unit|licen)")
_OPTIONAL = re.compile(r"(?i)\boptional ")
_STILL_OFFERED = re.compile(
    r"(?i)\b(?:not|no|never|if|unless|when|once|may|can|could|be|available|declined|offer\w*|request|later)\b|n['’]t|"
    r"[☐□]|\[ *\]"
)
_TAKEN = r"\b(?:selected|accepted|chosen?|took|taken|purchase[sd]|ordered|bought|added|elected|confirmed)\b"
_ONLY_LISTED = re.compile(  # as in "Optional onboarding: $900" and "Onboarding is optional"
    rf"(?i)(?!.*{_TAKEN})"
    r"(?:(?:.*[:(,.]|\W*(?:an?|the|our))?\W*optional |.*\b(?:is|are|remains?)(?: an?| \w+ly)? optional )"
)
_TICK = r"(?:[☒☑✓✔]|[\[(]x[\])])"
_TICKED = re.compile(
    rf"(?i){_TICK}(?! ?(?:no|not|declined?)\b)|(?<![☐□\]] )\byes ?{_TICK}|(?:^|[\t:?–—-]|  ) ?(?:yes|y)(?:$|[.,])"
)
_PIECE = re.compile(r".{1,600}(?:\s|$)|.{600}", re.DOTALL)
_VERB = re.compile(
    r"\b(?:is|are|was|were|be|been|will|shall|may|must|can|cannot|would|should|has|have|had|if|than|please|we|they|"
    r"appl(?:y|ies)|exceeds?|carr(?:y|ies)|stays?|remains?|accrues?|incurs?|bears?|agrees?|agreed|approved|asked|"
    r"asks|wants?|promised|requested|includes|covers|pays|paid|costs|comes|maintains)\b",
    re.IGNORECASE,
)
_LEADS_ON = re.compile(r"\b(?:of|at|to|for|than|over|under|above|below|by|or|and|about|from|an?|the)\s*$", re.I)
_COMPARES = re.compile(
    r"\b(?:than|over|under|above|below|equals?|equal to|up to|from|at least|at most)\W*$", re.IGNORECASE
)
_FEE_OF = re.compile(r"\b(?:fee|charge) of $", re.IGNORECASE)
_CLAUSE_ENDS = r"(?=\s*(?:$|[.,;)](?!\d)|extra\b|on top\b))"  # so the number counts nothing
_THOUSANDS_FOR_WORK = re.compile(rf"(?i)k (?:for )?{SERVICE}(?: fee| charge| added|{_CLAUSE_ENDS})")
_ON_TOP = re.compile(r"(?i)(?:^\W*\+ ?|\b(?:plus|add|also) )[$€£]|\dk (?:\w+ ){0,3}(?:on top|fee|to be added)\b")
_DAY_AND_MONTH = re.compile(r"[0-3]?\d\.(?:0[1-9]|1[0-2])")
_MEASURE = re.compile(r" ?(?:hours?|hrs|days?|months?|years?|times|x|GB|TB|users?|seats?|units?|am|pm)\b")
_CLAUSE_NUMBER = re.compile(r"^\s*[12]?\d\.\d\d\.?(?=\s+[A-Z][a-z]\D*$|\s+[A-Z][a-z].*\.$)")
_LINE = re.compile(rf"\d[\s;,|]+(?:{DATE})[\s;,|]+(?:{DATE})[\s;,|]+\W{{0,2}}\d")
SHEET_ERROR = re.compile(r"#[A-Z/0_]+[!?]|#N/?[AV]|#{3,}|Err:\d{3}")
_NO_FIGURE_YET = re.compile(rf"{SHEET_ERROR.pattern}|TB[ACD]|\W*\d[\d.,]*[OolI][\dO.,]*|.*\b(?:hundred|thousand)\b.*")
_AMOUNT_AS_A_DATE = re.compile(r"(?!1900-01-01)19[0-6]\d-\d\d-\d\d(?: [\d:]{8})?")  # bar the usual date for "none"
_CONDITION = re.compile(
    rf"\b(?:if|unless|{MAY}|might|would|should|when|where|per|each|any|every|late|overdue|unpaid|interest|exceed\w*|"
    r"liab\w+|limit\w*|cap|capped|up to|waive\w*|free|no|not|never|includ\w+|already|previous\w*|earlier|last|was|"
    r"were|had|separate order|another order|renewal|next|future|optional|available|minimum|"
    r"annual\w*|a (?:month|year)|separately|from)\b|\d ?/ ?(?:hr|hour)\b",
    re.IGNORECASE,
)
# Here "includes" and "each" set no condition: the order itself is said to hold more than its lines.
_HOLDS_MORE = re.compile(
    r"\b(?:order|quote|amendment) also (?:includes|covers|adds)\b|"
    r"\binclud(?:es|ing) an? (?:extra|additional|further) (?:\S+ ){0,3}(?:fee|charge)\b",
    re.IGNORECASE,
)
_INCLUDES_OR_EACH = re.compile(r"\b(?:includ\w+|each|per)\b", re.IGNORECASE)
_TAKEN_OFF = re.compile(
    r"^(?:less|minus)\b(?! than)|\b(?:credit|rebate)\b.{0,30}\b(?:on|to|against|off) this (?:order|quote)\b",
    re.IGNORECASE,
)
_ADDED_CHARGE = re.compile(
    rf"\b(?:one[- ](?:time|off)|{SERVICE}|surcharge)\b|"
    r"\b(?:plus|also|additional|in addition|on top|extra|add)\b.*\b(?:fee|charge)|"
    r"\b(?:invoice|bill|charge|pay)\w* (?:\w+ ){0,3}(?:additional|extra|further)\b|"
    r"\balso (?:be )?(?:invoice|bill|charge|pay)|\b(?:is|are|will be) (?:deducted|added to th\w+ (?:order|invoice))",
    re.IGNORECASE,
)
_APPLIED_SHARE = re.compile(
    r"\b(discount|rebate|surcharge|fee|charge)\b(?:.{0,40}\b(?:applies|(?:is|be) (?:added|deducted)|will apply|"
    r"(?:will|to) be applied)|"
    r".{0,60}\b(?:due|payable|invoiced|billed|charged) with this (?:order|quote))\b",
    re.IGNORECASE,
)
_BILLED_SHARE = re.compile(
    r"(?i)\b(?:is|are|be) (billed|charged|invoiced) at \S+ ?% of (?:the|this) (?:fees|order|total)"
)
_SUBJECT_TO_A_SHARE = re.compile(
    r"(?i)\W*(?:(?:this |the )?(?:order|quote) is )?subject to an? \S+ ?% "
    r"(?:\w+ ){0,2}(discount|surcharge|fee|charge)\b"
)
_EVERY_INVOICE = re.compile(r"(?i)\b(?:each|every|any) (?:invoice|order)\W*$")
_OF_THE_RECORD = re.compile(r"\b(?:list|contract\w*|agreement|standard|usual|partner|volume|tier\w*)\b", re.IGNORECASE)
_LEADING_PLUS = re.compile(r"\s*(?:plus|add|\+)\s*$", re.IGNORECASE)
_STATED_TOTAL = re.compile(
    r"\b(?:order total|grand total|(?:total|amount|balance) (?:\w+ ){0,2}(?:due|payable|(?:for|of) this order)|"
    r"total(?= (?:is|comes to)\b)|please pay|pay a total|(?:order|quote) (?:comes to|totals|amounts to)|"
    r"(?:agrees to|shall|will) pay (?=\W{0,3}\d\S* (?:on|upon|at) sign))",
    re.IGNORECASE,
)
_PRICED_THINGS = r"amounts?|prices?|pricing|fees|charges|figures|values|rates|totals?|quote|order|deal|invoice|billing"
_CURRENCY_STATEMENT = re.compile(
    r"\b(?:currenc(?:y|ies)|währung|devise)\b|\b(?:amounts?|prices?|pricing|fees|charges|figures|values|totals?|sums|"
    r"bill\w*|invoic\w+|pay\w*|paid|quoted?|stated|charged|priced|expressed|denominated|order|deal|beträge|preise|montants)"
    r"\b.{0,60}\b(?:in|en|are)\b|"
    r"\b(?:(?:this|these|it|they|all|everything|both) (?:is|are)|should be)(?: all| actually| really)?(?: in)? \S+$|"
    r"^all in \S+$|^\S+,? not \S+$|"
    rf"^(?:\w+ ){{0,2}}(?:{_PRICED_THINGS}|pays|paying|priced|quoted|billed|invoiced)\W+{_CODE}(?: \w+)?\W*$|"
    rf"^(?:\w+ ){{0,3}}(?:{_CODE}|{_NAME})[ -](?:denominated\b|(?:{_PRICED_THINGS})(?: \w+)?\W*$)",
    re.IGNORECASE,
)
_WHOSE_DOLLARS = re.compile(r"(?i)\bdollars?(?: \w+)? (?:are|is|means?) ([a-z. ]{2,11}?)(?: dollars?)?(?=\.?$|[.,;] )")
_DEFINES_THE_DOLLAR = re.compile(
    r"""(?i)(?:\$|\bdollars?)["”']?(?: [a-z]+){0,5}? (?:are|is|means?|refers?|denotes?|be)(?: references?)?(?: to)? """
    rf"(?:the )?((?:[a-z.]+ ){{1,2}}dollars?|{_CODE})\b"
)
_LEADS_TO_A_CURRENCY = re.compile(
    rf"(?i)(?:\b(?:in|en|are|is|currency|payment|invoicing|pays|{_PRICED_THINGS})\W+|\(|[,:–—|/-] |^)$"
)
_CODE_AFTER_LABEL = re.compile(r"(?i:currency)(?: code)?\W+([A-Z]{3})\W*$")
_LABELS_A_CURRENCY = re.compile(r"(?i)\W*(?:\w+ )?currency(?: code)?(?::|\t|  )(?!.* or ).{0,40}$")
_BOX = re.compile(r"([☒☑✓✔]|[\[(][xX][\])])|[☐□]|[\[(] *[\])]")
_LABELS_A_NOTE = re.compile(r"(?i)^\W*(?:\w+ )?(?:notes?|comments?|remarks?|memo|instructions)(?::|\t|  )")
_MAY_CONCERN_MONEY = re.compile(r"\d[.,]\d\d|fee|charge|total|currency|discount|rebate")
_SOME_WORDS = re.compile(r"[a-z] [a-z]+ [a-z]+ [a-z]")
APPLIED_DISCOUNT = "applied discount"
_CREDIT = re.compile(r"([^-−(]{0,30}\d[.,]\d\d) ?(?:CR|Cr)\.?")
_RATE_OF_EXCHANGE = re.compile(r"(?i)\b(?:exchange|fx|conversion) rate")  # it picks neither of its currencies
_WAS_AND_NOW = re.compile(r"(?i)(?<=\bwas )\S+ now\b")
_DIGIT = re.compile(r"\d")
_CENTS = re.compile(r"\d[.,]\d\d")
_OF_ACCOUNT = (Meaning.TOTAL, Meaning.SUBTOTAL, Meaning.TAX, Meaning.DISCOUNT, Meaning.CHARGE)


class Entry(NamedTuple):
    """A figure that is given as an item of account, with the words that name it."""

    label: str
    figure: Figure
    is_percent: bool = False
    is_money: bool = True  # it has a currency, cents or grouped thousands
    stands_alone: bool = True  # in a cell of its own
    rate: Decimal | None = None  # a percentage within the label
    sentence: str = ""  # that it was found in

    @property
    def meaning(self) -> Meaning:
        return meaning_of(self.label)

    @property
    def values(self) -> set[Decimal]:
        """Under either decimal mark."""
        return {value for value in (self.figure.with_point, self.figure.with_comma) if value is not None}

    @property
    def value(self) -> Decimal:
        return max(self.values, key=abs)


def cells_in(text: str) -> list[str]:
    return [cell for piece in _CELL_GAP.split(text.strip()) if (cell := tidy(piece))]


@lru_cache(maxsize=4096)
def lone_figure(label: str, text: str) -> Entry | None:
    """The entry, if the text is one figure and nothing else."""
    if figure := parse_figure(text):
        return Entry(label, figure, is_money=bool(figure.currency or re.search(r"\d[.,' ]\d\d", text)))
    if (credit := _CREDIT.fullmatch(text)) and (figure := parse_figure(f"-{credit[1]}")):
        return Entry(label, figure)
    found = _FIGURE.fullmatch(text.strip("*=: ").removesuffix(")"))
    if found and found["scale"] and _CENTS.search(text):  # as in 854.70k, which is not 854.70
        return _scaled(_entry(label, found, stands_alone=True), found["scale"])
    return _entry(label, found, stands_alone=True) if found else None


def _scaled(entry: Entry | None, scale: str) -> Entry | None:
    if not entry:
        return None
    point, comma = (each and each.scaleb(3 if scale in "kK" else 6) for each in entry.figure[:2])
    return entry._replace(figure=Figure(point, comma, entry.figure.currency))


def _names_a_currency(text: str) -> bool:
    """The pattern is slow, so most text is turned away by its words."""
    if text.isascii() and _CURRENCY_WORDS.isdisjoint(_WORD_OR_DOLLAR.findall(text.lower())):
        return False
    return bool(_CURRENCY.search(text))


@lru_cache(maxsize=4096)
def is_mere_prose(text: str) -> bool:
    """A quick test that spares most narratives a search: one cell of words, with no amount, fee or currency."""
    lower = text.lower()
    return bool(text.isascii() and text.isprintable() and _SOME_WORDS.search(lower)) and not (
        _MAY_CONCERN_MONEY.search(lower) or "  " in text or "|" in text or "..." in text or _names_a_currency(text)
    )


@lru_cache(maxsize=1024)
def entries_in(text: str) -> tuple[Entry, ...]:
    """Figures in sentences are left out, unless the sentence plainly adds a charge or states the order's total."""
    if not _DIGIT.search(text):
        return ()
    entries: list[Entry] = []
    label, is_used = "", False
    for cell in cells_in(_CLAUSE_NUMBER.sub("", text, 1) if len(text) < 1000 else text):
        if parse_date(cell) and not cell.replace(".", "").replace(",", "").isdigit():
            continue
        if entry := lone_figure(label, cell):
            entries.append(entry._replace(rate=_rate_in(label)))
            is_used = True
            continue
        for sentence in sentences_in(_NOT_A_FIGURE.sub(" ", cell)):
            entries += _entries_of(sentence, "" if is_used else label)
        label, is_used = cell if is_used or meaning_of(cell) is not Meaning.UNKNOWN else f"{label} {cell}"[-300:], False
    priced = {entry.label for entry in entries if entry.is_money}  # beside an amount, a whole number is a quantity
    return tuple(entry for entry in entries if entry.is_money or entry.is_percent or entry.label not in priced)


def sentences_in(text: str) -> Iterable[str]:
    """Each once. A very long one is cut up, so that the time taken grows only with the text's length."""
    pieces = (piece for each in _SENTENCE_END.split(with_rates_spelt(text)) for piece in _PIECE.findall(each))
    return dict.fromkeys(without_spent_option(piece).strip() for piece in pieces)


def without_spent_option(sentence: str) -> str:
    """ "Optional" excuses only what is still on offer."""
    if "ptional" not in sentence:
        return sentence
    is_on_offer = (_STILL_OFFERED.search(sentence) or _ONLY_LISTED.match(sentence)) and not is_ticked(sentence)
    return sentence if is_on_offer else _OPTIONAL.sub("", sentence)


def is_said_to_be_taken(option: str) -> bool:
    return bool(re.search(rf"(?i)\b(?:customer|client|they)(?: ha[sve]+)? {_TAKEN}", option)) and not (
        _STILL_OFFERED.search(option)
    )


def is_ticked(text: str) -> bool:
    """Whether a box in it is ticked, or it is answered Yes."""
    return bool(_TICKED.search(text))


def with_rates_spelt(text: str) -> str:
    """So that 180/seat is a price, and no count of seats."""
    return _PER_UNIT.sub(" per ", text) if "/" in text else text


def _entries_of(text: str, cell_before: str) -> Iterator[Entry]:
    figures = list(_FIGURE.finditer(text))
    amounts = [found for found in figures if _is_money(found)]
    if not amounts:  # a percentage, else a whole number that ends the text
        amounts = [each for each in figures if each["percent"]] or [
            each
            for each in figures[-1:]
            if not text[each.end() :].strip(".) ") or _FEE_OF.search(text[: each.start()][-20:])
        ]
    start, is_prose = 0, bool(_VERB.search(text)) and len(words_of(text)) > 2
    for found in amounts:
        before, after = text[max(start, found.start() - 300) : found.start()], text[found.end() : found.end() + 300]
        start = found.end()
        label = before if words_of(before) and not found["percent"] else f"{before} {after}"
        is_listed = before.rstrip().endswith((":", "=")) and not after.strip(".) ")
        is_led_to = _COMPARES.search(before) or (_LEADS_ON.search(before) and len(words_of(f"{before} {after}")) > 3)
        if not is_listed and (is_prose or is_led_to or len(words_of(after)) > 6):
            if found["percent"]:
                label = _share_applied(text)
            else:
                label = _claim_of(text) if _is_money(found) or _FEE_OF.search(before) else ""
            if not label:
                continue
        elif _LEADING_PLUS.search(before[-8:]) and meaning_of(after) is Meaning.CHARGE and not _CONDITION.search(after):
            label = after
        elif found["percent"] or meaning_of(f"{label} {after}") is Meaning.INFORMATION:
            label = f"{cell_before} {before} {after}"
        if entry := _entry(label if words_of(label) else cell_before, found, stands_alone=False):
            yield entry._replace(rate=_rate_in(before + after), sentence=text)


def amounts_in(text: str) -> Iterator[Entry]:
    """Every amount of money that stands among words, whatever they say."""
    if not (_CENTS.search(text) or (_DIGIT.search(text) and _names_a_currency(text))):
        return
    for cell in cells_in(_CLAUSE_NUMBER.sub("", text, 1)):
        for sentence in sentences_in(_NOT_A_FIGURE.sub(" ", cell)) if not lone_figure("", cell) else ():
            for found in filter(_is_money, _FIGURE.finditer(sentence)):
                is_talk = found["scale"] and not _THOUSANDS_FOR_WORK.match(sentence, found.start("scale"))  # "$90k"
                is_talk = is_talk and not _ON_TOP.search(sentence[max(found.start() - 12, 0) : found.end() + 30])
                is_replaced = _WAS_AND_NOW.match(sentence, found.start())
                entry = None if is_talk or is_replaced else _entry("", found, stands_alone=False)
                entry = _scaled(entry, found["scale"]) if found["scale"] else entry
                if entry and entry.value and (entry.figure.currency or entry.value.as_tuple().exponent == -2):
                    yield entry._replace(sentence=sentence)


@lru_cache(maxsize=8)
def _claim_of(sentence: str) -> str:
    if _HOLDS_MORE.search(sentence) and not _CONDITION.search(_INCLUDES_OR_EACH.sub("", sentence)):
        return "charge"
    if _CONDITION.search(sentence):
        return ""
    if _STATED_TOTAL.search(sentence):
        return "total"
    return "charge" if _ADDED_CHARGE.search(sentence) or _TAKEN_OFF.search(sentence) else ""


def _share_applied(sentence: str) -> str:
    """What a percentage is, where the sentence applies it outright and it is not one that the records give."""
    found = _APPLIED_SHARE.search(sentence) or (not _names_tax(sentence) and _BILLED_SHARE.search(sentence))
    found = found or _SUBJECT_TO_A_SHARE.match(sentence)
    if not found or _CONDITION.search(_EVERY_INVOICE.sub("", sentence)) or _OF_THE_RECORD.search(sentence):
        return ""
    return APPLIED_DISCOUNT if found[1].lower() in ("discount", "rebate") else "charge"


def _names_tax(sentence: str) -> bool:
    return any(meaning_of(word) is Meaning.TAX for word in words_of(sentence))


def _is_money(found: re.Match[str]) -> bool:
    if found["percent"] or found["before"] or found["after"]:
        return not found["percent"]
    rest = found.string[found.end() : found.end() + 9]
    if re.fullmatch(r"(?:\d+|\d{1,3}(?:[.,'’ ]\d{3})+)[.,]\d\d", found["digits"]):
        is_a_version = rest.startswith("+ ") and rest[2:3].islower()  # as in "0.30+ only"
        return not is_a_version and not _MEASURE.match(rest) and not _DAY_AND_MONTH.fullmatch(found["digits"])
    counts_something = re.match(r" ?(?!(?:per|each|for|in|due|a|off|net|plus|one)\b)[A-Za-z]", rest)
    return bool(re.fullmatch(r"\d{1,3}(?:,\d{3})+", found["digits"])) and not counts_something


def _entry(label: str, found: re.Match[str], *, stands_alone: bool) -> Entry | None:
    is_negative = (found["minus"] or found["inner"] or "(") != "("
    if not (figure := parse_figure("-" * is_negative + found["digits"])):
        return None
    before, after = (currency_named(found[side] or "") for side in ("before", "after"))
    figure = figure._replace(currency=common_currency(before, after) or after)  # as in $650 CAD
    return Entry(label.strip(), figure, bool(found["percent"]), _is_money(found), stands_alone)


def _rate_in(label: str) -> Decimal | None:
    rate = re.search(r"(?<![\d.,])(\d{1,2}(?:[.,]\d{1,4})?) ?%", label)
    return Decimal(rate[1].replace(",", ".")) if rate else None


def names_a_charge(entry: Entry) -> bool:
    """True of "Onboarding fee 400", but not of "Harrow Freight, OH 44719"."""
    words = words_of(entry.label)
    if prices_work(words, entry.value):
        return True
    return entry.meaning is Meaning.CHARGE and (words[-1] in CHARGES or not {"fee", "fees"}.isdisjoint(words))


def currency_named(text: str) -> str:
    """The code or shared sign, if the text is a currency and nothing else."""
    if not _CURRENCY.fullmatch(text.partition(" - ")[0]):
        return ""
    return _NAMES.get(text.lower()) or _NAMES.get(text.lower().removesuffix("s")) or parse_currency(text) or ""


@lru_cache(maxsize=1024)
def currencies_in(text: str, *, is_heading: bool) -> tuple[str, ...]:
    """Those that the text says its amounts are in. A heading or a title need only name one."""
    if found := _CODE_AFTER_LABEL.search(text[-100:]):
        return (found[1],) if found[1] in MINOR_PLACES else ()
    if only := currency_named(text.strip(". ")):
        return (only,)
    named: list[str] = []
    text = _DEFINES_THE_DOLLAR.sub(r"amounts are in \1", text) if "$" in text or "ollar" in text else text
    text = _WHOSE_DOLLARS.sub(r"amounts are in \1 dollars", text) if "ollar" in text else text
    if _names_a_currency(text):
        for sentence in sentences_in(_FIGURE.sub(" ", text)):
            is_title = is_heading and len(words_of(sentence)) < 12 and not _VERB.search(sentence)
            is_title = is_title and not (_RATE_OF_EXCHANGE.search(sentence) and _CURRENCY_STATEMENT.search(text))
            is_stated = _CURRENCY_STATEMENT.search(sentence)
            for found in _CURRENCY.finditer(sentence):
                # A name may be part of another, as in Euro Freight.
                is_led_to = _LEADS_TO_A_CURRENCY.search(sentence[: found.start()][-40:])
                is_name = found[0].lower().removesuffix("s") in _NAMES or found[0] == "kr"
                goes_on = not found[0].endswith("s") and re.match(r" [A-Z][a-z]", sentence[found.end() :][:3])
                is_a_word = found[0].lower() in _ALSO_NAMES and not is_stated and is_led_to and len(is_led_to[0]) == 2
                stands_out = is_led_to and not goes_on and not is_a_word
                is_alone = f"({found[0]})" in sentence or sentence.strip(". ").lower() == f"in {found[0].lower()}"
                if (is_stated or is_title or is_alone) and (stands_out or not is_name) and not _is_no_statement(found):
                    named.append(currency_named(found[0]))
    return tuple(dict.fromkeys(filter(None, named)))


def currencies_chosen(text: str, named: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Of several, a ticked one is the order's, and so is each under the label Currency. Else any of them may be."""
    boxes = _BOX.findall(text)
    if len(boxes) == len(named) and any(boxes):
        return [(currency,) for currency, tick in zip(named, boxes, strict=True) if tick]
    return [(currency,) for currency in named] if _LABELS_A_CURRENCY.match(text) else [named]


def _is_no_statement(found: re.Match[str]) -> bool:
    """As in "MSA-EUR-7" or "not in pesos"."""
    if re.search(r"\b(?:not|instead of|rather than)(?: in)? $", found.string[: found.start()][-20:]):
        return True
    before, after = found.string[max(found.start() - 2, 0) : found.start()], found.string[found.end() :][:2]
    return bool(re.fullmatch(r"\w[-_]", before) or re.fullmatch(r"[-_]\w", after))


def without_its_label(note: str) -> str:
    """A reader would take "Notes Switched on 1 August" to be of a product called Notes."""
    return tidy(_LABELS_A_NOTE.sub("", note, 1))


def looks_like_a_line(text: str) -> bool:
    """A price, two dates and another figure, however they are parted."""
    return len(text) > 25 and bool(_LINE.search(text))


def is_amount_as_a_date(text: str) -> bool:
    """A spreadsheet shows 500 as 1901-05-14 in a cell that has a date's format."""
    return bool(_AMOUNT_AS_A_DATE.fullmatch(text))


@lru_cache(maxsize=1024)
def lacks_its_figure(row: str) -> bool:
    """A total or a fee whose amount is an error, is mistyped, is in words or is still to come."""
    *labels, value = cells_in(row.replace(": ", "\t", 1)) or [""]
    if labels and is_amount_as_a_date(value):
        return meaning_of(labels[0]) in (Meaning.TOTAL, Meaning.SUBTOTAL, Meaning.DISCOUNT, Meaning.CHARGE)
    if not labels or not _NO_FIGURE_YET.fullmatch(value[:100]):
        return False
    if _VERB.search(value) or _CONDITION.search(value):  # a clause under a heading
        return False
    if meaning_of(labels[0]) is Meaning.CHARGE and _CURRENCY.search(value):
        return True
    if SHEET_ERROR.fullmatch(value):  # it stands for any figure at all
        return meaning_of(labels[-1]) not in (Meaning.REFERENCE, Meaning.INFORMATION, Meaning.TAX)
    return meaning_of(labels[0]) in (Meaning.TOTAL, Meaning.SUBTOTAL) or "fee" in words_of(labels[0])


def is_unpriced(row: str) -> bool:
    """Such as Training, then TBD. Away from the lines, it may be a date that is to come."""
    cells = cells_in(row) if "TB" in row else []
    return len(cells) > 1 and cells[-1] in ("TBA", "TBC", "TBD") and meaning_of(cells[0]) is Meaning.CHARGE


def is_entry(row: str, above: str) -> bool:
    """Whether a row among prose is laid out as an item of account: an amount under a label of its own."""
    entries = entries_in(row)
    if looks_like_a_line(row) or lacks_its_figure(row) or is_unpriced(row):
        return True
    if any(each.stands_alone and each.label and (each.is_money or each.meaning in _OF_ACCOUNT) for each in entries):
        return True
    goes_on = row.lstrip()[:1].islower() or _LEADS_ON.search(above[-20:])
    return not goes_on and not _VERB.search(row) and any(each.is_money for each in entries)


def runs_on(above: str, row: str) -> bool:
    """Whether a row is the rest of the sentence above it, or the figure of the label above it."""
    if len(cells_in(row)) > 1 or len(cells_in(above)) > 1:
        return False
    is_open = len(words_of(above[-300:])) > 5 and not above.endswith((".", ":", "!", "?"))
    return is_open and bool(row.lstrip()[:1].islower() or _LEADS_ON.search(above[-20:]) or above.endswith(","))
