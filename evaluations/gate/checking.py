"""Each label is verified, declared, wrong or beyond the gate."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from evaluations.gate.arithmetic import Outcome, derive
from evaluations.gate.forms import CannotCheck, Form, Row, Terms, day, number, number_or_none
from evaluations.gate.sources import MALFORMED, Corpus, Fields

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
    for label in corpus.labels:
        key = str(label.get("order")), str(label.get("line"))
        try:
            if key in seen:
                raise _Wrong("the line is labelled twice")
            seen.add(key)
            yield Result(*key, *_check(label, corpus))
        except _Wrong as error:
            yield Result(*key, Status.WRONG, str(error))
        except CannotCheck as error:
            yield Result(*key, Status.UNCHECKED, str(error))
        except MALFORMED as error:
            yield Result(*key, Status.WRONG, f"the label or its record has a missing or malformed value: {error}")


def unlabelled_lines(corpus: Corpus) -> int:
    labelled = {(str(label.get("order")), str(label.get("line"))) for label in corpus.labels}
    return sum((form.number, str(line)) not in labelled for form in corpus.forms.values() for line in form.rows)


def _check(label: Fields, corpus: Corpus) -> tuple[Status, str]:
    form, position = corpus.forms.get(str(label["order"])), int(label["line"])
    if form is None and corpus.has_unread_orders:
        raise CannotCheck("the order is not a plain text form; load the corpus and check the stored labels")
    if form is None or position not in form.rows:
        raise _Wrong("there is no such order or line")
    row, terms = form.rows[position], _terms(form, corpus)
    kind, start = label["addon_kind"], day(label["effective_start"])
    if kind not in _KINDS.values():
        raise _Wrong(f'"{kind}" is not a kind')
    stated, derived = Outcome(label["verdict"], number(label["amount_at_issue"])), derive(row, terms, kind, start)
    if stated != derived:
        raise _Wrong(f"it says {stated}, but its own kind and start give {derived}")
    _check_citation(label.get("citation") or "", row, stated)

    recorded_kind, recorded_start = _recorded_kind(form, row, corpus), _recorded_start(form, position, corpus)
    coded_kind = _KINDS.get(re.sub(r"[\s_-]", "", row.coded_type.lower()))
    unread_kind, unread_start = recorded_kind or coded_kind, recorded_start or row.start
    try:
        reading_matters = derive(row, terms, unread_kind, unread_start) != derived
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


def _check_citation(citation: str, row: Row, outcome: Outcome) -> None:
    if outcome.verdict == "TIES":
        if citation:
            raise _Wrong("a line that ties cites no row")
    elif row.text is not None and citation.split() != row.text.split():
        raise _Wrong("the citation is not the line's own row")


def _terms(form: Form, corpus: Corpus) -> Terms:
    """The vendor's record where there is one, else the order's own copy."""
    terms = replace(form.printed)
    for subscription in corpus.records["subscription", form.agreement]:
        terms.convention = subscription["convention"]
        terms.rounding, terms.currency = subscription.get("rounding", "coterm"), subscription.get("currency", "USD")
    for term in corpus.records["term", form.agreement]:
        if day(term["start"]) <= form.ordered_on <= day(term["end"]):
            terms.term = day(term["start"]), day(term["end"])
    schedules = {day(each["effective_from"]): each for each in corpus.records["priceschedule", form.agreement]}
    if schedules:
        since = max((each for each in schedules if each <= form.ordered_on), default=min(schedules))
        terms.discount_pct = number(schedules[since]["discount_pct"])
        terms.prices = {
            each["sku"].casefold(): (
                number_or_none(each.get("protected_price")),
                number_or_none(each.get("list_price")),
            )
            for each in corpus.records["price", form.agreement]
            if day(each["effective_from"]) == since
        }
    return terms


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
