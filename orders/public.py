"""Coterm from Python. docs/python.md describes every name here."""

import os

import django
from django.apps import apps

if not (apps.ready or apps.loading):  # a plain script gets the set-up that the command has
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "cotermsite.settings")
    django.setup()

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Context, localcontext
from io import IOBase
from pathlib import Path
from typing import Any, TypeVar, cast

from django.contrib.auth.models import User
from pydantic import ValidationError

from orders.auditing import verifying
from orders.auditing.verifying import Audit, NotAHead
from orders.importing import conductor
from orders.importing.arrivals import Arrival
from orders.importing.corpus import order_objects
from orders.importing.corpus.field_faults import plainly
from orders.importing.mappings import with_taught
from orders.importing.outcomes import Imported, current_finding
from orders.intake import IntakeOptions, find_files, read_path
from orders.intake.drafts import Draft, Notice, Rejection
from orders.intake.errors import BadOption
from orders.intake.options import with_keywords
from orders.models import Check, OrderState
from orders.reading import get_reader
from orders.reading.base import OrderToRead, ReaderUnavailable
from orders.reading.desk import desk_reader
from orders.reporting.findings import order_object
from orders.review import correcting, signing
from orders.review.errors import Refused
from orders.state.identities import stored_number
from rulebook.built_records import as_declared, faults_in
from rulebook.engine.facts import Kind, Order, StoredRecord
from rulebook.engine.findings import LineFinding, OrderFinding
from rulebook.engine.judge import judge_order
from rulebook.errors import CotermError
from rulebook.lookup import as_if_loaded
from rulebook.trail.chain import command_actor
from rulebook.trail.verify import TrailBroken

__all__ = [
    "Arrival",
    "Audit",
    "BadFields",
    "BadOption",
    "CotermError",
    "Draft",
    "FilesRejected",
    "Imported",
    "IntakeOptions",
    "Kind",
    "LineFinding",
    "NoSuchOrder",
    "NotAHead",
    "Notice",
    "Order",
    "OrderFinding",
    "ReaderUnavailable",
    "Refused",
    "Rejection",
    "Review",
    "StoredRecord",
    "TrailBroken",
    "as_json",
    "check_files",
    "correct_reading",
    "draft_from_fields",
    "finding_of",
    "import_orders",
    "judge",
    "read_files",
    "replay",
    "review_of",
    "sign_off",
    "verify_audit",
]

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
_INFERRED = IntakeOptions()
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")  # a database raises an error if asked for these
_Item = TypeVar("_Item")


class BadFields(CotermError, ValueError):
    pass


class FilesRejected(CotermError):
    def __init__(self, rejections: Sequence[Rejection]) -> None:
        super().__init__(rejections)  # a worker process hands an error back by its arguments
        self.rejections = rejections

    def __str__(self) -> str:
        return "\n".join(map(str, self.rejections))


class NoSuchOrder(CotermError, LookupError):
    pass


@dataclass(frozen=True, slots=True)
class Review:
    number: str
    revision: int
    check_id: int | None
    status: str
    assignee: str
    marked: bool


@contextmanager
def _usual_decimals() -> Iterator[None]:
    """A caller's own decimal precision would otherwise round figures and change digests."""
    with localcontext(Context()):
        yield


def _in_usual_decimals(items: Iterator[_Item]) -> Iterator[_Item]:
    """Between items, the caller has its own context back."""
    while True:
        with _usual_decimals():
            item = next(items, None)
        if item is None:
            return
        yield item


def read_files(paths: Paths, options: IntakeOptions = _INFERRED) -> Iterator[Draft | Rejection | Notice]:
    """Each order in these files or folders, as a draft or a rejection. It uses no database."""
    options = _options(options)
    for found in find_files(map(_path, _one_or_many(paths))):
        items = _in_usual_decimals(read_path(found, options)) if isinstance(found, Path) else [found]
        yield from map(_with_keywords, items)


@_usual_decimals()
def draft_from_fields(fields: Mapping[str, Any], source_name: str = "Python") -> Draft:
    """An order written as the JSON API takes it. Raises BadFields, naming each field at fault."""
    if isinstance(fields, Mapping) and isinstance(lines := fields.get("lines"), Iterator):
        fields = {**fields, "lines": list(lines)}  # they are read twice: to validate and to cite
    try:
        return order_objects.draft_from_fields(fields, source_name)
    except ValidationError as invalid:
        faults = (f"{'.'.join(map(str, each['loc'])) or 'fields'}: {plainly(each)}" for each in invalid.errors())
        raise BadFields("; ".join(faults)) from None


