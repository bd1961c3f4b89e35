"""The currencies that a text says its amounts are in."""

import re
from functools import lru_cache

from orders.intake.accounting.currency_names import (
    CURRENCY,
    CURRENCY_CODE,
    CURRENCY_NAME,
    CURRENCY_NAMES,
    currency_named,
    names_a_currency,
)
from orders.intake.accounting.labels import (
    words_of,
)
from orders.intake.accounting.mentions import FIGURE
from orders.intake.accounting.pieces import VERB, sentences_in
from rulebook.engine.money import MINOR_PLACES

_ALSO_NAMES = ("sterling", "rand", "franc", "yuan", "yen", "pound", "kr")  # of a person or a town, after a comma
_PRICED_THINGS = r"amounts?|prices?|pricing|fees|charges|figures|values|rates|totals?|quote|order|deal|invoice|billing"
_CURRENCY_STATEMENT = re.compile(
    r"\b(?:currenc(?:y|ies)|währung|devise)\b|\b(?:amounts?|prices?|pricing|fees|charges|figures|values|totals?|sums|"
    r"bill\w*|invoic\w+|pay\w*|paid|quoted?|stated|charged|priced|expressed|denominated|order|deal|beträge|preise|montants)"
    r"\b.{0,60}\b(?:in|en|are)\b|"
    r"\b(?:(?:this|these|it|they|all|everything|both) (?:is|are)|should be)(?: all| actually| really)?(?: in)? \S+$|"
    r"^all in \S+$|^\S+,? not \S+$|"
    rf"^(?:\w+ ){{0,2}}(?:{_PRICED_THINGS}|pays|paying|priced|quoted|billed|invoiced)\W+{CURRENCY_CODE}(?: \w+)?\W*$|"
    rf"^(?:\w+ ){{0,3}}(?:{CURRENCY_CODE}|{CURRENCY_NAME})[ -](?:denominated\b|(?:{_PRICED_THINGS})(?: \w+)?\W*$)",
    re.IGNORECASE,
)
_WHOSE_DOLLARS = re.compile(r"(?i)\bdollars?(?: \w+)? (?:are|is|means?) ([a-z. ]{2,11}?)(?: dollars?)?(?=\.?$|[.,;] )")
_DEFINES_THE_DOLLAR = re.compile(
    r"""(?i)(?:\$|\bdollars?)["”']?(?: [a-z]+){0,5}? (?:are|is|means?|refers?|denotes?|be)(?: references?)?(?: to)? """
    rf"(?:the )?((?:[a-z.]+ ){{1,2}}dollars?|{CURRENCY_CODE})\b"
)
_LEADS_TO_A_CURRENCY = re.compile(
    rf"(?i)(?:\b(?:in|en|are|is|currency|payment|invoicing|pays|{_PRICED_THINGS})\W+|\(|[,:–—|/-] |^)$"
)
_CODE_AFTER_LABEL = re.compile(r"(?i:currency)(?: code)?\W+([A-Z]{3})\W*$")
_LABELS_A_CURRENCY = re.compile(r"(?i)\W*(?:\w+ )?currency(?: code)?(?::|\t|  )(?!.* or ).{0,40}$")
_BOX = re.compile(r"([☒☑✓✔]|[\[(][xX][\])])|[☐□]|[\[(] *[\])]")
_RATE_OF_EXCHANGE = re.compile(r"(?i)\b(?:exchange|fx|conversion) rate")  # it picks neither of its currencies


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
    if names_a_currency(text):
        for sentence in sentences_in(FIGURE.sub(" ", text)):
            is_title = is_heading and len(words_of(sentence)) < 12 and not VERB.search(sentence)
            is_title = is_title and not (_RATE_OF_EXCHANGE.search(sentence) and _CURRENCY_STATEMENT.search(text))
            is_stated = _CURRENCY_STATEMENT.search(sentence)
            for found in CURRENCY.finditer(sentence):
                # A name may be part of another, as in Euro Freight.
                is_led_to = _LEADS_TO_A_CURRENCY.search(sentence[: found.start()][-40:])
                is_name = found[0].lower().removesuffix("s") in CURRENCY_NAMES or found[0] == "kr"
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
