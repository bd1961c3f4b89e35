"""What a table's lines add up to, for checking its total rows. It costs a pass, so it is made only when one is met."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from decimal import Decimal

from orders.intake.errors import Unreadable
from orders.intake.table.cells import body_rows, cells_of
from orders.intake.table.survey import FirstPass
from orders.intake.values.figures import parse_figure
from orders.intake.values.text import is_blank, tidy
from rulebook.engine.identifiers import number_key

_GROUPS = ("order", "agreement", "customer", "raised_by", "sku", "type", "currency")
_AMOUNT, _SOLD, _COUNT = -1, -2, -3  # summed beside the columns, which go by their places


class Sums:
    def __init__(self, survey: FirstPass, places: Collection[int]) -> None:
        self._survey = survey
        self._running: dict[int, Decimal] = dict.fromkeys((*places, _AMOUNT, _SOLD, _COUNT), Decimal(0))
        self._at: dict[int, dict[int, Decimal]] = {}  # as they stood at each row that is no line
        self._by_group: dict[tuple[str, str, int], Decimal] = defaultdict(Decimal)
        self.sizes: Counter[str] = Counter()  # each order's lines
        self.currencies: set[str] = set()
        self.is_complete = not survey.spoiled  # every line's amount could be read
        self._add_up(places)
        self.total = self._running[_SOLD]
        self.of_groups = {*self._by_group.values(), self.total, self._running[_AMOUNT]}
        marks = (*self._at.values(), self._running)
        self._marks = {place: {Decimal(0), *(mark[place] for mark in marks)} for place in self._running}

    def of_order(self, order: str) -> set[Decimal]:
        """With its optional lines, and without."""
        return {self._by_group.get(("order", order, place), Decimal(0)) for place in (_AMOUNT, _SOLD)}

    def is_amount_of_run(self, row: int, values: set[Decimal], *, leads: bool) -> bool:
        """Whether it sums the amounts above it, back to the top or to another row that is no line.

        One that `leads` its group may sum those below it instead.
        """
        return self._is_run(row, values, (_AMOUNT, _SOLD), leads)

    def is_sum_of_column(self, row: int, values: set[Decimal], place: int) -> bool:
        """Likewise for another column, or the count of the lines."""
        return self._is_run(row, values, (place, _COUNT), leads=True)

    def is_count(self, row: int, count: int) -> bool:
        """Whether it counts the table's lines or orders, or the lines next to this row."""
        wholes = (self._running[_COUNT], self._running[_COUNT] - len(self._survey.unsold), len(self._survey.last_rows))
        if count in wholes:
            return True
        is_in_a_group = row > self._survey.header.row.number and len(self._marks[_COUNT]) > 2
        return is_in_a_group and self._is_run(row, {Decimal(count)}, (_COUNT,), leads=True)

    def is_whole(self, values: set[Decimal]) -> bool:
        return self._running[_AMOUNT] in values or self.total in values

    def _is_run(self, row: int, values: set[Decimal], places: Iterable[int], leads: bool) -> bool:
        for place in places:
            here, marks = self._at[row][place] if row in self._at else Decimal(0), self._marks[place]
            if any(value and (here - value in marks or (leads and here + value in marks)) for value in values):
                return True
        return False

    def _add_up(self, places: Collection[int]) -> None:
        survey, running = self._survey, self._running
        wanted = {field: place for field, place in survey.header.places.items() if field in (*_GROUPS, "extended")}
        header = replace(survey.header, places=wanted)
        for row in body_rows(survey.table, header):
            if row.number in survey.not_lines:
                self._at[row.number] = dict(running)
                continue
            cells = cells_of(row, header, survey.options)
            amount, currency = self._amount(cells["extended"])
            self.currencies.add(currency := cells.get("currency") or currency)
            cells |= {"currency": currency, "order": number_key(cells["order"])}
            running[_COUNT] += 1
            self.sizes[cells["order"]] += 1
            for kind in (_AMOUNT,) if row.number in survey.unsold else (_AMOUNT, _SOLD):
                running[kind] += amount
                for field in _GROUPS:
                    self._by_group[field, cells.get(field, ""), kind] += amount
            for place in places:
                if place < len(row.cells) and parse_figure(text := tidy(row.cells[place])):
                    running[place] += self._amount(type(row.cells[place])(text), is_needed=False)[0]

    def _amount(self, text: str, *, is_needed: bool = True) -> tuple[Decimal, str]:
        try:
            return (Decimal(0), "") if is_blank(text) else self._survey.notation.amount("extended", text)
        except Unreadable:
            self.is_complete &= not is_needed
            return Decimal(0), ""
