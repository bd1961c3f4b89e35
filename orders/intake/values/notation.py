"""A file's decimal mark and date order: observed on all its values, settled once, then used to read each."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal

from orders.intake.errors import Unreadable, quoted
from orders.intake.limits import MAX_PLACES, MAX_WHOLE_DIGITS
from orders.intake.options import IntakeOptions
from orders.intake.values.dates import local_day, parse_date
from orders.intake.values.figures import Figure, StoredNumber, evident_mark, parse_figure
from rulebook.engine.facts import EARLIEST_DATE, LATEST_DATE
from rulebook.engine.money import MINOR_PLACES

_MARK_NAMES = {".": "point", ",": "comma"}
_WHOLE_NUMBERS = ("from_quantity", "upper_bound")  # in which 1,000 and 1.000 can only be a thousand
_ORDER_NAMES = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


class Notation:
    def __init__(self, options: IntakeOptions) -> None:
        self._options = options
        self._marks: dict[tuple[str, str], int] = defaultdict(int)  # by field and mark
        self._digit_dates: dict[str, int] = {}  # with the row where each is first met
        self._mark = options.decimal_mark
        self._date_order = options.date_order

    def observe_figure(self, field: str, text: str) -> None:
        self.observe_figures((field,), {field: text})

    def observe_figures(self, fields: Iterable[str], texts: Mapping[str, str]) -> None:
        for field in fields:
            if mark := evident_mark(texts[field]):
                self._marks[field, mark] += 1

    def observe_date(self, text: str, row: int) -> None:
        if (written := parse_date(text)) and "" not in written.days:
            self._digit_dates.setdefault(text, row)

    def settle(self, date_order_hint: str = "") -> None:
        marks = {mark for _, mark in self._marks}
        if not self._mark and len(marks) == 1:
            self._mark = marks.pop()
        if self._digit_dates and not self._date_order:
            self._date_order = self._evident_date_order(date_order_hint)

    def _evident_date_order(self, hint: str) -> str:
        readings = {text: written.days for text in self._digit_dates if (written := parse_date(text))}
        against = {order: [text for text, days in readings.items() if order not in days] for order in _ORDER_NAMES}
        possible = [order for order, texts in against.items() if not texts]
        if not possible:
            first, second = against["mdy"][0], against["dmy"][0]
            raise Unreadable(
                f"the dates are in different orders: {quoted(first)} in row {self._digit_dates[first]} and "
                f"{quoted(second)} in row {self._digit_dates[second]}; say which is right with --date-order",
                max(self._digit_dates[first], self._digit_dates[second]),
            )
        if "ymd" in possible and len(possible) > 1:
            # Year first is rare with two-digit years: it is in question only if it draws the years closer together.
            years = {order: [days[order].year for days in readings.values()] for order in possible}
            if max(years["ymd"]) - min(years["ymd"]) >= max(years[possible[0]]) - min(years[possible[0]]):
                possible.remove("ymd")
        if hint in possible:
            return hint
        if possible == ["dmy", "mdy"] and self._mark == "," and all("." in text[:3] for text in readings):
            return "dmy"  # no country writes month.day.year beside a decimal comma
        for text, days in readings.items():
            if len({days[order] for order in possible}) > 1:
                meanings = " or ".join(f"{days[order]} (--date-order {order})" for order in possible)
                cause = f"the date {quoted(text)} is ambiguous and no other date settles it: {meanings}"
                raise Unreadable(cause, self._digit_dates[text])
        return possible[0]

    def day(self, field: str, text: str) -> date:
        try:
            if not (written := parse_date(text)):
                raise Unreadable("is not a date")
            if not (day := written.days.get("") or written.days.get(self._date_order)):
                raise Unreadable(f"is not a date with the {_ORDER_NAMES[self._date_order]} (see --date-order)")
            if written.clock and EARLIEST_DATE <= day <= LATEST_DATE:
                day = local_day(day, written.clock, self._options.time_zone)
            if not EARLIEST_DATE <= day <= LATEST_DATE:
                raise Unreadable(f"is not between {EARLIEST_DATE.year} and {LATEST_DATE.year}")
        except Unreadable as error:
            raise _naming(field, text, error) from None
        return day

    def amount(self, field: str, text: str) -> tuple[Decimal, str]:
        """The value, and the currency printed with it."""
        try:
            if not (figure := parse_figure(text)):
                raise Unreadable("is not a number")
            is_plain = type(text) is StoredNumber or self._mark == "."
            value = figure.with_point if is_plain and figure.with_point is not None else self._value(field, figure)
            if value.adjusted() >= MAX_WHOLE_DIGITS:
                raise Unreadable(f"is too large: the limit is {10**MAX_WHOLE_DIGITS:,}")
            if (len(text) > MAX_PLACES or value.adjusted() < -4) and -int(value.as_tuple().exponent) > MAX_PLACES:
                raise Unreadable(f"has more than {MAX_PLACES} decimal places")
        except Unreadable as error:
            raise _naming(field, text, error) from None
        return value, figure.currency

    def number(self, field: str, text: str) -> Decimal:
        value, currency = self.amount(field, text)
        if currency:
            raise Unreadable(f"{field} {quoted(text)} is an amount of money, not a plain number")
        return value

    def _value(self, field: str, figure: Figure) -> Decimal:
        with_point, with_comma, currency = figure
        if with_point is not None and with_comma is not None:
            if with_point == with_comma or self._mark:
                return with_comma if self._mark == "," else with_point
            if (
                field in _WHOLE_NUMBERS
                or currency == "¥"
                or MINOR_PLACES.get(currency) == 0
                or (currency == "$" and with_point > with_comma)
            ):
                return max(with_point, with_comma)
            raise Unreadable(
                f"is ambiguous: {with_point} (--decimal-mark point) or {with_comma} (--decimal-mark comma)"
            )
        mark, other = (".", ",") if with_comma is None else (",", ".")
        # Where a file mixes marks, a value must at least agree with its own column.
        against = self._marks.get((field, other), 0)
        if self._mark == other or (not self._mark and against and self._marks.get((field, mark), 0) <= against):
            raise Unreadable(
                f"has a decimal {_MARK_NAMES[mark]} where a {_MARK_NAMES[other]} is in use (see --decimal-mark)"
            )
        value = with_point if with_comma is None else with_comma
        assert value is not None
        return value


def _naming(field: str, text: str, error: Unreadable) -> Unreadable:
    return Unreadable(f"{field} {quoted(text)} {error.cause}" if text else f"{field} is blank")
