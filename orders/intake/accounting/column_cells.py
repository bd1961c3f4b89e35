"""One cell of a column that is not ours, against its line. Each comparison gives why it holds the order, if it does."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from decimal import Decimal

from orders.intake.accounting.column_roles import (
    HEADS_A_DIRECTION,
    Column,
    Role,
    heads_signs,
)
from orders.intake.accounting.contradictions import Topic
from orders.intake.accounting.labels import (
    Meaning,
    words_of,
)
from orders.intake.accounting.ledger import Ledger
from orders.intake.accounting.loose_days import days_among, days_meant
from orders.intake.accounting.mentions import Entry, lone_figure
from orders.intake.accounting.reasons import (
    ANOTHER_END,
    ANOTHER_QUANTITY,
    NOT_A_LINE,
    STILL_CHARGED,
)
from orders.intake.accounting.stated_days import speaks_of_a_start
from orders.intake.accounting.statuses import against_the_status
from orders.intake.accounting.terms import SOMETHING_FREE
from orders.intake.accounting.totals import CENT
from orders.intake.values.dates import parse_date
from orders.intake.values.text import tidy
from rulebook.engine.durations import ONE_DAY
from rulebook.engine.facts import Line, Order

_CREDIT = re.compile(
    r"(?i)cr|credit(?: note| memo)?|refund|minus|negative|[-−–]1?|"
    r"(?:remov|cancel|reduc|decreas|delet|downs|terminat|drop|contraction|churn)\w*(?: \w+)?"
)
_DEBIT = re.compile(r"(?i)dr|debit|add|added|addition|increase")
_OF_THE_ORDER = re.compile(r"(?:order |contract )+(?:start|end)(?: date)?")
_NO = re.compile(r"(?i)false|no|[n0]")
_YES = re.compile(r"(?i)true|yes|[xy1]")


def against_the_word(ledger: Ledger, title: str, cell: str, line: Line) -> str:
    if why := against_the_status(title, cell, is_a_reduction=line.quantity < 0):
        return why
    if _credits_a_charge(title, cell, line):
        return Topic.CREDIT.value
    if line.extended < 0 and _DEBIT.fullmatch(cell) and HEADS_A_DIRECTION.fullmatch(" ".join(words_of(title))):
        is_rebilled = any(each.sku == line.sku and each.quantity > 0 for each in ledger.order.lines)
        return "" if is_rebilled else Topic.CHANGE.value
    return NOT_A_LINE if ledger.lacks_the_fee(title, cell) else ""


def _credits_a_charge(title: str, cell: str, line: Line) -> bool:
    is_a_credit = _CREDIT.fullmatch(cell) or (cell in ("C", "c") and not re.search(r"(?i)action|change|oper", title))
    return bool(
        is_a_credit
        and line.extended > 0
        and (HEADS_A_DIRECTION.fullmatch(" ".join(words_of(title))) or heads_signs(title))
    )


def days_in(text: str, own: date | None) -> set[date | None]:
    """The days that a cell may mean. One with no year, such as 1-Aug, takes that of the line's own day."""
    if not own:
        return {None} if parse_date(text) else set()  # any day agrees with a line that has none
    spellings = (text, *(f"{text}{gap}{own.year}" for gap in " -/"))
    written = next(filter(None, map(parse_date, spellings)), None)
    if written or speaks_of_a_start(text):  # a sentence is for the reader
        return set(written.days.values() if written else ())
    return set(days_meant(text) or days_among(text, own))


def spans_the_order(column: Column, text: str, order: Order) -> bool:
    """The order's own start or end is repeated on every row, though a ramp's rows each have a part of it."""
    if not _OF_THE_ORDER.fullmatch(" ".join(words_of(column.title))):
        return False
    if column.role is Role.START:
        first = min((line.service_start for line in order.lines if line.service_start), default=order.order_date)
        return not days_in(text, first).isdisjoint((first, order.order_date))
    last = max((line.coterm_end for line in order.lines if line.coterm_end), default=order.order_date)
    return not days_in(text, last).isdisjoint((last, last + ONE_DAY))  # it may be exclusive


def against_the_line(role: Meaning | Role, text: str, line: Line) -> str:
    if role is Role.END:
        days = days_in(text, line.coterm_end)
        return ANOTHER_END if days and line.coterm_end not in days else ""
    if role is Role.WANTED and _NO.fullmatch(text):
        return STILL_CHARGED if line.extended > 0 else ""
    if role is Role.WANTED:
        amount = None if _YES.fullmatch(text) else lone_figure("", text)
        return NOT_A_LINE if amount and line.extended not in amount.values else ""
    if role is Role.CALLED_OFF:
        if _YES.fullmatch(text):
            return STILL_CHARGED if line.quantity > 0 else ""
        amount = lone_figure("", text)
        return NOT_A_LINE if amount and amount.value else ""
    if not (count := lone_figure("", text)):
        return ""
    if role is Role.QUANTITY:
        return "" if line.quantity in count.values else ANOTHER_QUANTITY
    if role is Role.DROPPED:
        return STILL_CHARGED if count.value and line.quantity > 0 else ""
    return SOMETHING_FREE if count.value else ""


def is_inside_price(discount: Entry, line: Line, cells: Sequence[str]) -> bool:
    """Whether it leads from another figure of the row down to the line's price or amount."""
    higher = {each.value for cell in cells if (each := lone_figure("", tidy(cell))) and not each.is_percent}
    size = abs(discount.value)
    steps: list[Callable[[Decimal], Decimal]] = [lambda gross: gross * (1 - size / 100)]
    if not discount.is_percent:
        steps += [lambda gross: gross - size, lambda gross: gross * (1 - size)]
    nets = [net for net in (line.unit_price, line.prorated_unit_price, line.extended) if net]
    return any(abs(step(gross) - net) <= CENT for net in nets for gross in higher if gross > net for step in steps)
