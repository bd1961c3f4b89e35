"""Where a table's columns lie, and which heading each has."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from orders.intake.documents.pages import Phrase
from orders.intake.paper.headings import QUANTITY, Heading
from orders.intake.paper.sheets import Row
from orders.intake.paper.tables import Column
from orders.intake.paper.tokens import spans_in, value_of
from orders.intake.values.figures import parse_currency

_REACH = 25  # how far a heading may stand from its column, in type sizes


def column_of(phrase: Phrase, columns: Sequence[Column]) -> Column:
    def nearness(column: Column) -> float:
        is_flush = abs(phrase.left - column.left) < 1 and not value_of(phrase.text)
        return float("inf") if is_flush else phrase.overlap(column.left, column.right)

    return max(columns, key=nearness)


def columns_of(anchors: list[Row], headings: list[Heading]) -> list[Column]:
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
    places = [column_of(phrase.part(at, at + 1), under) for at in range(len(phrase.words))]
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
