"""Pages as rows of phrases. A sidebar is set apart, so that it does not run into the table beside it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from orders.intake.documents.pages import Page, Phrase, Word, in_rows
from orders.intake.errors import Unreadable
from orders.intake.limits import MAX_PAGE_PHRASES
from orders.intake.paper.tokens import spans_in, value_of

_WIDEST_SIDEBAR = 0.38  # of the text's width
_FEWEST_SIDEBAR_ROWS = 6
_SIDEBAR_LABEL = re.compile(
    r"(?i)(?:\w+ ){0,2}(?:order|quote|quotation|date|dated|created|issued?|agreement|contract no|account|customer|"
    r"client|currency|ref|reference|number|no|id|#|owner|contact|terms|until|through|to|by|for|on|starts?|ends?|"
    r"expires|msa|name)\W*(?:$|: )"
)
_USUAL_LEADING = 0.3  # the gap between wrapped lines, in type sizes
_LEADING_SLACK = 0.17
_TWO_HEADINGS = re.compile(r"(?i)(?:qty|quantity)\.? (?:item|product|description|sku|service|part)[ a-z.#]*")
_RULE = re.compile(r"[-=_+|─━═ ]{3,}")
_BARE_AMOUNT = re.compile(r"[-(]?[\d.,]+[.,]\d\d\)?")
_JOINERS = ("x", "×", "@", "=", "|")


@dataclass(eq=False, slots=True)
class Row:
    page: Page
    phrases: list[Phrase]
    is_aside: bool = False
    number: int = 0  # in the source's text
    wrap_gap: float = 0  # the widest gap at which it may be the next line of the row above

    @property
    def text(self) -> str:
        return "\t".join(phrase.text for phrase in self.phrases)

    @property
    def size(self) -> float:
        return min(phrase.size for phrase in self.phrases)

    def gap_below(self, above: "Row") -> float:
        """In type sizes; very large across pages."""
        if above.page is not self.page or above.is_aside != self.is_aside:
            return 1000
        return (min(each.top for each in self.phrases) - max(each.bottom for each in above.phrases)) / self.size


def rows_of(pages: Sequence[Page]) -> list[Row]:
    rows: list[Row] = []
    for page in pages:
        if len(page.phrases) > MAX_PAGE_PHRASES * (1 if page.to_picture else 10):  # a DOCX is one long page
            raise Unreadable(
                f"page {page.number} has more than {MAX_PAGE_PHRASES:,} pieces of text, which is the limit"
            )
        phrases = [part for phrase in page.phrases if not _RULE.fullmatch(phrase.text) for part in _parted(phrase)]
        aside = _sidebar(phrases) if page.to_picture else set()
        rows += [Row(page, list(_with_signs(row))) for row in in_rows(each for each in phrases if each not in aside)]
        rows += [Row(page, row, is_aside=True) for row in in_rows(each for each in phrases if each in aside)]
    wrap_gap = _leading(rows) + _LEADING_SLACK
    for number, row in enumerate(rows, 1):
        row.number, row.wrap_gap = number, wrap_gap
    return rows


def _leading(rows: list[Row]) -> float:
    """The document's own spacing of lines, from the closest that begin one under another."""
    gaps = sorted(
        gap
        for at, row in enumerate(rows)
        for phrase in row.phrases
        for above in rows[max(at - 2, 0) : at]
        for other in above.phrases
        if abs(phrase.left - other.left) < 2 and -0.2 < (gap := (phrase.top - other.bottom) / phrase.size) < 0.75
    )
    is_exact = not any(row.page.is_scan for row in rows)
    return gaps[len(gaps) // (10 if is_exact else 4)] if gaps else _USUAL_LEADING


def _parted(phrase: Phrase) -> list[Phrase]:
    """Parts "25 × $40.00" into its figures, and a label from the figure that dots lead to."""
    cuts = [at for at, word in enumerate(phrase.words) if word.text in _JOINERS or re.fullmatch(r"\.{4,}", word.text)]
    if not phrase.is_whole and _TWO_HEADINGS.fullmatch(phrase.text):
        return [phrase.part(0, 1), phrase.part(1)]
    if not cuts:
        return _run_together(phrase)
    parts = [
        phrase.part(start + 1, stop) for start, stop in pairwise([-1, *cuts, len(phrase.words)]) if stop > start + 1
    ]
    is_led = any(phrase.words[at].text[0] in ".|" for at in cuts)
    is_product = all(value_of(part.text) for part in parts) or re.match(r"(?i)(?:qty|quantity) [x×@] ", phrase.text)
    return parts if is_led or is_product else [phrase]


def _run_together(phrase: Phrase) -> list[Phrase]:
    """Amounts or dates with only a space between them, as typewritten columns have."""

    def is_cell(text: str) -> bool:
        return bool(re.search(r"\d[.,]\d\d$", text) and value_of(text) or spans_in(text))

    if len(phrase.words) < 2 or not is_cell(phrase.words[-1].text):
        return [phrase]
    cuts = [at for at, pair in enumerate(pairwise(phrase.words), 1) if all(is_cell(word.text) for word in pair)]
    return [phrase.part(start, stop) for start, stop in pairwise([0, *cuts, len(phrase.words)])]


def _with_signs(row: list[Phrase]) -> Iterator[Phrase]:
    """Accountants set a currency's sign at the far side of its cell."""
    row, at = [part for phrase, after in zip_longest(row, row[1:]) for part in _with_sign_apart(phrase, after)], 0
    while at < len(row):
        phrase, after = row[at], row[at + 1] if at + 1 < len(row) else None
        if after and phrase.text in "$€£¥-" and (words := _signed(phrase, after)):
            phrase, at = Phrase(words, after.top, after.bottom, after.style, after.is_whole), at + 1
            phrase.is_doubtful = after.is_doubtful
        yield phrase
        at += 1


def _with_sign_apart(phrase: Phrase, after: Phrase | None) -> list[Phrase]:
    """There it may nearly touch the cell before. After an amount with cents, it is that amount's own."""
    *others, last = (word.text for word in phrase.words)
    is_the_nexts = after and last in ("$", "€", "£", "¥") and _BARE_AMOUNT.fullmatch(after.words[0].text)
    if is_the_nexts and others and not phrase.is_whole and not _BARE_AMOUNT.fullmatch(others[-1]):
        return [phrase.part(0, -1), phrase.part(-1)]
    return [phrase]


def _signed(sign: Phrase, figure: Phrase) -> list[Word]:
    """A minus in another font may be drawn apart. It must touch its figure, since a dash is also a blank cell."""
    if not value_of(figure.text):
        return []
    if sign.text == "-":
        first, *rest = figure.words
        touches = not sign.is_whole and figure.left - sign.left < 0.8 * figure.size
        return [first._replace(text=f"-{first.text}"), *rest] if touches else []
    word = sign.words[0]._replace(left=figure.left, right=figure.left)
    return [word, *figure.words] if value_of(f"{sign.text} {figure.text}") else []


def _sidebar(phrases: list[Phrase]) -> set[Phrase]:
    """A narrow strip at one side, which nothing crosses, and whose lines are out of step with those beside it."""
    if len(phrases) < 2 * _FEWEST_SIDEBAR_ROWS:
        return set()
    left, right = min(each.left for each in phrases), max(each.right for each in phrases)
    reach = _WIDEST_SIDEBAR * (right - left)
    edges = {round(each.left) - 2 for each in phrases}
    best: set[Phrase] = set()
    for edge in sorted(edge for edge in edges if edge < left + reach or edge > right - reach):
        side = [each for each in phrases if (each.right < edge if edge < left + reach else each.left > edge)]
        crossing = [each.middle for each in phrases if each.left <= edge <= each.right]
        if len(side) < _FEWEST_SIDEBAR_ROWS or len(crossing) > len(phrases) / 8:
            continue
        for top, bottom in pairwise([float("-inf"), *sorted(crossing), float("inf")]):
            strip = {each for each in side if top < each.middle < bottom}
            if len(strip) > len(best) and _is_out_of_step(strip, phrases):
                best = strip
    return best


def _is_out_of_step(strip: set[Phrase], phrases: list[Phrase]) -> bool:
    """A table's own column has something level with each row of figures, and no labels of a header."""
    rows = in_rows(strip)
    labels = [row[0] for row in rows if _SIDEBAR_LABEL.match(row[0].text)]
    if len(rows) < _FEWEST_SIDEBAR_ROWS or len(labels) < 3:
        return False
    size = labels[0].size
    others = in_rows(each for each in phrases if each not in strip)
    figured = [row for row in others if sum(bool(value_of(each.text)) for each in row) > 1]
    figured = [row for row in figured if any((value := value_of(each.text)) and value.is_money for each in row)]
    figured = [row for row in figured if rows[0][0].top - 5 * size < row[0].middle < rows[-1][0].bottom + size]
    if not figured:
        return False
    top, bottom = figured[0][0].top, figured[-1][0].bottom
    beside = [each for row in others for each in row if top - size < each.middle < bottom + size]
    has_names = any(re.search(r"[^\W\d]{4}", each.text) and not spans_in(each.text) for each in beside)
    level = [[each for each in strip if abs(each.middle - row[-1].middle) < 0.25 * size] for row in figured]
    has_a_column = all(any(len(figured) > 2 or not _is_flush(each, labels) for each in own) for own in level)
    has_a_column |= sum(any(value_of(each.text) for each in own) for own in level) > len(level) / 2
    in_step = sum(any(abs(row[0].middle - other[-1].middle) < 0.1 * size for other in others) for row in rows)
    has_a_column |= all(level) and in_step > 0.6 * len(rows)
    # A heading may sound like a label, but it has the first line under it.
    has_labels = any(top - size < each.middle < bottom + 4 * size for each in labels)
    return has_names and has_labels and not has_a_column


def _is_flush(phrase: Phrase, labels: list[Phrase]) -> bool:
    return any(min(abs(phrase.left - each.left), abs(phrase.right - each.right)) < each.size / 2 for each in labels)
