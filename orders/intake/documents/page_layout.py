"""Runs of text on pages to rows. Programs draw a table cell by cell, so the order of drawing shows its cells."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from orders.intake.form.panels import is_heading

_PAGE_NUMBER = re.compile(r"(?i)page \d+|^\W*\d+(?: ?(?:of|/) ?\d+)?\W*$")
_TOTAL = re.compile(r"\s*(?:TOTA|Total|Order total|Grand total)")
_WORD_OF_ITS_OWN = re.compile(r"(?:a|an|and|as|at|by|for|has|in|is|it|not|of|on|the|to|was|with) |[a-z]{5}")
_WIDTH_OF_A_LONG_WORD = 5  # in font sizes
_MOST_ROWS_IN_A_MARGIN = 4


@dataclass(slots=True)
class Run:
    text: str
    left: float
    right: float
    top: float
    bottom: float
    ends_exactly: bool = False  # the program that made the file draws the space at the end of a wrapped line

    @property
    def size(self) -> float:
        return max(self.bottom - self.top, 1)


@dataclass(slots=True)
class _Cell:
    runs: list[Run]
    left: float
    right: float

    def add(self, runs: list[Run]) -> None:
        self.runs += runs
        self.left, self.right = min(self.left, *(r.left for r in runs)), max(self.right, *(r.right for r in runs))

    @property
    def text(self) -> str:
        if len(self.runs) == 1:
            return self.runs[0].text.strip()
        pieces = []
        for run, after in pairwise(self.runs):
            pieces += [run.text, "" if self._breaks_a_word(run, after) else " "]
        return " ".join("".join((*pieces, *(run.text for run in self.runs[-1:]))).split())

    def _breaks_a_word(self, run: Run, after: Run) -> bool:
        """A cell breaks a word or figure at a hyphen, or anywhere once the word alone fills the line."""
        if re.search(r"\w-$", run.text):
            return True
        width = self.right - self.left
        if " " in run.text or run.right - run.left + run.size < width:
            return False
        if not re.search("[a-z]", run.text + after.text):
            return True
        # A whole word that fills the line exactly loses its space too, so this can only be the likelier reading.
        is_narrow = width < _WIDTH_OF_A_LONG_WORD * run.size
        return run.ends_exactly and is_narrow and run.text[-1].isalnum() and not _WORD_OF_ITS_OWN.match(after.text)


@dataclass(slots=True)
class _Row:
    top: float
    bottom: float
    cells: list[_Cell] = field(default_factory=list)
    follows_gap: bool = False

    @property
    def text(self) -> str:
        return "\t".join(cell.text for cell in self.cells)


def lay_out(pages: list[list[Run]]) -> str:
    return lay_out_with_margins(pages)[0]


def lay_out_with_margins(pages: list[list[Run]]) -> tuple[str, list[str]]:
    """The text, and the running heads and feet that it leaves out."""
    runs = [run for page in pages for run in page]
    draws_last_space = any(run.text.endswith(" ") for run in runs)
    for run in runs:
        run.ends_exactly = draws_last_space
    margin = min(run.left for run in runs)
    whole = [_rows(page) for page in pages if page]
    inner = _without_margins(whole)
    kept = {id(row) for page in inner for row in page}
    margins = list(dict.fromkeys(row.text for page in whole for row in page if id(row) not in kept))
    rows = _joined_across_pages(inner)
    lines = []
    for row in rows:
        if len(row.cells) > 1:
            lines.append("  " + row.text)
        else:
            first = row.cells[0].runs[0]
            indent = min(round((first.left - margin) / (first.size * 0.6)), 200)
            lines.append("\n" * row.follows_gap + " " * indent + first.text.rstrip())
    return "\n".join(lines).lstrip("\n") + "\n", margins


def _rows(runs: list[Run]) -> list[_Row]:
    rows: list[_Row] = []
    for run in runs:
        row, cell = rows[-1] if rows else None, _Cell([run], run.left, run.right)
        if row and run.left >= row.cells[-1].right - 1 and run.top < row.bottom - run.size / 3:
            if len(row.cells) == 1:
                _gather_first_cell(rows, run)
            row = rows[-1]
            row.cells.append(cell)
        elif row and len(row.cells) > 1 and run.left >= row.cells[-2].right and _is_next_line(row.cells[-1], run):
            row.cells[-1].add([run])
        else:
            row = _Row(run.top, run.bottom, [cell], follows_gap=bool(row and run.top - row.bottom > run.size * 0.8))
            rows.append(row)
        row.top, row.bottom = min(row.top, run.top), max(row.bottom, run.bottom)
    return sorted(rows, key=lambda row: row.top)


def _is_next_line(cell: _Cell, run: Run) -> bool:
    return run.left < cell.right + run.size and -run.size / 2 < run.top - cell.runs[-1].bottom < run.size * 1.5


def _gather_first_cell(rows: list[_Row], second: Run) -> None:
    """Lines that looked like rows were one wrapped cell, if the next cell begins level with the first of them."""
    while len(rows) > 1 and len((above := rows[-2]).cells) == 1 and above.cells[0].right <= second.left:
        if above.bottom < second.top + second.size / 3 or above.top > rows[-1].top:
            return
        last = rows.pop()
        above.cells[0].add(last.cells[0].runs)
        above.bottom = last.bottom


def _without_margins(pages: list[list[_Row]]) -> list[list[_Row]]:
    """Running heads and feet: the same words, at the same height, on every page, and set apart at the edge of one."""

    def key(row: _Row) -> tuple[str, int]:
        return "\t".join(_PAGE_NUMBER.sub("", cell.text) for cell in row.cells), round(row.top)

    uses = Counter(each for page in pages for each in set(map(key, page)))
    needed = max(2, len(pages) - (len(pages) > 3))  # a title page may have none

    def in_margin(rows: list[_Row]) -> int:
        size = 0
        for count, (row, inner) in enumerate(pairwise(rows[: _MOST_ROWS_IN_A_MARGIN + 1]), 1):
            if uses[key(row)] < needed or len(row.cells) > 3 or is_heading(row.text):
                break
            if max(inner.top - row.bottom, row.top - inner.bottom) > row.cells[0].runs[0].size:
                size = count
        return size

    edges = (rows for page in pages for rows in (page, page[::-1]))
    margins = {key(row) for rows in edges for row in rows[: in_margin(rows)]}
    return [[row for row in page if key(row) not in margins] for page in pages]


def _joined_across_pages(pages: list[list[_Row]]) -> list[_Row]:
    """Blank cells are put back, repeated headings dropped, and the two parts of a broken row joined."""
    rows: list[_Row] = []
    columns: list[_Cell] = []  # of the table now running
    heading: _Row | None = None
    for row in (row for page in pages for row in page):
        if heading and len(row.cells) == len(heading.cells) and row.text.startswith(heading.text):
            # The rest of a broken row may lie just under the heading, and was then taken as part of it.
            if rest := row.cells[-1].runs[len(heading.cells[-1].runs) :]:
                rows[-1].cells[-1].add(rest)
            continue
        places = [_column_of(cell, columns) for cell in row.cells] if columns else [0]
        if len(row.cells) == len(columns):
            places = list(range(len(columns)))
        elif not columns or len(set(places)) < len(places) or places == [0] or is_heading(row.text):
            columns = [_Cell([], cell.left, cell.right) for cell in row.cells] if len(row.cells) > 1 else []
            heading = row if len(columns) > 2 else None
            rows.append(row)
            continue
        if places[0] == 0 or _TOTAL.match(row.text) and len(places) > 1:
            rows.append(_Row(row.top, row.bottom, [_Cell([], each.left, each.right) for each in columns]))
        for place, cell in zip(places, row.cells, strict=True):
            rows[-1].cells[place].add(cell.runs)
            if len(places) == len(columns):
                columns[place].left = min(columns[place].left, cell.left)
                columns[place].right = max(columns[place].right, cell.right)
    return rows


def _column_of(cell: _Cell, columns: list[_Cell]) -> int:
    def distance(place: int) -> float:
        column = columns[place]
        overlap = min(cell.right, column.right) - max(cell.left, column.left)
        return -1e6 if abs(cell.left - column.left) < 1 else -overlap

    return 0 if cell.left < columns[0].right else min(range(len(columns)), key=distance)
