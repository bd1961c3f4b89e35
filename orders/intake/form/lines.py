"""The lines panel: which rows are lines, which continue one, and which is the total."""

import re
from dataclasses import dataclass, field

from orders.intake.accounting.row_shapes import is_entry
from orders.intake.errors import Unreadable, quoted
from orders.intake.form.columns import (
    AMOUNT,
    USUAL_COLUMNS,
    WIDE_GAP,
    Columns,
    best_effort,
    check_columns,
    read_heading,
    split_row,
)
from orders.intake.form.panels import Row
from orders.intake.limits import MAX_LINES_PER_ORDER
from orders.intake.values.cells import TOO_MANY_LINES
from orders.intake.values.dates import DATE
from orders.intake.values.text import tidy, unwrap

_TOTAL = re.compile(r"[\s|*]*+(?:total ?(?:for )?this ?order|(?:order |grand )?total)\b[\s|:*]*+(.*)", re.I)
_AMOUNT = re.compile(AMOUNT)
_DATE = re.compile(rf"(?<![\w.,])(?:{DATE})")
_DECIMAL = re.compile(r"\d[.,]\d\d")
_NUMBERED = re.compile(r"[\s|]*+#?\d+[.)]?(?:(?:\s{2,}|\t|\s*\|)\s*\S|\s+\S+\s+(?i:expansion|new product)\s+\d)")
_TYPED_AND_COUNTED = re.compile(r"(?i)\S(?:\s\s|\t)\s*+(?:expansion|new product)(?:\s\s|\t)\s*+-?\d")
_LABELLED_NUMBER = re.compile(r"\s*[^\W\d].{0,80}?(?:\s\s|\t)\s*+\d{2,6}")
_TWO_FIGURES = re.compile(r"\d+(?:\s\s|\t)\s*+\S{0,4} ?\d")  # a sum of quantities, then the total
_MAX_WRAPS = 3  # of a row's figures; a narrative may wrap any number of times
_HANGING = 4  # a row indented this much more than its line is plainly a continuation


@dataclass(slots=True)
class LineRow:
    row: Row
    last_row: int
    cells: dict[str, str]
    wrapped: list[Row] = field(default_factory=list)
    is_damaged: bool = False

    @property
    def unindented(self) -> Row | None:
        """A row taken as more narrative that might be the remains of another line."""
        return next((row for row in self.wrapped if row.indent < self.row.indent + _HANGING), None)