@_usual_decimals()
def judge(order: Order, record: StoredRecord | None = None, *, reader: str = "embedded") -> OrderFinding:
    """Judges against `record`, or else the order's own printed one. It uses no database, so no model either."""
    if not isinstance(order, Order):
        raise TypeError(f"judge takes a draft's `order`, not {type(order).__name__}.")
    order, record = _sound_order(order), StoredRecord() if record is None else record
    if faults := list(faults_in(record, StoredRecord, "record")):
        raise BadFields("; ".join(faults))
    if (chosen := get_reader(reader)).calls_a_model:
        raise ReaderUnavailable(f'"{reader}" counts its calls in the database. Use check_files with dry_run=True.')
    record = as_if_loaded(order, as_declared(record, StoredRecord))
    (narratives,) = chosen.read_orders([OrderToRead(order, record, "")])
    return judge_order(order, record, narratives)


@_usual_decimals()
def as_json(finding: OrderFinding) -> dict[str, Any]:
    """The object that `check_orders --format jsonl` prints."""
    _require(OrderFinding, finding=finding)
    return order_object(finding)


def import_orders(
    items: Draft | Iterable[Draft | Rejection | Notice],
    *,
    reader: str = "",
    dry_run: bool = False,
    make_current: bool = False,
    new_check: bool = False,
) -> Iterator[Imported | Rejection | Notice]:
    """Checks and stores drafts as they are iterated over, and says what came of each."""
    checked = map(_intake_item, _one_or_many(items))
    return _import(checked, reader=reader, dry_run=dry_run, make_current=make_current, new_check=new_check)


def _import(
    items: Iterable[Draft | Rejection | Notice], *, reader: str, dry_run: bool, make_current: bool, new_check: bool
) -> Iterator[Imported | Rejection | Notice]:
    """Takes drafts on trust, which spares those that come straight from intake a second pass."""
    _require(bool, dry_run=dry_run, make_current=make_current, new_check=new_check)  # "false" would count as true
    results = conductor.import_orders(
        items,
        reader=desk_reader(reader),
        actor=command_actor(),
        dry_run=dry_run,
        make_current=make_current,
        new_check=new_check,
        way_back="give it alone with `make_current=True`",
    )
    return _in_usual_decimals(results)


def check_files(
    paths: Paths,
    options: IntakeOptions = _INFERRED,
    *,
    reader: str = "",
    dry_run: bool = False,
    make_current: bool = False,
    new_check: bool = False,
) -> Iterator[OrderFinding]:
    """Imports files or folders, and yields each order's finding. The keywords are those of `import_orders`.

    Raises FilesRejected after the last finding, if any file or order was rejected.
    """
    rejections = []
    items = read_files(paths, with_taught(_options(options)))
    for item in _import(items, reader=reader, dry_run=dry_run, make_current=make_current, new_check=new_check):
        if isinstance(item, Rejection):
            rejections.append(item)
        elif isinstance(item, Imported) and item.is_news:
            yield item.finding
    if rejections:
        raise FilesRejected(rejections)


@_usual_decimals()
def finding_of(number: str) -> OrderFinding:
    """A stored order's current result."""
    state = _state_of(number)
    if state.current_check is None:
        raise NoSuchOrder(
            f"Order {state.number} has no finding yet. Run the command `coterm check_orders --unchecked`."
        )
    return current_finding(state)


def review_of(number: str) -> Review:
    state = _state_of(number)
    return Review(
        state.number, state.revision.number, state.current_check_id, state.status, state.assignee, state.marked
    )


@_usual_decimals()
def sign_off(review: Review, *, username: str, agrees: bool, comment: str = "") -> Review:
    """Refused if the order has had another check since `review` was read."""
    _require(Review, review=review)
    _require(str, username=username, comment=comment)
    if agrees not in (True, False):
        raise Refused(f"`agrees` is {agrees!r}; give True or False.")
    user = _reviewer(username)
    signing.sign_off(number=review.number, check_id=review.check_id, user=user, agrees=agrees, comment=comment)
    return review_of(review.number)


