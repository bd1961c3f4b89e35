"""CSV and TSV. A broken quote spoils its own row, and never swallows the rows after it."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from typing import BinaryIO, cast

from orders.intake.errors import Unreadable
from orders.intake.limits import MAX_COLUMNS, MAX_ROW_LENGTH
from orders.intake.table.rows import Table, TableRow

SEPARATORS = (",", ";", "\t", "|")
_MAX_LINES_IN_A_ROW = 1_000


def delimited_tables(file: BinaryIO, encoding: str, separator: str) -> list[Table]:
    """The file under each separator that it may have, likeliest first. Its header will tell."""
    file.seek(0)
    head = file.read(2**16).decode(encoding, "ignore")
    present = sorted((each for each in SEPARATORS if each in head), key=head.count, reverse=True)
    return [_table(file, encoding, each) for each in ([separator] if separator else present or [","])]


def _table(file: BinaryIO, encoding: str, separator: str) -> Table:
    return Table(lambda: _rows(_lines(file, encoding), separator))


class _Pass(io.RawIOBase):
    """One reading of a file, from its start. It keeps its own place, and leaves the file open."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._place = file, 0

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        self._file.seek(self._place)
        data = self._file.read(size)
        self._place += len(data)
        return data


def _lines(file: BinaryIO, encoding: str) -> Iterator[tuple[int, str]]:
    text = io.TextIOWrapper(cast(BinaryIO, _Pass(file)), encoding)
    for number, line in enumerate(iter(lambda: text.readline(MAX_ROW_LENGTH + 1), ""), 1):
        if len(line) > MAX_ROW_LENGTH:
            raise Unreadable(f"the row is longer than {MAX_ROW_LENGTH:,} characters, which is the limit", number)
        yield number, line.lstrip("\ufeff\x1a")


def _rows(lines: Iterator[tuple[int, str]], separator: str) -> Iterator[TableRow]:
    unread: deque[tuple[int, str]] = deque()
    while first := (unread.popleft() if unread else next(lines, None)):
        number, line = first
        cells, problem = line.rstrip("\n").split(separator), ""
        if '"' in line:
            taken = [first]
            if quoted := _quoted_cells(_feed(taken, unread, lines), separator):
                cells, line = quoted, "".join(text for _, text in taken)
            else:
                unread.extendleft(reversed(taken[1:]))
                cells = next(csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True))
                problem = _open_quote(taken) if line.count('"') % 2 else ""
        if any(map(str.strip, cells[MAX_COLUMNS:])):
            raise Unreadable(f"the row has more than {MAX_COLUMNS:,} columns, which is the limit", number)
        if "\0" in line:
            problem = "the row holds a NUL byte, which is not text"
        if any(map(str.strip, cells)):
            text = line.strip()
            yield TableRow(number, cells[:MAX_COLUMNS], text, problem, not line.endswith("\n"), _is_plain(text))


def _is_plain(text: str) -> bool:
    return text.isascii() and text.isprintable() and not ("  " in text or "#" in text or "=" in text)


def _feed(
    taken: list[tuple[int, str]], unread: deque[tuple[int, str]], lines: Iterator[tuple[int, str]]
) -> Iterator[str]:
    yield taken[0][1]
    length = len(taken[0][1])
    while len(taken) < _MAX_LINES_IN_A_ROW and (more := unread.popleft() if unread else next(lines, None)):
        taken.append(more)
        if (length := length + len(more[1])) > MAX_ROW_LENGTH:
            return
        yield more[1]


def _open_quote(taken: list[tuple[int, str]]) -> str:
    if len(taken) >= _MAX_LINES_IN_A_ROW:
        return (
            f"a quotation mark is never closed, or the row has over {_MAX_LINES_IN_A_ROW:,} lines, which is the limit"
        )
    if sum(len(line) for _, line in taken) <= MAX_ROW_LENGTH:
        return "a quotation mark is opened and never closed"
    return (
        f"a quotation mark is never closed, or the row is longer than {MAX_ROW_LENGTH:,} characters, which is the limit"
    )


def _quoted_cells(lines: Iterator[str], separator: str) -> list[str] | None:
    try:
        cells = next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return None
    # Two stray quotes pair up, and the rows between them look like one cell with line breaks.
    for cell in cells:
        if "\n" in cell and len(re.findall(rf"[{separator}]\S", cell)) >= max(len(cells) // 2, 8):
            return None
    return cells