@dataclass(slots=True)
class LinesPanel:
    lines: list[LineRow] = field(default_factory=list)
    total: Row | None = None
    columns: Columns = USUAL_COLUMNS
    _is_headed: bool = False
    _margin: int = 0  # the panel heading's indent: a printer wraps rows back to it
    _width: int = 0  # of the longest row
    _open: LineRow | None = None  # the line that a following row may continue
    entries: list[Row] = field(default_factory=list)  # sums, tax and the like, among the lines or just under them
    others: list[Row] = field(default_factory=list)  # whatever else is no line

    def read(self, heading: Row, rows: list[Row]) -> None:
        self._margin, self._width = heading.indent, max((len(row.text) for row in rows), default=0)
        index = 0
        while index < len(rows):
            try:
                index += self._take(rows[index], rows[index + 1 : index + 1 + _MAX_WRAPS])
            except Unreadable as error:
                raise Unreadable(error.cause, rows[index].number) from None
        for line in self.lines:
            if line.wrapped:
                pieces = [line.cells.get("narrative", ""), *(row.text.strip(" \t|") for row in line.wrapped)]
                line.cells["narrative"] = tidy(unwrap(pieces))

    def _take(self, row: Row, following: list[Row]) -> int:
        """Reads a row, with those that its figures wrap onto, and says how many that was."""
        if cells := split_row(row.text, self.columns):
            if not (following and cells["extended"][-1] in ".,"):
                return self._add(LineRow(row, row.number, cells))
        elif used := self._take_heading(row, following) or self._take_total(row, following):
            return used
        if self._is_entry(row):
            (self.others or self.entries).append(row)
            self._open = None
            return 1
        if not self._resembles_line(row):
            self._take_text(row)
            return 1
        for count, more in enumerate(following, 1):
            if _NUMBERED.match(more.text) and len(_DATE.findall(more.text)) > 1 or _TOTAL.match(more.text):
                break
            if cells := split_row(unwrap((each.text for each in (row, *following[:count])), "  "), self.columns):
                return self._add(LineRow(row, more.number, cells)) + count
        if cells := best_effort(row.text, self.columns):
            return self._add(LineRow(row, row.number, cells, is_damaged=True))
        raise unreadable_line(row, self.columns)

    def _add(self, line: LineRow) -> int:
        if len(self.lines) == MAX_LINES_PER_ORDER:
            raise Unreadable(TOO_MANY_LINES)
        self.lines.append(line)
        self._open = line
        return 1

    def _take_heading(self, row: Row, following: list[Row]) -> int:
        if "sku" not in row.text.lower():
            return 0
        is_whole = read_heading(row.text) == USUAL_COLUMNS
        for count in range(0 if is_whole else len(following), -1, -1):
            columns = read_heading("".join(each.text for each in (row, *following[:count])))
            if columns and len(columns) > 3 and (not self.lines or not count or columns == self.columns):
                check_columns(columns)
                self.columns, self._is_headed = columns, True
                return count + 1
        if not self.lines and re.search(r"(?i)\b(?:qty|quantity)\b", row.text):
            raise Unreadable(f"the lines' columns are not understood; they may be: {', '.join(USUAL_COLUMNS)}")
        return 0

    def _take_total(self, row: Row, following: list[Row]) -> int:
        if not (found := _TOTAL.match(row.text)) or _TWO_FIGURES.match(found[1]):
            return 0
        amount, used = tidy(found[1].rstrip("|* \t")), 1
        if not amount and following and _AMOUNT.fullmatch(following[0].text.strip()):
            amount, used = tidy(following[0].text), 2
        is_labelled = "TOTAL THIS ORDER" in row.text
        is_deep = self._open and row.indent >= self._open.row.indent + _HANGING
        if not is_labelled and (not _AMOUNT.fullmatch(amount) or (is_deep and "total" in row.text)):
            return 0  # a narrative that wraps at the word "total"
        if self.total and self.total.text != amount:
            self.entries.append(Row(row.number, f"{row.text}  {amount}" if used > 1 else row.text))
        else:
            self.total = Row(row.number, amount)
        self._open = None
        return used

    def _is_entry(self, row: Row) -> bool:
        if not self.lines or _NUMBERED.match(row.text) or len(_DATE.findall(row.text)) > 1:
            return False
        if not self.others and _LABELLED_NUMBER.fullmatch(row.text):
            return True
        above = (self._open.wrapped or [self._open.row]) if self._open else self.others
        return is_entry(row.text, above[-1].text if above else "")

    def _resembles_line(self, row: Row) -> bool:
        text = row.text.strip()
        if _TYPED_AND_COUNTED.search(text):
            return True
        gaps, dates = len(WIDE_GAP.findall(text)), len(_DATE.findall(text))
        if self._open and row.indent >= self._open.row.indent + _HANGING:
            return gaps > 3 and dates > 0
        has_figures = dates > 1 and len(_DECIMAL.findall(_DATE.sub("", text))) > 1
        return bool(_NUMBERED.match(text)) or has_figures or gaps > 2

    def _take_text(self, row: Row) -> None:
        line = self._open
        if line is None:
            if not self.total and (row.text.lstrip()[0].isdigit() or (self._is_headed and not self.lines)):
                raise unreadable_line(row, self.columns)
            self.others.append(row)
        elif self.columns[-1] != "narrative":
            raise unreadable_line(row, self.columns)
        elif row.number > line.last_row + 1 and row.text.isupper() and row.indent < line.row.indent:
            self._open = None  # the heading of a panel that we do not read
            self.others.append(row)
        elif self._margin < row.indent <= line.row.indent and not self._could_wrap(line, row):
            raise unreadable_line(row, self.columns)
        else:
            line.wrapped.append(row)
            line.last_row = row.number

    def _could_wrap(self, line: LineRow, row: Row) -> bool:
        """Text level with the lines continues one only if that one had no room for it."""
        above, word = (line.wrapped or [line.row])[-1], row.text.split()[0]
        is_full = len(above.text) + len(word) >= self._width or line.last_row > above.number
        return is_full and any(map(str.isalnum, word)) and not re.match(r"\s*\d+ [A-Z]{2}", row.text)


def unreadable_line(row: Row, columns: Columns) -> Unreadable:
    return Unreadable(f"{quoted(tidy(row.text))} cannot be read as a line of {', '.join(columns)}", row.number)
