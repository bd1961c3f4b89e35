"""Days that stand apart from the words that make them starts: under a heading, a lead-in or the top of a sentence."""

import re
from collections.abc import Iterable, Iterator

from orders.intake.accounting.labels import names_a_start
from orders.intake.accounting.pieces import cells_in
from orders.intake.accounting.stated_days import SOME_DAY, speaks_of_a_start

_LEAD_IN = re.compile(r"(?i)(?:\w+ ){0,5}(?:live|activat\w+|since|switched|turned|enabled|provisioned|deployed)\b.*")
_LONGEST_HEADING, _LONGEST_ITEM = 6, 12  # words


def announced_starts(rows: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Of rows that follow one another: each that is announced as a start, under those words, and its cell with the day.

    An announcement lasts for as long as short rows follow it, so over a list or a column with blanks.
    """
    heading: list[str] = []
    for row in rows:
        cells = cells_in(row)
        if not SOME_DAY.search(row):
            if any(map(_announces, cells)):
                heading = cells
            elif len(cells) == 1 or len(row.split()) > _LONGEST_ITEM:
                heading = []
        elif heading and not speaks_of_a_start(row) and all(len(each.split()) <= _LONGEST_ITEM for each in cells):
            yield from _under(heading, cells)
        else:
            heading = []


def _announces(cell: str) -> bool:
    is_short = len(cell.split()) <= _LONGEST_HEADING and not cell.endswith(".")
    return is_short and bool(names_a_start(cell) or (cell.endswith(":") and _LEAD_IN.fullmatch(cell)))


def _under(heading: list[str], cells: list[str]) -> Iterator[tuple[str, str]]:
    title, said = next(filter(_announces, heading)), "\t".join(cells)
    if len(heading) == len(cells) > 1:
        yield f"{title} {said}", cells[heading.index(title)]
    elif len(heading) > 1 or not _has_its_own_label(said):
        yield f"{title} {said}", said


def _has_its_own_label(row: str) -> bool:
    """As the order's date has, where a blank Go-live stands above it."""
    return bool(re.match(r"(?i)[a-z ]{0,30}\b(?:dated?|signed|by|until|expires|ends?|due|valid)\b", row))
