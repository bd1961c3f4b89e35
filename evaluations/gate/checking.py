"""Each label is verified, declared, wrong or beyond the gate."""

import re
from collections.abc import Iterator
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from evaluations.gate.arithmetic import Outcome, derive
from evaluations.gate.forms import CannotCheck, Form, Row, day, day_or_none, number
from evaluations.gate.prices import Pricing
from evaluations.gate.sources import MALFORMED, Corpus, Fields
from evaluations.gate.terms import terms_of

_KINDS = {"expansion": "expansion", "newproduct": "new-product", "new": "new-product"}


class Status(StrEnum):
    VERIFIED = "verified"  # the columns and records give all of it
    DECLARED = "declared"  # its reading is taken on trust, and the rest follows from that reading
    WRONG = "wrong"
    UNCHECKED = "unchecked"


class Result(NamedTuple):
    order: str
    line: str
    status: Status
    reason: str


class _Wrong(Exception):
    pass


def check_labels(corpus: Corpus) -> Iterator[Result]:
    seen = set()
    labels = {(str(label.get("order")), str(label.get("line"))): label for label in reversed(corpus.labels)}
    for label in corpus.labels:
        key = str(label.get("order")), str(label.get("line"))
        try:
            if key in seen:
                raise _Wrong("the line is labelled twice")
            seen.add(key)
            yield Result(*key, *_check(label, corpus, labels))
        except _Wrong as error:
            yield Result(*key, Status.WRONG, str(error))
        except CannotCheck as error:
            yield Result(*key, Status.UNCHECKED, str(error))
        except MALFORMED as error:
            yield Result(*key, Status.WRONG, f"the label or its record has a missing or malformed value: {error}")


def unlabelled_lines(corpus: Corpus) -> int:
    labelled = {(str(label.get("order")), str(label.get("line"))) for label in corpus.labels}
    return sum((form.number, str(line)) not in labelled for form in corpus.forms.values() for line in form.rows)


def _check(label: Fields, corpus: Corpus, labels: dict[tuple[str, str], Fields]) -> tuple[Status, str]:
    form, position = corpus.forms.get(str(label["order"])), int(label["line"])
    if form is None and corpus.has_unread_orders:
        raise CannotCheck("the order is not a plain text form; load the corpus and check the stored labels")
    if form is None or position not in form.rows:
        raise _Wrong("there is no such order or line")
    if form.order_type.lower() == "renewal":
        raise CannotCheck("the order is a renewal")
    row, terms = form.rows[position], terms_of(form, corpus)
    kind, start = label["addon_kind"], day_or_none(label.get("effective_start"))
    if row.start and not start:
        raise _Wrong("it has no effective start, but the line is dated")
    beside = [
        Pricing(other, terms, *_reading(form, at, corpus, labels.get((form.number, str(at)))))
        for at, other in form.rows.items()
        if at != position
    ]
    if kind not in _KINDS.values():
        raise _Wrong(f'"{kind}" is not a kind')
    stated = Outcome(label["verdict"], number(label["amount_at_issue"]))
    derived = derive(row, terms, kind, start, beside)
    if stated != derived:
        raise _Wrong(f"it says {stated}, but its own kind and start give {derived}")
    _check_citation(label.get("citation") or "", row, stated)

    recorded_kind, recorded_start = _recorded_kind(form, row, corpus), _recorded_start(form, position, corpus)
    unread_kind, unread_start = _reading(form, position, corpus)
    try:
        reading_matters = derive(row, terms, unread_kind, unread_start, beside) != derived
    except CannotCheck:
        reading_matters = True
    is_marked = bool(label.get("needs_reading"))
    if is_marked and not reading_matters:
        raise _Wrong("it is marked needs_reading, but the columns give the same result")
    if (kind, start) == (unread_kind, unread_start):
        return Status.VERIFIED, ""
    if not is_marked and (reading_matters or label.get("provenance") == "planted"):
        raise _Wrong("its kind or start differs from the columns, but it is not marked needs_reading")
    if label.get("provenance") != "review":  # a reviewer may know what no narrative says, and outranks the records
        if not row.narrative.strip():
            raise _Wrong("its kind or start differs from the columns, but the line has no narrative")
        if recorded_kind not in (None, kind) or recorded_start not in (None, start):
            raise _Wrong("its kind or start contradicts the vendor's record, which outranks the narrative")
    return Status.DECLARED, f"{kind} from {start}: {row.narrative}"


def _reading(form: Form, position: int, corpus: Corpus, label: Fields | None = None) -> tuple[str | None, date | None]:
    """A line's kind and start: by its label, else by the records, else by its columns."""
    if label:
        return label["addon_kind"], day_or_none(label.get("effective_start"))
    row = form.rows[position]
    coded_kind = _KINDS.get(re.sub(r"[\s_-]", "", row.coded_type.lower()))
    return _recorded_kind(form, row, corpus) or coded_kind, _recorded_start(form, position, corpus) or row.start


def _check_citation(citation: str, row: Row, outcome: Outcome) -> None:
    if outcome.verdict == "TIES":
        if citation:
            raise _Wrong("a line that ties cites no row")
    elif row.text is not None and citation.split() != row.text.split():
        raise _Wrong("the citation is not the line's own row")


def _recorded_kind(form: Form, row: Row, corpus: Corpus) -> str | None:
    entitlements = corpus.records["entitlement", form.agreement]
    if not entitlements:
        return None
    held_since = {
        day(each["start"])
        for each in entitlements
        if each["sku"].casefold() == row.sku.casefold()
        and day(each["start"]) < form.ordered_on <= day(each.get("end") or date.max)
    }
    if held_since == {row.start}:  # that may be this very line, backdated
        return None
    return "expansion" if held_since else "new-product"


def _recorded_start(form: Form, position: int, corpus: Corpus) -> date | None:
    by_line = {
        int(each.get("line") or 0): day(each["available_on"])
        for each in corpus.records["provisioning", form.agreement]
        if each["order"] == form.number and each["sku"].casefold() == form.rows[position].sku.casefold()
    }
    return by_line.get(position) or by_line.get(0)
