"""Which figures of a text must be accounted for, and which rows belong together."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from orders.intake.accounting.charging import may_charge
from orders.intake.accounting.labels import SERVICES, Meaning, meaning_of, words_of
from orders.intake.accounting.mentions import Entry, entries_in, lone_figure, names_a_charge
from orders.intake.accounting.outright import APPLIED_DISCOUNT
from orders.intake.accounting.pieces import cells_in
from orders.intake.accounting.row_shapes import runs_on

TOTALS = (Meaning.TOTAL, Meaning.SUBTOTAL, Meaning.BEFORE_DISCOUNT)
_LONGEST_PARAGRAPH = 5_000
_OF_THE_ORDER = (("grand", "total"), ("order", "total"), ("amount", "due"), ("total", "due"))
_ON_WHAT_IS_TAXED = re.compile(r"(?i)^\W*(?:on|for) |\b(?:services?|reverse charge|tax|vat|gst)\b")
_THE_ORDERS_TOTAL = re.compile(
    r"(?i)\b(?:order|quote) (?:total|value|amount|comes to)|\b(?:for|of) this (?:order|quote)"
)
_BARE_TOTAL = re.compile(r"(?i)\W*(?:notes?\W+)?(?:the )?(?:total|amount|balance)\b(?! (?:for|of|on)\b)")
_GOES_ON = re.compile(
    r"[a-z]|\d\S* [A-Za-z]|\d[\d,./-]*\d\.?$|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\b"
)
_SERVICES = SERVICES | {"fee"}


def is_of_account(entry: Entry) -> bool:
    """Any amount of money is. A percentage or a whole number is only if its label says so."""
    meaning = entry.meaning
    if entry.is_money:
        is_an_amount = bool(entry.figure.currency) or _has_cents(entry)
        return is_an_amount or meaning is not Meaning.REFERENCE or names_a_charge(entry)
    if entry.is_percent:
        return meaning in (Meaning.DISCOUNT, Meaning.TAX) or names_a_charge(entry)
    is_total = meaning in TOTALS and not {"lines", "records", "rows", "items", "due"} >= {*words_of(entry.label)[-1:]}
    return is_total or meaning is Meaning.DISCOUNT or names_a_charge(entry) or _is_due(entry)


def may_be_an_amount(entry: Entry) -> bool:
    is_year = 2015 <= entry.value < 2040 and not names_a_charge(entry)
    return entry.stands_alone and entry.meaning is not Meaning.REFERENCE and not is_year and not entry.is_percent


def is_plain_charge(entry: Entry) -> bool:
    """Not a product's name, such as "$500 credit pack", nor a price that is only mentioned."""
    if entry.label in ("charge", "total", APPLIED_DISCOUNT):  # as a sentence claims
        return True
    words = words_of(entry.label)
    if entry.is_percent:
        is_a_fee = entry.meaning is Meaning.CHARGE and words[-1] in ("fee", "surcharge") and may_charge(entry.sentence)
        return is_a_fee or (words[:1] == ("less",) and entry.meaning is Meaning.DISCOUNT)
    if not entry.is_money:  # a whole number is more often a count
        return words in _OF_THE_ORDER or (words[:1] == ("plus",) and names_a_charge(entry) and words[-1] in _SERVICES)
    if words == ("credit", "applied"):
        return True
    if entry.value > 0 and not {"credit", "credits", "pack"}.isdisjoint(words):
        return False
    if entry.label.endswith("@"):  # a rate, as in "Training 2 days @ $1,200"
        return not _SERVICES.isdisjoint(words)
    if entry.meaning is Meaning.UNKNOWN:
        return 0 < len(words) <= 3 and words[-1] not in ("at", "of", "to", "for", "is", "was") and _has_cents(entry)
    return names_a_charge(entry) or entry.meaning in (Meaning.TOTAL, Meaning.DISCOUNT)


def is_the_orders_total(entry: Entry) -> bool:
    """It must be the whole sum, and not just one line's amount."""
    return bool(_THE_ORDERS_TOTAL.search(f"{entry.label} {entry.sentence}")) and entry.meaning is Meaning.TOTAL


def is_a_bare_total(entry: Entry) -> bool:
    """It names no line, product or phase, as in "Total due is $900"."""
    return entry.meaning is Meaning.TOTAL and bool(_BARE_TOTAL.match(entry.sentence))


def has_a_stray_charge(row: str) -> bool:
    """Whether a cell or a bracket names a charge that has no figure of its own, as "Setup fee" does on a row of tax."""
    priced = [entry.label for entry in entries_in(row) if entry.meaning is Meaning.CHARGE]
    return any(
        meaning_of(part) is Meaning.CHARGE
        and not _ON_WHAT_IS_TAXED.search(part)
        and not any(part.strip() in label for label in priced)
        for cell in cells_in(row)
        for part in re.split(r"[()]| [-–] ", cell)
    )


def whole_rows(texts: Iterable[str]) -> Iterator[str]:
    above = ""
    for text in filter(str.strip, texts):
        if above and runs_on(above, text) and len(above) < _LONGEST_PARAGRAPH:
            above = f"{above} {text.strip()}"
        elif paired := _under_labels(above, text):
            above = paired
        else:
            yield above
            above = text.strip()
    yield above


def broken_sentences(texts: Iterable[str]) -> Iterator[str]:
    """Each two rows as one, where a sentence may break before a figure or a month. Either may also stand alone."""
    for above, row in pairwise(texts):
        if _GOES_ON.match(row := row.strip()) and len(cells_in(row)) == 1:
            start = "".join(cells_in(above)[-1:])
            if len(words_of(start)) > 3 and not start.endswith((".", ":", "!", "?")):
                yield f"{start} {row}"


def _is_due(entry: Entry) -> bool:
    words = words_of(entry.label)
    return entry.meaning is Meaning.TOTAL and words[-1] == "due" and len(words) > 1


def _has_cents(entry: Entry) -> bool:
    return entry.value.as_tuple().exponent == -2


def _under_labels(above: str, row: str) -> str:
    """Two rows as one, where the lower is nothing but a figure for each label of the upper."""
    labels, figures = cells_in(above), cells_in(row)
    if len(labels) != len(figures) or not all(lone_figure("", figure) for figure in figures):
        return ""
    if any(entry.is_money or entry.stands_alone for entry in entries_in(above)) or len(words_of(labels[0])) > 6:
        return ""
    return "\t".join(cell for pair in zip(labels, figures, strict=True) for cell in pair)
