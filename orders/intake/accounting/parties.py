"""The customer or another party, where a row names one under a label."""

import re
from functools import lru_cache

from orders.intake.accounting.labels import (
    Meaning,
    buyer_rank,
    is_only_a_name,
    may_name_the_customer,
    meaning_of,
    words_of,
)
from orders.intake.accounting.pieces import cells_in
from orders.intake.accounting.stated_days import SOME_DAY
from rulebook.engine.identifiers import LEGAL_FORM

_NO_NAME = re.compile(
    r"(?i)^(?:all|any|various|multiple|none|see|same|as above|direct|yes|no|true|false|n/a|tb[acd])\b|\d{3}"
)
_CUSTOMER = re.compile(r"(?i)(?:customer|client)(?: name)?|account name")
_TITLE_FOR = re.compile(
    r"(?i:(?:[\w-]+ )?(?:quote|quotation|order(?: form)?|proposal|prepared) for) ([A-Z][^\t:]{2,60})"
)


@lru_cache(maxsize=1024)
def customer_given(row: str) -> str:
    """The name, if the row is a label such as Customer and a name, rather than two headers."""
    label, *values = cells_in(row.replace(":", "\t", 1)) or [""]
    if len(values) != 1 or not _CUSTOMER.fullmatch(label):
        return ""
    name = re.sub(r" ?\(.*", "", values[0])  # as in "(2 records)"
    may_be_a_header = ":" not in row and (len(words_of(name)) < 2 or meaning_of(name) is not Meaning.UNKNOWN)
    return "" if may_be_a_header or not name[:1].isupper() or _NO_NAME.search(name) else name


@lru_cache(maxsize=1024)
def buyer_given(row: str) -> tuple[int, str]:
    """The label's rank and the name, if the row is a label such as Sold to and a name. Else the rank is 0."""
    label, *values = cells_in(row.replace(":", "\t", 1)) or [""]
    if len(values) != 1 or not (rank := buyer_rank(label)):
        return 0, ""
    name = re.sub(r" ?\(.*", "", values[0])
    is_a_header = ":" not in row and (name.lower().endswith(" to") or meaning_of(name) is Meaning.REFERENCE)
    return (0, "") if is_a_header or not name[:1].isupper() or _NO_NAME.search(name) else (rank, name)


@lru_cache(maxsize=1024)
def party_given(row: str) -> str:
    """The name, if the row gives one under a label such as Company, or is a title such as Quote for Harrow Freight."""
    if title := _TITLE_FOR.fullmatch(row.strip()):
        return title[1] if is_only_a_name(title[1]) and not SOME_DAY.search(title[1]) else ""
    cells = cells_in(row.replace(":", "\t"))
    pairs = zip(cells, cells[1:], strict=False) if ":" in row or len(cells) == 2 else ()
    name = next((re.sub(r" ?\(.*", "", value) for label, value in pairs if _labels_a_party(label, value)), "")
    is_a_header = ":" not in row and not is_only_a_name(name) and not LEGAL_FORM.search(name)
    return "" if is_a_header or not words_of(name) or _NO_NAME.search(name) or re.search(r"@|\w-\d", name) else name


def _labels_a_party(label: str, value: str) -> bool:
    return may_name_the_customer(label) and not may_name_the_customer(value)  # as in "Account: Account Name"
