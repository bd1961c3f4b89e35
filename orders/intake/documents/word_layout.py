"""A DOCX's paragraphs and tables as the text of a form, and as phrases placed on one long page."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from orders.intake.documents.pages import Page, Phrase, Word, spread
from orders.intake.values.dates import DATE
from orders.intake.values.text import plain

_WIDTH, _SIZE, _LEADING, _ROW_GAP, _PADDING = 1000, 10, 12, 10, 2
_GAP = re.compile(r"\s*\t\s*| {3,}")
_DATE = re.compile(DATE)


class Paragraph(NamedTuple):
    text: str
    style: str = ""
    struck: str = ""  # left out of its text


class Cell(NamedTuple):
    blocks: list["Block"]
    column: int
    span: int
    continues: bool  # the cell above, with which it is merged


class Table(NamedTuple):
    widths: list[int]
    rows: list[list[Cell]]


Block = Paragraph | Table


def text_rows(blocks: Sequence[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Paragraph):
            yield block.text
            continue
        for cells in filter(None, block.rows):
            is_alone = len(cells) == 1 and not cells[0].column
            if is_alone or _is_a_frame(cells):
                yield from text_rows([each for cell in cells for each in cell.blocks])
                continue
            texts = [""] * (cells[-1].column + cells[-1].span)
            for cell in cells:
                texts[cell.column] = " ".join(" ".join(text_rows(cell.blocks)).split())
            yield "  " + "\t".join(texts)


def _is_a_frame(cells: list[Cell]) -> bool:
    """A row that only holds tables in place. Its cells are read one after another."""
    return any(isinstance(each, Table) for cell in cells for each in cell.blocks)


def placed(blocks: Sequence[Block]) -> Page:
    page = Page(1, [])
    _place(page, blocks, 0, _WIDTH, 0, _ROW_GAP)
    return page


def _place(page: Page, blocks: Sequence[Block], left: float, right: float, top: float, gap: int) -> float:
    """Gives the height at which the blocks end."""
    for block in blocks:
        if isinstance(block, Table):
            top = _place_table(page, block, left, right, top + gap) + gap
            continue
        if block.struck:
            page.struck.append(Phrase([Word(block.struck, left, right)], top, top + _SIZE))
        for line in filter(str.strip, plain(block.text).split("\n")):
            parts = _GAP.split(line.strip())
            width = (right - left) / len(parts)
            for at, part in enumerate(parts):
                words = spread(part, left + at * width + _PADDING, left + (at + 1) * width - _PADDING)
                page.phrases.append(Phrase(words, top, top + _SIZE, block.style, is_whole=True))
            top += _LEADING
        top += gap * bool(block.text.strip())
    return top


def _place_table(page: Page, table: Table, left: float, right: float, top: float) -> float:
    count = max((cell.column + cell.span for cells in table.rows for cell in cells), default=0)
    widths = table.widths if len(table.widths) >= count and all(table.widths) else [1] * count
    edges = [left + (right - left) * edge / sum(widths) for edge in accumulate(widths, initial=0)] if count else []
    above: dict[int, list[Block]] = {}
    for cells in table.rows:
        if _is_a_frame(cells):
            top = _place(page, [each for cell in cells for each in cell.blocks], left, right, top, _ROW_GAP)
            continue
        bottom = top
        for cell in cells:
            blocks = cell.blocks
            if not cell.continues:
                above[cell.column] = blocks
            elif _DATE.search(" ".join(text_rows(above.get(cell.column, [])))):
                blocks = above[cell.column]  # a date merged down its column is each row's
            bottom = max(bottom, _place(page, blocks, edges[cell.column], edges[cell.column + cell.span], top, 0))
        top = bottom + _ROW_GAP
    return top
