"""Which rows of a table make up each line."""

from collections.abc import Iterator
from itertools import pairwise

from orders.intake.paper.sheets import Row
from orders.intake.paper.tables import Entry, Grid
from orders.intake.paper.tokens import value_of
from orders.intake.values.text import is_blank

_NEAR = 2.4  # the widest gap between the rows of one line, in type sizes


def entries_of(grid: Grid, rows: list[Row], anchors: list[Row]) -> Iterator[Entry]:
    """Each row between two rows of figures goes with the one above, heads a group, or leads into the one below."""
    places = [rows.index(anchor) for anchor in anchors]
    entries = [Entry(anchor, [anchor]) for anchor in anchors]
    group: list[Row] = []
    group_style = ""
    stretches = pairwise([-1, *places, len(rows)])
    for (start, stop), above, below in zip(stretches, [None, *entries], [*entries, None], strict=True):
        between = rows[start + 1 : stop]
        if below:
            before = above.anchor if above else grid.heading_rows[-1]
            lead = _leading_into(below.anchor, between, before, next(iter(rows[stop + 1 : stop + 2]), None), grid)
            if lead and above and above.anchor.page is not below.anchor.page and _only_hangs(above, between, grid):
                lead = []  # it is the rest of the line that the page broke
            below.rows[:0], between = lead, between[: len(between) - len(lead)]
        while above and between and _runs_on(above, between[0], grid, group_style, is_last=not below):
            above.rows.append(between.pop(0))
        if not below:
            break
        new_page = [row for row in between if row.page is below.anchor.page and row.number > _last_heading(grid, below)]
        names = [row for row in new_page if row not in grid.sums and not any(value_of(p.text) for p in row.phrases)]
        if (
            above
            and names
            and above.anchor.page is not below.anchor.page
            and not _heads_a_group(names[0], grid, group_style)
        ):
            if _last_heading(grid, below) > above.anchor.number:
                above.rows += names  # the rest of a line that the page broke
        elif names:
            group, group_style = names[-2:], group_style or names[0].phrases[0].style or "unknown"
        below.group = group
    yield from entries


def _only_hangs(entry: Entry, following: list[Row], grid: Grid) -> bool:
    """Whether its cells wrap below its figures and not above, as the next line's then do."""
    return entry.rows[0] is entry.anchor and _runs_on(entry, following[0], grid, "", is_last=False)


def _last_heading(grid: Grid, entry: Entry) -> int:
    return max(row.number for row in grid.heading_rows if row.number < entry.anchor.number)


def _leading_into(anchor: Row, between: list[Row], above: Row, below: Row | None, grid: Grid) -> list[Row]:
    """Where cells are centred or set low, a wrapped one begins above the figures."""
    chain = [above, *between, anchor]
    gaps = [after.gap_below(before) for before, after in pairwise(chain)]
    count = 0
    while count < len(between) and gaps[-1 - count] < anchor.wrap_gap and between[-1 - count] not in grid.sums:
        count += 1
    if gaps[-1 - count] < anchor.wrap_gap:  # all are close: the widest gap is the edge of the row, if one stands out
        count = len(between) - max(at for at, gap in enumerate(gaps) if gap > max(gaps) - 0.12)
    lead = between[len(between) - count :]
    # If the cell has a line level with the figures, what stands above must be balanced by what hangs below.
    if lead and any(lead[-1].phrases[0].overlap(each.left, each.right) > 0 for each in anchor.phrases):
        is_balanced = below is not None and abs(below.gap_below(anchor) - gaps[-1]) < 0.2
        return lead if is_balanced or gaps[-1] < anchor.wrap_gap - 0.12 else []
    return lead


def _runs_on(entry: Entry, row: Row, grid: Grid, group_style: str, *, is_last: bool) -> bool:
    gap = row.gap_below(entry.rows[-1])
    if row in grid.sums or gap > _NEAR:
        return False
    last = row.phrases[-1]
    if (value := value_of(last.text)) and value.is_money and last.right > grid.columns[-1].left:
        return False  # a charge of some other kind
    if gap < row.wrap_gap:
        return True
    if is_last and gap > _NEAR / 1.8 and not any(each.number > row.number for each in grid.sums):
        return False
    return not _heads_a_group(row, grid, group_style) and not all(is_blank(each.text) for each in row.phrases)


def _heads_a_group(row: Row, grid: Grid, group_style: str) -> bool:
    """Only in a table that began with such a heading, and only if it looks like that one."""
    first = row.phrases[0]
    return group_style in (first.style or "unknown",) and first.left < grid.columns[0].right
