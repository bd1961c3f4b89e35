"""Finding the tables of lines on a form, and telling their lines from their sums."""

import re
from collections.abc import Collection, Sequence
from itertools import accumulate

from orders.intake.accounting.labels import Meaning, meaning_of
from orders.intake.paper.grid_columns import column_of, columns_of
from orders.intake.paper.grid_entries import entries_of
from orders.intake.paper.headings import Heading, headings_at
from orders.intake.paper.sheets import Row
from orders.intake.paper.signs import with_signs_joined
from orders.intake.paper.tables import Grid
from orders.intake.paper.tokens import spans_in, value_of
from orders.intake.values.text import squash

_SUMS = re.compile(r"(?i)\b(?:(?:sub)?-?totals?|carried|brought)\b")
_PAGE_NUMBER = re.compile(r"(?i)\bpage \d+(?: ?(?:of|/) ?\d+)?\W*$")
_SUMMING = (Meaning.TOTAL, Meaning.SUBTOTAL, Meaning.TAX, Meaning.DISCOUNT, Meaning.BEFORE_DISCOUNT)
Band = tuple[range, list[Heading]]  # the rows of a table's headings, and what they say


def grids_in(rows: Sequence[Row], taught: Collection[str]) -> list[Grid]:
    rows = [row for row in rows if not row.is_aside and not any(_PAGE_NUMBER.search(each.text) for each in row.phrases)]
    bands: list[Band] = []
    at = 0
    while at < len(rows):
        if found := headings_at(rows, at, bands[-1][0].stop if bands else 0, taught):
            bands.append(found := _as_repeated(found, bands[-1][0], rows, at, taught) if bands else found)
        at = found[0].stop if found else at + 1
    grids: list[Grid] = []
    for (band, headings), stop in zip(bands, [*(each.start for each, _ in bands[1:]), len(rows)], strict=False):
        body, own = list(rows[band.stop : stop]), list(rows[band.start : band.stop])
        if grids and _continues(grids[-1], headings, own[0]):
            grids[-1].heading_rows += own
            grids[-1].body += body
        elif any(map(_is_anchor, body)):
            above = [row.text for row in rows[max(band.start - 1, 0) : band.start] if len(row.phrases) == 1]
            grids.append(Grid(headings, "".join(above), own, body))
    for grid in grids:
        _fill(grid)
    return [grid for grid in grids if grid.entries]


def _as_repeated(found: Band, last: range, rows: Sequence[Row], at: int, taught: Collection[str]) -> Band:
    """Under headings that are repeated on a new page, the rest of a broken line is no more of them."""
    start, stop = found[0].start, found[0].start + len(last)
    is_longer = at < stop < found[0].stop
    if is_longer and [row.text for row in rows[start:stop]] == [row.text for row in rows[last.start : last.stop]]:
        return headings_at(rows[:stop], at, start, taught) or found
    return found


def _continues(grid: Grid, headings: list[Heading], row: Row) -> bool:
    """The same headings, in the same places, on a later page."""
    if len(headings) != len(grid.headings) or row.page is grid.body[0].page:
        return False
    is_open = not any(_is_final(each) for each in grid.body)
    pairs = list(zip(headings, grid.headings, strict=True))
    return is_open and all(squash(a.text) == squash(b.text) and abs(a.left - b.left) < row.size for a, b in pairs)


def _label(row: Row) -> str:
    return " ".join(phrase.text for phrase in row.phrases if not value_of(phrase.text))


def _is_final(row: Row) -> bool:
    return _is_sum(row) and meaning_of(_label(row)) is Meaning.TOTAL


def _is_sum(row: Row) -> bool:
    """By its shape: "Total Protection" with a quantity, price and amount is a line."""
    figures, label = sum(bool(value_of(phrase.text)) for phrase in row.phrases), _label(row)
    if not figures:
        last = row.phrases[-1].words[-1].text
        return bool((value := value_of(last)) and value.is_money and meaning_of(label) in _SUMMING[:3])
    if figures > 2 and any(spans_in(phrase.text) for phrase in row.phrases):
        return False
    if meaning_of(label) in _SUMMING[:2] or _SUMS.search(" ".join(label.split()[-1:])):
        return True
    return figures < 3 and len(row.phrases) < 4 and bool(meaning_of(label) in _SUMMING or _SUMS.search(label))


def _is_anchor(row: Row) -> bool:
    values = [value for phrase in row.phrases if (value := value_of(phrase.text))]
    is_priced = any(value.is_money or value.text == "0" for value in values) or len(values) > 2
    are_totals = sum(bool(value.figure.currency) for value in values) == len(row.phrases)
    return len(values) > 1 and is_priced and not are_totals and not _is_sum(row)


def _only_sounds_like_a_sum(row: Row, anchors: list[Row]) -> bool:
    """As where "Total Protection" wraps after its first word."""
    values = [value for phrase in row.phrases if (value := value_of(phrase.text))]
    if len(values) < 3 or all(value.is_money for value in values):
        return False
    ends = [next(filter(None, (value_of(phrase.text) for phrase in reversed(each.phrases)))) for each in anchors]
    sums = accumulate(each.figure.with_point or each.figure.with_comma or 0 for each in reversed(ends))
    return not any(total in values[-1].figure[:2] for total in sums)


def _fill(grid: Grid) -> None:
    rows, anchors = list[Row](), list[Row]()
    is_closed = False
    for row in grid.body:
        row.phrases = with_signs_joined(row.phrases, grid.headings)
        if _is_anchor(row) or _only_sounds_like_a_sum(row, anchors):
            is_after_total = bool(anchors and grid.sums and _is_final(grid.sums[-1]))
            is_closed |= is_after_total and len(row.phrases) < min(len(each.phrases) for each in anchors) - 1
            if not is_closed and _reaches_the_figures(row, grid.headings):
                anchors.append(row)
        elif _is_sum(row) and not is_closed:
            grid.sums.append(row)
        elif anchors and grid.sums and _is_final(grid.sums[-1]) and len(row.text.split()) > 12:
            is_closed = True
        if not is_closed:
            rows.append(row)
    if not anchors:
        return
    grid.columns = columns_of(anchors, grid.headings)
    grid.entries = list(entries_of(grid, rows, anchors))
    for entry in grid.entries:
        for phrase in (phrase for row in entry.rows for phrase in row.phrases):
            under = [each for each in grid.columns if phrase.overlap(each.left, each.right) > 0]
            if len(under) > 1 and phrase not in entry.anchor.phrases and not value_of(phrase.text):
                is_first = phrase.right < under[1].right and abs(phrase.left - under[0].left) < phrase.size / 2
                is_wrapped = is_first and phrase.overlap(under[1].left, under[1].right) < phrase.size
                (entry.cells.setdefault(under[0], []) if is_wrapped else entry.across).append(phrase)
            else:
                entry.cells.setdefault(column_of(phrase, grid.columns), []).append(phrase)


def _reaches_the_figures(row: Row, headings: list[Heading]) -> bool:
    last = max((phrase for phrase in row.phrases if value_of(phrase.text)), key=lambda phrase: phrase.right)
    is_money = (value := value_of(last.text)) and value.is_money
    return last.right > headings[max(len(headings) - (4 if is_money else 2), 1)].left
