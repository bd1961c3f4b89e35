"""The rows of a table that are not lines: titles, totals, spilled notes, and the remains of damaged lines."""

import re
from collections import defaultdict
from functools import partial

from orders.intake.accounting import Ledger
from orders.intake.accounting.claims import count_given, is_cut_off, page_given
from orders.intake.accounting.currency_names import currency_named
from orders.intake.accounting.labels import Meaning, meaning_of
from orders.intake.accounting.mentions import lone_figure
from orders.intake.accounting.reasons import ANOTHER_COUNT, NOT_A_LINE
from orders.intake.accounting.row_shapes import is_entry
from orders.intake.aliases import PROSE, columns_holding
from orders.intake.errors import Unreadable, quoted
from orders.intake.table.cells import cells_of, is_total, overflow, wrong_width
from orders.intake.table.headers import match_header
from orders.intake.table.remainder import EVERY_ORDER, Remainder
from orders.intake.table.rows import TableRow
from orders.intake.table.runs import account_for_runs
from orders.intake.table.sections import is_section_heading
from orders.intake.table.survey import LINE_FIELDS, OddRow, is_line, is_written_date
from orders.intake.table.total_rows import TotalRows
from orders.intake.values.dates import parse_date
from orders.intake.values.text import is_blank, squash, tidy
from rulebook.engine.identifiers import number_key

_PAGE_FURNITURE = re.compile(r"[\W_]*(?:page \d.*|csv|tsv)?[\W_]*$", re.IGNORECASE)
_DIGIT = re.compile(r"\d")
_IDENTITY = ("order", "agreement", "order_date", "customer", "raised_by", "currency", "order_type")
_WORDS = columns_holding(PROSE)
_OF_A_TOTAL = (Meaning.TOTAL, Meaning.SUBTOTAL, Meaning.BEFORE_DISCOUNT, Meaning.TAX, Meaning.DISCOUNT)
_CELLS_OF_A_LINE = 5