@_usual_decimals()
def correct_reading(
    review: Review, line: int, *, username: str, reason: str, kind: Kind | str = "", start: date | None = None
) -> OrderFinding:
    """Sets the kind or effective start of the line with that number, and gives the order's new finding."""
    _require(Review, review=review)
    _require(str, username=username, reason=reason)
    if not str(line).isdecimal():
        raise Refused(f"`line` is {line!r}; give the line's number.")
    if kind and kind not in list(Kind):
        raise Refused(f"`kind` is {kind!r}; give {' or '.join(Kind)}.")
    if not isinstance(start, date | None) or isinstance(start, datetime):
        raise Refused(f"`start` is {start!r}; give a datetime.date.")
    lines = _state_of(review.number).revision.lines.filter(number=line)
    if len(lines) != 1:
        raise Refused(f"Order {review.number} has {len(lines)} lines numbered {line}.")
    return correcting.correct_reading(
        number=review.number,
        check_id=review.check_id,
        line_id=lines[0].id,
        user=_reviewer(username),
        reason=reason,
        kind=Kind(kind) if kind else None,
        start=start,
    ).finding


@_usual_decimals()
def verify_audit(*, earlier_head: str = "") -> Audit:
    """Raises TrailBroken, naming the first break."""
    _require(str, earlier_head=earlier_head)
    return verifying.verify_audit(earlier_head=earlier_head)


@_usual_decimals()
def replay(number: str = "") -> list[str]:
    """How stored checks, of one order or of all, differ when judged again on what they kept. Normally empty."""
    _require(str, number=number)
    checks = Check.objects.filter(revision__order=_state_of(number).number) if number else Check.objects.all()
    return [f"{check.revision}, {check}: {each}" for check, found in verifying.replay(checks) for each in found]


def _require(kind: type, **arguments: object) -> None:
    for name, value in arguments.items():
        if not isinstance(value, kind):
            raise TypeError(f"`{name}` must be {kind.__name__}, not {type(value).__name__}.")


def _one_or_many(given: object) -> Iterable[object]:
    """An open file or a dictionary is one thing, although it can be iterated over."""
    return given if isinstance(given, Iterable) and not isinstance(given, str | bytes | IOBase | Mapping) else [given]


def _path(path: object) -> str | os.PathLike[str]:
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"`paths` must be strings or paths, not {type(path).__name__}.")
    return path


def _options(options: object) -> IntakeOptions:
    if not isinstance(options, IntakeOptions):  # every file would be rejected, as if it were at fault
        raise TypeError(f"`options` is {options!r}; give an IntakeOptions.")
    return options


def _with_keywords(item: Draft | Rejection | Notice) -> Draft | Rejection | Notice:
    if isinstance(item, Rejection):
        return replace(item, cause=with_keywords(item.cause))
    return replace(item, message=with_keywords(item.message)) if isinstance(item, Notice) else item


def _intake_item(item: object) -> Draft | Rejection | Notice:
    if not isinstance(item, Draft | Rejection | Notice):  # it would pass through, as if it had been imported
        raise TypeError(f"import_orders takes what read_files or draft_from_fields gives, not {type(item).__name__}.")
    if not isinstance(item, Draft):
        return item
    order = _sound_order(item.order)
    if not item.unmatched and not order.number.strip():
        raise BadFields("order.number: give the order's number")
    return replace(item, order=order)


def _sound_order(order: Order) -> Order:
    """The caller may have built or changed it since intake."""
    if faults := list(faults_in(order, Order, "order", types_only=True)):
        raise BadFields("; ".join(faults))
    if not order.lines:
        raise BadFields("order.lines: give at least one line")
    return cast(Order, as_declared(order, Order))


def _state_of(number: str) -> OrderState:
    _require(str, number=number)
    if _UNSTORABLE.search(number) or not (state := OrderState.objects.filter(number=stored_number(number)).first()):
        raise NoSuchOrder(f"No order {number!r} is stored.")
    return state


def _reviewer(username: str) -> User:
    user = None if _UNSTORABLE.search(username) else User.objects.filter(username=username).first()
    if not (user and user.has_perm("orders.review_orders")):
        raise Refused(f"{username!r} is not an active reviewer.")
    return user
