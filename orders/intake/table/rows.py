"""What every table format gives: rows that can be gone through more than once, even one pass inside another."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple


class TableRow(NamedTuple):
    number: int  # as an editor counts; the first, if its cells hold line breaks
    cells: list[str]
    text: str  # the cells as typed
    problem: str = ""  # why the cells cannot be trusted
    is_unfinished: bool = False  # no line ending follows it
    is_plain: bool = False  # its cells are ordinary ASCII text, which at most needs stripping


class Table(NamedTuple):
    rows: Callable[[], Iterator[TableRow]]  # without the empty ones
    sheet: str = ""
    is_offered: bool = True  # False of a sheet that is hidden, or is not the one chosen
    margins: Callable[[], Iterable[tuple[int, str]]] = tuple  # text that is in no cell, with its row or 0
    periods: Callable[[], Iterable[tuple[int, int, str]]] = tuple  # such as "/mo" in a format, by row and place
    scaled: Callable[[], Iterable[tuple[int, int, str]]] = tuple  # cells whose format scales them
    merged: Sequence[tuple[int, int, int]] = ()  # cells merged down one column: its place, the first row and the last
    drawn_over: Callable[[], Iterable[tuple[range, int]]] = tuple  # each empty shape's rows, and its first place
