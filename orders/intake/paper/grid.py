"""Tables of lines: their columns, and which rows make up each line."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate, pairwise

from orders.intake.accounting.labels import Meaning, meaning_of
from orders.intake.documents.pages import Phrase
from orders.intake.paper.headings import QUANTITY, Heading, headings_at
from orders.intake.paper.sheets import Row
from orders.intake.paper.signs import with_signs_joined
from orders.intake.paper.tokens import Value, spans_in, value_of
from orders.intake.values.figures import parse_currency
from orders.intake.values.text import is_blank, squash, unwrap

_SUMS = re.compile(r"(?i)\b(?:(?:sub)?-?totals?|carried|brought)\b")
_PAGE_NUMBER = re.compile(r"(?i)\bpage \d+(?: ?(?:of|/) ?\d+)?\W*$")
_SUMMING = (Meaning.TOTAL, Meaning.SUBTOTAL, Meaning.TAX, Meaning.DISCOUNT, Meaning.BEFORE_DISCOUNT)
_REACH = 25  # how far a heading may stand from its column, in type sizes
_NEAR = 2.4  # the widest gap between the rows of one line, in type sizes

Band = tuple[range, list[Heading]]  # the rows of a table's headings, and what they say


@dataclass(eq=False, slots=True)
class Column:
    left: float
    right: float
    heading: Heading | None = None

    @property
    def title(self) -> str:
        return self.heading.text if self.heading else ""

    @property
    def own_title(self) -> str:
        """Without a heading that it shares."""
        return self.heading.own if self.heading else ""


@dataclass(eq=False, slots=True)
class Entry:
    """The rows of one line."""

    anchor: Row  # the one with its figures
    rows: list[Row]
    group: list[Row] = field(default_factory=list)  # the heading that it stands under
    cells: dict[Column, list[Phrase]] = field(default_factory=dict)
    across: list[Phrase] = field(default_factory=list)  # text that runs across the columns

    @property
    def cited(self) -> list[Row]:
        """Its rows, as far as they follow one another."""
        first = self.anchor.number - self.rows.index(self.anchor)
        return [row for at, row in enumerate(self.rows) if row.number == first + at]

    @property
    def phrases(self) -> list[Phrase]:
        return [phrase for row in self.cited for phrase in row.phrases]

    @property
    def texts(self) -> list[str]:
        return [*map(self.text, self.cells), unwrap(phrase.text for phrase in self.across)]

    def text(self, column: Column | None) -> str:
        return unwrap(phrase.text for phrase in self.cells.get(column, ())) if column else ""

    def figure(self, column: Column | None) -> Phrase | None:
        phrases = self.cells.get(column, []) if column else []
        level = [each for each in phrases if each in self.anchor.phrases]
        return next((each for each in level or phrases[:1] if value_of(each.text)), None)

    def value(self, column: Column | None) -> Value | None:
        return value_of(phrase.text) if (phrase := self.figure(column)) else None


@dataclass(eq=False, slots=True)
class Grid:
    headings: list[Heading]
    caption: str
    heading_rows: list[Row]
    body: list[Row] = field(default_factory=list)  # all that follows, up to the next table
    columns: list[Column] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    sums: list[Row] = field(default_factory=list)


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
    grid.columns = _columns(anchors, grid.headings)
    grid.entries = list(_entries(grid, rows, anchors))
    for entry in grid.entries:
        for phrase in (phrase for row in entry.rows for phrase in row.phrases):
            under = [each for each in grid.columns if phrase.overlap(each.left, each.right) > 0]
            if len(under) > 1 and phrase not in entry.anchor.phrases and not value_of(phrase.text):
                is_first = phrase.right < under[1].right and abs(phrase.left - under[0].left) < phrase.size / 2
                is_wrapped = is_first and phrase.overlap(under[1].left, under[1].right) < phrase.size
                (entry.cells.setdefault(under[0], []) if is_wrapped else entry.across).append(phrase)
            else:
                entry.cells.setdefault(_column_of(phrase, grid.columns), []).append(phrase)


def _column_of(phrase: Phrase, columns: Sequence[Column]) -> Column:
    def nearness(column: Column) -> float:
        is_flush = abs(phrase.left - column.left) < 1 and not value_of(phrase.text)
        return float("inf") if is_flush else phrase.overlap(column.left, column.right)

    return max(columns, key=nearness)


def _reaches_the_figures(row: Row, headings: list[Heading]) -> bool:
    last = max((phrase for phrase in row.phrases if value_of(phrase.text)), key=lambda phrase: phrase.right)
    is_money = (value := value_of(last.text)) and value.is_money
    return last.right > headings[max(len(headings) - (4 if is_money else 2), 1)].left


def _columns(anchors: list[Row], headings: list[Heading]) -> list[Column]:
    """Columns are where the lines' own text lies. Each then takes the heading that is nearest, in order."""
    for row in anchors:
        row.phrases = _with_quantity_apart(row.phrases, headings)
        row.phrases = [part for phrase in row.phrases for part in _parted(phrase, headings)]
    columns: list[Column] = []
    for row in sorted(anchors, key=lambda row: -len(row.phrases)):
        for phrase in row.phrases:
            under = [each for each in columns if phrase.overlap(each.left, each.right) > 0]
            if not under:
                columns.append(Column(phrase.left, phrase.right))
            elif len(under) == 1:
                under[0].left, under[0].right = min(under[0].left, phrase.left), max(under[0].right, phrase.right)
    columns.sort(key=lambda column: column.left)
    headings = [part for heading in headings for part in _parted_heading(heading, columns)]
    for column, heading in _paired(columns, headings):
        column.heading = heading
    taken = {column.heading for column in columns}
    columns += [Column(each.left, each.right, each) for each in headings if each not in taken]
    columns.sort(key=lambda column: column.left)
    return columns


