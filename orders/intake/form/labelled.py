"""The panels of labels and values: the order header and the term record."""

import re
from collections.abc import Iterable

from orders.intake.form.panels import Row
from orders.intake.values.dates import DATE, parse_date
from orders.intake.values.text import squash, tidy, unwrap
from rulebook.engine.identifiers import number_key

_LABELS = {
    "order": "order|order number|order no|order #|order id|order ref|order reference",
    "agreement": "agreement|agreement number|agreement no|agreement #|agreement id|master agreement",
    "customer": "customer|customer name|client|client name|account name",
    "vendor": "vendor|vendor name",
    "region": "tenant region|region",
    "order_date": "order date|date of order",
    "raised_by": "raised by",
    "currency": "currency",
    "initial_term": "initial term",
    "term": "current term",
    "term_length": "current term length|term length",
    "convention": "day count convention|convention|day count|proration convention|proration method",
    "rounding": "rounding|rounding rule|rounding method",
    "price_period_months": "price period|price period months",
    "": "term now running|co termination",
}
_FIELD_BY_LABEL = {squash(label): field for field, labels in _LABELS.items() for label in labels.split("|")}
_LONGEST_FIRST = sorted("|".join(_LABELS.values()).split("|"), key=len, reverse=True)
_LEADING_LABEL = re.compile(f"({'|'.join(_LONGEST_FIRST).replace(' ', '[- ]?')})\\.?(?: |$)(.*)", re.IGNORECASE)
_GAP = re.compile(r"\s*[:|\t][\s:|]*| \.{2,} ?| {2,}")
_DATE = re.compile(DATE)
_TERM = re.compile(
    r"(?:(?:current|subscription|contract|agreement|master) )*(?:term|period)(?: (?P<edge>start|end)s?)?(?: dates?)?"
    r"[ :|.]+(?P<dates>.+)",
    re.IGNORECASE,
)
_MAY_WRAP = ("customer", "vendor", "region", "raised_by", "convention", "rounding", "term", "initial_term")
CONTINUED = re.compile(
    r"(?i)(?<=\S)(?: ?[,(–—]| -| ) ?(?:continued|cont['’]?d|cont|"
    r"page \d+(?: of \d+)?|(?<=\()\d\d?(?:/| of )\d\d?)\.?\)?$"
)


def read_labelled(rows: Iterable[Row], disagreements: list[str]) -> dict[str, Row]:
    """Each known field's value, with its row. Rows with other labels are passed over."""
    entries: list[tuple[str, Row, list[str]]] = []
    seen: set[str] = set()
    for row in rows:
        text = row.text.strip(" \t|")
        field, value = _split(text, seen)
        last_field, last_row, pieces = entries[-1] if entries else ("", row, [])
        is_deeper = last_field in _MAY_WRAP and row.indent > last_row.indent + 3
        if field is not None and not is_deeper:
            entries.append((field, row, [value]))
            seen.add(field)
        elif pieces == [""] or (last_field in _MAY_WRAP and (is_deeper or _wraps(text, row, last_row, last_field))):
            pieces.append(text)
        else:
            entries.append(("", row, [text]))
    values: dict[str, Row] = {}
    for field, row, pieces in entries:
        value = tidy(unwrap(pieces) if len(pieces) > 1 else pieces[0])
        if not field:
            field, value = _term_under_another_label(row.text.strip(" \t|"))
        value = CONTINUED.sub("", value) if field == "order" else value
        if field and value and _differ(field, values.setdefault(field, Row(row.number, value)).text, value):
            disagreements.append(field)
    if "term_start" in values and "term_end" in values:
        term = f"{values['term_start'].text} to {values['term_end'].text}"
        if values.setdefault("term", Row(values["term_start"].number, term)).text != term:
            disagreements.append("term")
    return values


def _differ(field: str, first: str, second: str) -> bool:
    return number_key(first) != number_key(second) if field in ("order", "agreement") else first != second


def _term_under_another_label(text: str) -> tuple[str, str]:
    """Passed over, a term that differs from the record would go unseen."""
    found = _TERM.fullmatch(tidy(text)[:200])
    if not found:
        return "", ""
    if found["edge"]:
        return f"term_{found['edge'].lower()}", found["dates"] if parse_date(found["dates"]) else ""
    return "term", found["dates"] if len(_DATE.findall(found["dates"])) == 2 else ""


def _wraps(text: str, row: Row, last: Row, field: str) -> bool:
    if row.number > last.number + 1 and text.isupper():
        return False  # the heading of a panel that we do not read
    is_unlabelled = row.indent < last.indent or not _GAP.search(text) or text[0].islower()
    return is_unlabelled and (field not in ("term", "initial_term") or any(map(str.isdigit, text)))


def _split(text: str, seen: set[str]) -> tuple[str | None, str]:
    label, *value = _GAP.split(text, maxsplit=1)
    if (field := _FIELD_BY_LABEL.get(squash(label))) is not None and (
        value or (field not in seen and text[0].isupper())
    ):
        return field, "".join(value)
    if (found := _LEADING_LABEL.match(text)) and text[0].isupper():
        field = _FIELD_BY_LABEL[squash(found[1])] if found[1].isascii() else None
        if field == "customer" and not found[1].lower().startswith("customer"):
            return None, text  # "Client PO 4471"
        # "Order type   Renewal" has a label of its own; "Day-count convention Clause 6: ..." only lacks its gap.
        if field in ("convention", "rounding", "") or not (value or field in seen):
            return field, found[2]
    return None, text
