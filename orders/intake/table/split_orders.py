"""One order that a mistyped number has split in two, such as SO-1340 and SO-1340A."""

import re
from collections import defaultdict
from collections.abc import Iterator
from os.path import commonprefix

from orders.intake.table.cells import body_rows, cells_of
from orders.intake.table.survey import FirstPass
from orders.intake.values.dates import parse_date
from rulebook.engine.identifiers import number_key

_LINE_NUMBER = re.compile(r"\D*(\d{1,9})(?:\.0*)?")
_DIGIT = re.compile(r"\d")
_REACH = 25  # orders on either side, of one agreement and day; it keeps the search linear


def split_orders(survey: FirstPass) -> Iterator[tuple[str, str, str]]:
    """Two orders of one agreement and day whose numbers are a slip apart, with the sign that they are one."""
    signs = dict.fromkeys(_interrupted(survey), "one's rows stand among the other's")
    signs |= dict.fromkeys(_continued(survey), "they share one run of line numbers")
    if signs:
        lines = _line_numbers(survey, {order for pair in signs for order in pair})
        yield from ((one, other, sign) for (one, other), sign in signs.items() if lines[one].isdisjoint(lines[other]))


def _interrupted(survey: FirstPass) -> Iterator[tuple[str, str]]:
    """Sorting by product mingles true siblings too, but their numbers have one shape."""
    for order, between in survey.interruptions.items():
        if between in survey.last_rows and _is_a_slip(order, between):
            is_odd = _DIGIT.sub("9", order) != _DIGIT.sub("9", between)
            if is_odd and _sale(survey, order) == _sale(survey, between):
                yield min(order, between), max(order, between)


def _continued(survey: FirstPass) -> Iterator[tuple[str, str]]:
    if len({line for _, line in survey.openings.values()}) < 2:
        return
    firsts = {
        order: int(found[1])
        for order, (_, line) in survey.openings.items()
        if order in survey.last_rows and (found := _LINE_NUMBER.fullmatch(line))
    }
    sales = defaultdict(list)
    for order in firsts:
        sales[_sale(survey, order)].append(order)
    start = min(firsts.values(), default=0)
    if 2 * sum(min(map(firsts.__getitem__, orders)) > start for orders in sales.values()) >= len(sales):
        return  # the numbers run on through the table, and so say nothing
    for orders in sales.values():
        for at, order in enumerate(orders):
            for other in orders[max(at - _REACH, 0) : at + _REACH] if firsts[order] > start else ():
                if firsts[other] < firsts[order] and _is_a_slip(order, other):
                    yield min(order, other), max(order, other)


def _sale(survey: FirstPass, order: str) -> tuple[str, object]:
    day = survey.openings[order][0]
    written = parse_date(day)
    return number_key(survey.agreements[order]), frozenset(written.days.values()) if written else day


def _is_a_slip(one: str, other: str) -> bool:
    """An added ending, or at most two neighbouring characters that differ."""
    head = len(commonprefix((one, other)))
    tail = len(commonprefix((one[head:][::-1], other[head:][::-1])))
    short, long = sorted((len(one), len(other)))
    return one != other and (head == short or long - head - tail <= 2)


def _line_numbers(survey: FirstPass, orders: set[str]) -> dict[str, set[int]]:
    """It costs a pass, so it is made only for suspects."""
    numbers: dict[str, set[int]] = {order: set() for order in orders}
    for row in body_rows(survey.table, survey.header) if "line" in survey.header.places else ():
        cells = cells_of(row, survey.header, survey.options)
        if (order := number_key(cells["order"])) in orders and (found := _LINE_NUMBER.fullmatch(cells["line"])):
            numbers[order].add(int(found[1]))
    return numbers
