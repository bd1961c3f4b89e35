"""Words or a cell that put an order under an agreement, which must then be its own."""

import re
from collections.abc import Iterator
from functools import lru_cache

from orders.intake.accounting.labels import word_set, words_of
from orders.intake.accounting.pieces import sentences_in
from orders.intake.values.dates import parse_date
from rulebook.engine.identifiers import keys_inside, number_key

AGREEMENT_CUES = word_set("agreement contract msa under against belongs")

_NOUN = r"(?:(?:master|parent|governing|new|correct|actual|other) )?(?:services? )?(?:agreement|contract|msa)"
_SIGN = r"(?: ?(?:number|no|nr|id|ref|reference|#)\b\.?| ?#)?"
_CODE = r"(?:[a-z]+(?:[-/_][a-z]+)*[-/_]?)?\d[a-z\d]*(?:[-/_][a-z\d]+)*|(?-i:[A-Z]+(?:-[A-Z]+)+)|msa-[a-z]+"
_NAMED = re.compile(
    r"(?i)(?:(?P<link>\b(?:under|against|on|onto|to|with|by|for|of|use)) (?:(?:the|their|our) )?|^\W*|[,(] ?)"
    rf"(?P<noun>{_NOUN}{_SIGN}(?: ?[:=] ?| is | ))?(?P<code>{_CODE})(?![\w%-]|[.,]\d)"
)
_PLACES = re.compile(
    r"(?i)\b(?:(?:re)?book(?:ed)?|bill(?:ed)?|invoiced?|charged?|put|placed?|moved?|transfer(?:red)?|raised?|"
    r"go(?:es)?|belongs?|falls?|sits?|should be|use|(?:this|order)(?: one)? is)\b(?: \S+){0,4} ?$"
)
_OF_ANOTHER_SALE = re.compile(
    r"(?i)\b(?:previous\w*|former\w*|original\w*|earlier|old|last year|used to|already|sister|if|unless|"
    r"(?:they|who|which) (?:also )?(?:have|has|had|hold|use|own|bought)|same (?:\w+ )?as)\b[^,]*$|"
    r"(?:\bnot|n['’]t|\bnever|\binstead|\brather than)(?: \w+){0,3} ?$"
)
_A_COUNT = re.compile(r"(?i)\d{1,2}|20\d\d(?:[-/]\d+)?|\d+-?(?:st|nd|rd|th|days?|months?|years?|yrs?)|(?:v|fy|q)\d+")
_HEADS = re.compile(rf"(?:(?:quote|order|second) )?{_NOUN}{_SIGN}")
_CELL = re.compile(rf"(?i)(?:{_NOUN}{_SIGN}:? )?#?((?:[a-z]{{1,4}} (?=\d))?(?:{_CODE}))(?: \(.*\))?")
_SYSTEM_ID = re.compile(r"800[A-Za-z\d]{12}(?:[A-Za-z\d]{3})?|[a-f\d]{32}")  # Salesforce's and Zuora's own keys
_SERIES = re.compile(r"[a-z]*")


def agreements_in(text: str) -> Iterator[tuple[str, bool]]:
    """Each code that it puts the order under, and whether it plainly says that the code is an agreement's."""
    for sentence in sentences_in(text):
        for found in _NAMED.finditer(sentence):
            before = sentence[max(0, found.start() - 200) : found.start()]
            if not (found["link"] or found["noun"]) or _OF_ANOTHER_SALE.search(before):
                continue
            if _is_a_code(code := found["code"]):
                is_placed = bool(_PLACES.search(before)) or not before
                yield code, bool(found["noun"]) and is_placed


def heads_agreements(title: str) -> bool:
    """True of "Contract No.", but not of "Contract value" or "Previous contract"."""
    return bool(_HEADS.fullmatch(" ".join(words_of(title))))


@lru_cache(maxsize=1024)
def is_another_agreement(cell: str, own: str) -> bool:
    """Whether the cell is a code, and neither `own` nor `own` with or without its prefix."""
    found = _CELL.fullmatch(cell[:200])
    if not (own and found and _is_a_code(found[1])) or number_key(own) in keys_inside(cell):
        return False
    return number_key(found[1]) not in keys_inside(own)


def is_of_the_series(code: str, own: str) -> bool:
    """As MSA-7 is of MSA-HF's."""
    ours, theirs = (_SERIES.findall(each.casefold())[0] for each in (own, code))
    return ours == theirs and (bool(ours) or len(code) == len(own))


def _is_a_code(text: str) -> bool:
    is_a_date = not text.isdigit() and parse_date(text)
    return not (is_a_date or _A_COUNT.fullmatch(text) or _SYSTEM_ID.fullmatch(text))