class OtherRows:
    """Sorts each into the remainder, or spoils the orders that it may belong to: none may pass a line short."""

    def __init__(self, remainder: Remainder) -> None:
        self.remainder, self.survey, self.header = remainder, remainder.survey, remainder.survey.header
        self._totals: list[tuple[OddRow, dict[int, str]]] = []
        self._shapes = {_DIGIT.sub("9", number) for number in self.survey.numbers.values()}
        self._by_agreement: dict[str, list[str]] = defaultdict(list)
        for order, agreement in self.survey.agreements.items() if self.survey.odd else ():
            self._by_agreement[number_key(agreement)].append(order)

    def sort(self) -> None:
        rows = [*map(OddRow, self.header.rows_above), *self.survey.odd]
        for odd in rows:
            cells = cells_of(odd.row, self.header, self.survey.options)
            filled = {place: text for place, cell in enumerate(odd.row.cells) if (text := tidy(cell))}
            if self._is_header_again(odd.row, cells, filled):
                self.survey.skipped.append(odd.row.number)
            elif self._is_damaged_line(odd.row, cells, filled) or not self._take(odd, cells, filled):
                self._spoil(odd, cells, list(filled.values()))
        TotalRows(self.remainder).check(self._totals)
        numbers = set(self.survey.skipped)
        skipped = [odd.row for odd in rows if odd.row.number in numbers]
        account_for_runs(skipped, self.remainder)
        self._check_counts(skipped)
        self._check_pages(rows)

    def _check_pages(self, rows: list[OddRow]) -> None:
        """Where a page's number stands above its lines, only the other pages' numbers show that they are there."""
        marks = [(odd, text, page) for odd in rows if (page := page_given(text := tidy(" ".join(odd.row.cells))))]
        present = {number for _, _, (number, _) in marks}
        for odd, text, (_, pages) in marks:
            if not odd.before and (missing := set(range(1, pages + 1)) - present):
                why = f"heads a table that has no page {min(missing)}"
                self.remainder.post(EVERY_ORDER, partial(Ledger.hold, text=text, why=why))

    def _check_counts(self, skipped: list[TableRow]) -> None:
        """A count that the rows do not reach means that some were lost."""
        remainder = self.remainder
        for row in skipped:
            texts = [text for cell in row.cells if (text := tidy(cell))]
            text = "\t".join(texts)
            if is_cut_off(text, is_last=row.number > self.survey.last_line):
                remainder.post(EVERY_ORDER, partial(Ledger.hold, text=text, why="says that the table has more rows"))
            count = count_given(text)
            if count is None or self.survey.spoiled or remainder.sums.is_count(row.number, count):
                continue
            order = remainder.order_named(texts)
            if count != remainder.sums.sizes.get(order):
                remainder.post(order, partial(Ledger.hold, text=text, why=ANOTHER_COUNT))

    def _take(self, odd: OddRow, cells: dict[str, str], filled: dict[int, str]) -> bool:
        if self._is_total(odd.row, cells, filled):
            self._totals.append((odd, filled))
        elif self._take_spill(odd, cells, filled):
            return True
        elif self._is_remark(odd, cells, filled):
            texts = list(filled.values())
            order, text = self.remainder.order_named(texts), "\t".join(texts)
            self.remainder.post(order, partial(Ledger.row, text=text, among_lines=True))
            if not odd.before:
                self.remainder.post(order, partial(Ledger.title, text=text))
            if odd.before and (amount := lone_figure("", cells["extended"])) and amount.value:
                self.remainder.post(order, partial(Ledger.hold, text=text, why=NOT_A_LINE))
        elif self._heads_a_section(odd, cells, filled):
            self.remainder.post(EVERY_ORDER, partial(Ledger.row, text=filled[min(filled)], among_lines=True))
        else:
            return False
        self.survey.skipped.append(odd.row.number)
        return True

    def _is_header_again(self, row: TableRow, cells: dict[str, str], filled: dict[int, str]) -> bool:
        header = self.header
        if row.number < header.row.number or _DIGIT.search(cells["service_start"] + cells.get("quantity", "")):
            return False
        if list(map(squash, filled.values())) == [squash(cell) for cell in header.row.cells if cell.strip()]:
            return True
        if len(filled) < len(header.layout.required):
            return False
        repeated = sum(squash(cell) == squash(filled.get(at, "")) != "" for at, cell in enumerate(header.row.cells))
        if 2 * repeated > len(filled) or not match_header(row, header.layout, self.survey.options).problem:
            cause = "a second header, with other columns, begins here; put each table in its own file"
            raise Unreadable(cause, row.number)
        return False

    def _is_damaged_line(self, row: TableRow, cells: dict[str, str], filled: dict[int, str]) -> bool:
        if row.number < self.header.row.number:
            return len(filled) >= _CELLS_OF_A_LINE and is_line(cells, row)
        return is_line(cells, row) or sum(map(is_written_date, filled.values())) > 2

    def _is_total(self, row: TableRow, cells: dict[str, str], filled: dict[int, str]) -> bool:
        """By its shape: no product, no dates, and figures under no label or one of a total's."""
        names = {self.header.places.get(field) for field in _IDENTITY[:-2] if cells.get("order_date")}
        labels = [text for place, text in filled.items() if place not in names and not lone_figure("", text)]
        if len(labels) == len(filled) or is_written_date(cells["service_start"]):
            return False
        if not labels:
            if len(filled) == 1 and not row.is_unfinished and _DIGIT.sub("9", cells["order"]) not in self._shapes:
                return True
            return not cells["sku"] and (not cells["order"] or bool(cells["extended"]) and not cells.get("quantity"))
        is_labelled = any(meaning_of(label) in _OF_A_TOTAL for label in labels)
        if cells["sku"] and row.number > self.header.row.number and not lone_figure("", cells["sku"]):
            return meaning_of(cells["sku"]) in _OF_A_TOTAL or squash(cells["sku"]) in ("count", "avg", "average")
        is_charge = any(meaning_of(label) is Meaning.CHARGE for label in labels)
        return is_labelled or (is_total(row._replace(cells=labels)) and not is_charge)

    def _take_spill(self, odd: OddRow, cells: dict[str, str], filled: dict[int, str]) -> bool:
        """Words under a column of words go on from the line above, or from the order that the row names."""
        places, remainder = self.header.places, self.remainder
        order = number_key(cells["order"]) if cells["order"] else odd.before
        words = {at: text for at, text in filled.items() if at not in map(places.get, _IDENTITY)}
        if order not in self.survey.last_rows or not words or odd.row.problem:
            return False
        if not all(at in map(places.get, _WORDS) or remainder.columns.takes_words(at) for at in words):
            return False
        is_in_first_column = min(filled) <= min(places.values()) and not cells["order"]
        if (
            not cells["order"]
            and odd.row.number > self.survey.last_line
            and (is_in_first_column or not odd.follows_line)
        ):
            return False  # a footer
        is_the_lines = order == odd.before and odd.line_row not in self.survey.unsold
        for place, text in words.items():
            if not is_blank(text):
                is_narrative = is_the_lines and place != places.get("sales_notes")
                (remainder.spills[odd.line_row] if is_narrative else remainder.notes[order]).append(text)
        if is_entry(said := "\t".join(words.values()), "") or any(lone_figure("", text) for text in words.values()):
            remainder.post(order, partial(Ledger.row, text=said, among_lines=True, is_listed=False))
        if currency := currency_named(cells.get("currency", "")):
            remainder.post(order, partial(Ledger.currency, currency=currency, text=odd.row.text))
        remainder.rows[order].append(odd.row)
        return True

    def _is_remark(self, odd: OddRow, cells: dict[str, str], filled: dict[int, str]) -> bool:
        """A title, a footer, a group's heading or a page number."""
        row, last_line = odd.row, self.survey.last_line
        if any(row.cells == above.cells for above in self.header.rows_above) or _PAGE_FURNITURE.match(row.text[:200]):
            return True
        if len(filled) <= 2 and is_total(row) and not cells["sku"]:
            return True
        if odd.before and self._is_part_of_a_line(cells, filled):
            return False
        is_outside = not odd.before or row.number > last_line
        is_numbered = _DIGIT.sub("9", cells["order"]) in self._shapes or _begins_a_line(row, cells, last_line)
        if not is_outside or is_numbered or self._orders_in(list(filled.values())):
            return False
        return len(filled) <= 4 or not any(_DIGIT.search(cells.get(each, "")) for each in LINE_FIELDS)

    def _is_part_of_a_line(self, cells: dict[str, str], filled: dict[int, str]) -> bool:
        """A footer begins in the first column or with a label, not with a code under SKU or a date under a line's."""
        first, places = min(filled, default=0), self.header.places
        if first <= min(places.values()):
            return False
        if first == places.get("sku"):
            return " " not in cells["sku"] and not cells["sku"].endswith(":") and not is_blank(cells["sku"])
        return first in map(places.get, ("service_start", "coterm_end")) and is_written_date(filled[first])

    def _heads_a_section(self, odd: OddRow, cells: dict[str, str], filled: dict[int, str]) -> bool:
        """One cell, at the left or under the products. One word under SKU, or a known name, may be a line's remains."""
        (place, text), *more = filled.items() or [(0, "")]
        places = self.header.places
        if more or odd.row.problem or not is_section_heading(text) or (cells["sku"] and " " not in text):
            return False
        if place > min(places.values()) and place not in map(places.get, ("sku", "item", "group")):
            return False
        key, number = number_key(text), odd.row.number
        if len(key) < 4 or odd.before.startswith(key) or key in self.survey.numbers or key in self._by_agreement:
            return False
        return bool(odd.before) and number < self.survey.last_line and number + 1 not in self.survey.not_lines

    def _orders_in(self, texts: list[str]) -> list[str]:
        numbers = self.survey.numbers
        keys = (number_key(text) for text in texts if not text.isdigit() or numbers.get(number_key(text)) == text)
        return [key for key in keys if key in numbers]

    def _spoil(self, odd: OddRow, cells: dict[str, str], texts: list[str]) -> None:
        survey, own = self.survey, number_key(cells["order"])
        error, named = Unreadable(self._fault(odd.row, cells), odd.row.number), self._orders_in(texts)
        is_in_place = _DIGIT.sub("9", cells["order"]) in self._shapes or parse_date(cells["order_date"])
        if own in survey.numbers or (own and is_in_place and not named):
            owners = [own]
            survey.numbers.setdefault(own, cells["order"])
        else:
            siblings = [order for text in texts for order in self._by_agreement.get(number_key(text), ())]
            neighbour = odd.before if odd.before in survey.last_rows else next(iter(survey.last_rows), "")
            is_anothers = siblings and not own
            owners = named or [*self._nearest(siblings, odd), *[neighbour] * (bool(neighbour) and not is_anothers)]
        for owner in owners:
            survey.spoiled.setdefault(owner, error)
        if not owners:
            survey.strays.append(error)

    def _nearest(self, orders: list[str], odd: OddRow) -> list[str]:
        """Of an agreement's orders, those on either side of the row, if it stands among them."""
        if odd.before not in orders:
            return orders
        later = [each for each in orders if each != odd.before and self.survey.last_rows[each] > odd.row.number]
        return [odd.before, *later[:1]]

    def _fault(self, row: TableRow, cells: dict[str, str]) -> str:
        header, table = self.header, self.survey.table
        if row.number < header.row.number:
            return f"{quoted(row.text)} is a line above the header; move it below"
        if problem := row.problem or overflow(row, header, table):
            return problem
        if not table.sheet and len(row.cells) < len(header.row.cells):
            return f"{wrong_width(row, header)}: {quoted(row.text)}"
        blank = [field for field in header.layout.required if cells.get(field) == ""]
        missing = f"the row has no {', '.join(blank)}: " if blank else ""
        return f"{missing}{quoted(row.text)} cannot be read as a line"


def _begins_a_line(row: TableRow, cells: dict[str, str], last_line: int) -> bool:
    """A footer is prose. A code where the order should be is what is left of a line."""
    if not cells["order"] or " " in cells["order"] or _PAGE_FURNITURE.match(cells["order"][:200]):
        return False
    return (row.is_unfinished and row.number == last_line + 1) or bool(
        _DIGIT.search(cells["order"]) and cells["agreement"]
    )
