"""What a row that is no line looks like: a line, an entry, a note, or the rest of the row above."""

import re
from functools import lru_cache

from orders.intake.accounting.currency_names import CURRENCY
from orders.intake.accounting.labels import (
    Meaning,
    meaning_of,
    words_of,
)
from orders.intake.accounting.mentions import entries_in
from orders.intake.accounting.outright import CONDITION
from orders.intake.accounting.pieces import LEADS_ON, VERB, cells_in
from orders.intake.values.dates import DATE
from orders.intake.values.text import tidy

_LINE = re.compile(rf"\d[\s;,|]+(?:{DATE})[\s;,|]+(?:{DATE})[\s;,|]+\W{{0,2}}\d")
SHEET_ERROR = re.compile(r"#[A-Z/0_]+[!?]|#N/?[AV]|#{3,}|Err:\d{3}")
_NO_FIGURE_YET = re.compile(rf"{SHEET_ERROR.pattern}|TB[ACD]|\W*\d[\d.,]*[OolI][\dO.,]*|.*\b(?:hundred|thousand)\b.*")
_AMOUNT_AS_A_DATE = re.compile(r"(?!1900-01-01)19[0-6]\d-\d\d-\d\d(?: [\d:]{8})?")  # bar the usual date for "none"
_LABELS_A_NOTE = re.compile(r"(?i)^\W*(?:\w+ )?(?:notes?|comments?|remarks?|memo|instructions)(?::|\t|  )")
_OF_ACCOUNT = (Meaning.TOTAL, Meaning.SUBTOTAL, Meaning.TAX, Meaning.DISCOUNT, Meaning.CHARGE)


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
    if VERB.search(value) or CONDITION.search(value):  # a clause under a heading
        return False
    if meaning_of(labels[0]) is Meaning.CHARGE and CURRENCY.search(value):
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
    goes_on = row.lstrip()[:1].islower() or LEADS_ON.search(above[-20:])
    return not goes_on and not VERB.search(row) and any(each.is_money for each in entries)


def runs_on(above: str, row: str) -> bool:
    """Whether a row is the rest of the sentence above it, or the figure of the label above it."""
    if len(cells_in(row)) > 1 or len(cells_in(above)) > 1:
        return False
    is_open = len(words_of(above[-300:])) > 5 and not above.endswith((".", ":", "!", "?"))
    return is_open and bool(row.lstrip()[:1].islower() or LEADS_ON.search(above[-20:]) or above.endswith(","))
