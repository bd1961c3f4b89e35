"""A table's row under its headings. The stored source of such an order is its header, and then its rows as typed."""

import csv
import io
import re
from collections.abc import Iterator
from functools import cached_property

from orders.intake.table.delimited import SEPARATORS

FEWEST_COLUMNS = 5  # no table of lines has fewer, and no form's first line has as many
_BLANKS = ("", "#N/A")  # the second is how Salesforce exports an empty field
_API_AFFIX = re.compile(r"^[A-Za-z]+__(?=.+__)|__[cr]$")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|_")
_NAMES_THE_ORDER = re.compile("order|quote", re.IGNORECASE)


class SourceTable:
    """It has no headings if the source is not a table."""

    def __init__(self, source_text: str, order: str = "") -> None:
        self._order = order
        parsed = {separator: _first_row(source_text, separator) for separator in SEPARATORS}
        self._text, self._separator = source_text, max(parsed, key=lambda separator: len(parsed[separator]))
        header = parsed[self._separator]
        self.headings = header if len(header) >= FEWEST_COLUMNS and not source_text.startswith(("{", "[")) else []

    def cells_of(self, citation: str) -> list[tuple[str, str]]:
        """Each filled cell with its heading, or none if the row cannot be lined up with the header."""
        rows = self._rows(citation) if self.headings else []
        if not rows or len(rows[0]) < FEWEST_COLUMNS or not all(map(self._lines_up, rows)):
            return []
        pairs = (pair for row in rows for pair in zip(self.headings, row, strict=False))
        return [(_in_words(heading), cell) for heading, cell in pairs if cell not in _BLANKS]

    @cached_property
    def grid(self) -> list[list[str]]:
        """The header and the rows, without the columns that are empty in all of them."""
        rows = self._rows(self._text) if self.headings else []
        if not all(map(self._lines_up, rows)):
            return []
        rows = [row + [""] * (len(self.headings) - len(row)) for row in rows]
        filled = [column for column in zip(*rows, strict=False) if any(column[1:])]
        return [list(row) for row in zip(*filled, strict=True)]

    def _lines_up(self, row: list[str]) -> bool:
        # Rows are stored without the white space around them, so a short row may have lost its leading tabs.
        if self._separator == "\t" and len(row) < len(self.headings):
            return row[0] == self._order and bool(_NAMES_THE_ORDER.search(self.headings[0]))
        return not any(row[len(self.headings) :])

    def _rows(self, text: str) -> list[list[str]]:
        try:
            return [[cell.strip() for cell in row] for row in _reader(text, self._separator) if row]
        except csv.Error:
            return []


def _in_words(heading: str) -> str:
    """SBQQ__Quote__r.SBQQ__NetAmount__c gives "Quote: Net Amount"."""
    if "__" not in heading:
        return heading
    return ": ".join(_WORD_BREAK.sub(" ", _API_AFFIX.sub("", step)) for step in heading.split("."))


def _reader(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)


def _first_row(text: str, separator: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(_reader(text, separator), [])]
    except csv.Error:
        return []