def _with_quantity_apart(phrases: list[Phrase], headings: list[Heading]) -> list[Phrase]:
    """In a scan, a quantity set to the right runs into the name set to the left beside it."""
    for heading, after in pairwise(headings):
        under = [each for each in phrases if heading.left - each.size < each.left < after.left + each.size]
        if not QUANTITY.search(heading.own) or len(under) != 1 or _is_one_value((phrase := under[0]).text):
            continue
        is_across = phrase.left + phrase.size / 2 < after.left < phrase.right
        if is_across and len(phrase.words) > 1 and phrase.words[0].text.isdigit():
            at = phrases.index(phrase)
            return [*phrases[:at], phrase.part(0, 1), phrase.part(1), *phrases[at + 1 :]]
    return phrases


def _parted(phrase: Phrase, headings: list[Heading]) -> list[Phrase]:
    """Cells so close that only a space parts them, as with a long name and the quantity after it."""
    if phrase.is_whole or value_of(phrase.text):
        return [phrase]
    under = [each for each in headings if phrase.overlap(each.left, each.right) > 0]
    if len(under) < 2:
        return [phrase]
    for cut in range(len(phrase.words) - 1, 0, -1):
        head, tail = phrase.part(0, cut), phrase.part(cut)
        is_in_a_date = any(span.start < len(head.text) < span.stop for span in spans_in(phrase.text))
        is_apart = head.overlap(under[-1].left, under[-1].right) <= 0 < tail.overlap(under[-1].left, under[-1].right)
        is_value = _is_one_value(tail.text) or (_is_one_value(head.text) and abs(tail.left - under[-1].left) < 2)
        if is_value and is_apart and not is_in_a_date and not parse_currency(head.words[-1].text):
            return [*_parted(head, headings), tail]
    return [phrase]


def _is_one_value(text: str) -> bool:
    return bool(value_of(text)) or any(span[1:] == (0, len(text)) for span in spans_in(text))


def _parted_heading(heading: Heading, columns: list[Column]) -> list[Heading]:
    """Likewise for headings, where each word lies nearest to its own column."""
    under = [each for each in columns if min(each.right, heading.right) > max(each.left, heading.left)]
    if len(under) < 2 or len(heading.phrases) > 1 or heading.phrases[0].is_whole:
        return [heading]
    (phrase,) = heading.phrases
    places = [_column_of(phrase.part(at, at + 1), under) for at in range(len(phrase.words))]
    cuts = [0, *(at for at in range(1, len(places)) if places[at] is not places[at - 1]), len(places)]
    parts = [phrase.part(start, stop) for start, stop in pairwise(cuts)]
    return [Heading(part.left, part.right, [part], heading.above) for part in parts]


def _paired(columns: list[Column], headings: list[Heading]) -> tuple[tuple[Column, Heading], ...]:
    """As many pairs as can be made in order without crossing another column, and of those the closest."""

    def cost(at: int, heading: Heading) -> float:
        column = columns[at]
        floor = columns[at - 1].left if at else float("-inf")
        ceiling = columns[at + 1].right if at + 1 < len(columns) else float("inf")
        if heading.right < floor or heading.left > ceiling:
            return 0
        left, right = column.left - heading.left, column.right - heading.right
        apart = max(column.left - heading.right, heading.left - column.right, 0)
        return min(abs(left), abs(right), abs(left + right) / 2) + apart - _REACH * heading.phrases[0].size

    @cache
    def best(at: int, other: int) -> tuple[float, tuple[tuple[Column, Heading], ...]]:
        if at == len(columns) or other == len(headings):
            return 0, ()
        rest, pairs = best(at + 1, other + 1)
        joined = (rest + cost(at, headings[other]), ((columns[at], headings[other]), *pairs))
        return min(best(at + 1, other), best(at, other + 1), joined, key=lambda each: each[0])

    return best(0, 0)[1] if max(len(columns), len(headings)) < 60 else ()


def _entries(grid: Grid, rows: list[Row], anchors: list[Row]) -> Iterator[Entry]:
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
