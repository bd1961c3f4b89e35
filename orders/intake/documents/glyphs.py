"""The characters that a PDF's page draws, in the order of drawing, and how they join into runs and phrases."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pdfminer.encodingdb import EncodingDB
from pdfminer.pdfdevice import PDFTextDevice
from pdfminer.pdffont import PDFUnicodeNotDefined
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.utils import apply_matrix_pt, apply_matrix_rect, mult_matrix

from orders.intake.documents.page_layout import Run
from orders.intake.documents.pages import Phrase, Word
from orders.intake.documents.slashes import Slash, slash_through
from orders.intake.documents.symbols import TICKS, UNKNOWN, from_symbol_font
from orders.intake.values.text import plain

_SPARE_BULLET = 127  # WinAnsi draws a bullet for this unused code, and ReportLab writes every bullet so

# Gaps, as shares of the font's size.
_WORD_GAP, _CELL_GAP, _WIDE_GAP = 0.15, 0.3, 0.9
_MOST_TICKS = 200
_LEVEL = 3  # degrees


class Glyph(NamedTuple):
    text: str
    left: float
    right: float
    top: float
    bottom: float
    baseline: float
    angle: int  # anticlockwise, in degrees; 0 for level text
    font: str
    drawing: int  # the same for glyphs that one instruction drew

    @property
    def size(self) -> float:
        return self.bottom - self.top


class Drawing(PDFTextDevice):
    """Much quicker than the library's own analysis, which builds an object for every character and rule."""

    def __init__(self, resources: PDFResourceManager, page: Any) -> None:
        super().__init__(resources)
        self.glyphs: list[Glyph] = []
        self.pictured = 0.0  # the share of the page that pictures cover
        self.slashes: list[Slash] = []
        self._count = 0
        self._outer: list[Any] = []
        PDFPageInterpreter(resources, self).process_page(page)

    def begin_page(self, page: Any, ctm: Any) -> None:
        left, bottom, right, top = apply_matrix_rect(ctm, page.mediabox)
        self.width, self.height = right - left, top - bottom

    def begin_figure(self, name: str, bbox: Any, matrix: Any) -> None:
        self._outer.append(self.ctm)

    def end_figure(self, name: str) -> None:
        self.ctm = self._outer.pop()

    def render_image(self, name: str, stream: Any) -> None:
        assert self.ctm
        left, bottom, right, top = apply_matrix_rect(self.ctm, (0, 0, 1, 1))
        self.pictured += (right - left) * (top - bottom) / (self.width * self.height)

    def paint_path(self, state: Any, stroke: bool, fill: bool, evenodd: bool, path: Sequence[Any]) -> None:
        if self.ctm and len(path) <= 6 and all(step[0] in "mlh" for step in path):
            points = (apply_matrix_pt(self.ctm, step[1:]) for step in path if step[1:])
            self.slashes += filter(None, [slash_through([(x, self.height - y) for x, y in points])])

    def render_string(self, *state: Any) -> None:
        self._count += 1
        super().render_string(*state)

    def render_char(self, matrix: Any, font: Any, size: float, scaling: float, rise: float, cid: int, *_: Any) -> float:
        try:
            text = font.to_unichr(cid)
        except PDFUnicodeNotDefined:
            is_win_ansi = getattr(font, "cid2unicode", None) is EncodingDB.win2unicode
            text = "•" if is_win_ansi and cid == _SPARE_BULLET else UNKNOWN
        if not text.isprintable():  # no database takes a NUL or half a character
            text = text.encode(errors="replace").decode().replace("\0", "?")
        if not text.isascii():
            is_ligature = "\ufb00" <= text <= "\ufb06"
            text = unicodedata.normalize("NFKC", text) if is_ligature else from_symbol_font(text, str(font.fontname))
        advance, low = font.char_width(cid) * size * scaling, font.get_descent() * size + rise
        if size < 0:
            matrix, size, low = mult_matrix((-1, 0, 0, -1, 0, 0), matrix), -size, -low
        left, bottom, right, top = apply_matrix_rect(matrix, (0, low, abs(advance), low + size))
        angle = round(math.degrees(math.atan2(matrix[1], matrix[0])))
        down = (self.height - top, self.height - bottom, self.height - matrix[5] - rise * matrix[3])
        self.glyphs.append(Glyph(text, left, right, *down, angle * (abs(angle) > _LEVEL), font.fontname, self._count))
        return advance

    @property
    def turn(self) -> int:
        """How far clockwise the page must be turned for most of its text to be level."""
        angles = Counter(each.angle % 360 for each in self.glyphs if not each.angle % 90)
        return angles.most_common(1)[0][0] if angles.total() > len(self.glyphs) / 2 else 0


def joined(glyphs: Sequence[Glyph]) -> Iterator[list[Glyph]]:
    """Glyphs drawn one after another along a line, with a space put in where the PDF leaves only a gap."""
    draws_spaces = any(each.text == " " for each in glyphs)
    run: list[Glyph] = []
    for each in glyphs:
        size = each.size
        if run and abs(each.bottom - (last := run[-1]).bottom) < size / 2:
            gap = each.left - last.right
            if each.text == last.text and abs(each.left - last.left) < (each.right - each.left) / 5:
                continue  # drawn twice, to look bold
            is_tight = draws_spaces and " " not in (each.text, last.text)
            is_next_cell = is_tight and gap > size * _WORD_GAP and _parts_two_figures(last, each)
            if -size < gap < size * (_CELL_GAP if is_tight else _WIDE_GAP) and not is_next_cell:
                if not draws_spaces and gap > size * _WORD_GAP:
                    run.append(each._replace(text=" ", left=last.right, right=each.left))
                run.append(each)
                continue
        if text_of(run).strip():
            yield run
        run = [each]
    if text_of(run).strip():
        yield run


def _parts_two_figures(last: Glyph, first: Glyph) -> bool:
    """A sheet sets a figure to the right of its cell, and the next cell's text to the left, nearly touching it."""
    return last.drawing != first.drawing and last.text.isdigit() and first.text.isalnum()


def with_ticks_in_place(runs: list[list[Glyph]]) -> list[list[Glyph]]:
    """A tick comes from another font, and may be drawn after the words that it stands before."""
    for tick in [run for run in runs if text_of(run).strip() in TICKS][:_MOST_TICKS]:
        box = tick[0]
        beside = [run for run in runs if run[0].left > box.left and abs(run[0].baseline - box.baseline) < box.size / 2]
        if beside:
            runs.remove(tick)
            runs.insert(runs.index(min(beside, key=lambda run: run[0].left)), tick)
    return runs


def text_of(glyphs: Sequence[Glyph]) -> str:
    return "".join(each.text for each in glyphs)


def as_run(glyphs: Sequence[Glyph]) -> Run:
    first, right = glyphs[0], next(each.right for each in reversed(glyphs) if each.text != " ")
    return Run(text_of(glyphs), first.left, right, first.top, first.bottom)


def as_phrases(glyphs: Sequence[Glyph]) -> Iterator[Phrase]:
    """A run is parted where several spaces stand for a column's edge. Footnote marks are left out."""
    main = sorted(glyphs, key=lambda each: each.size)[len(glyphs) // 2]
    words: list[Word] = []
    style, is_open = "", False
    for each in glyphs:
        text = each.text if each.text.isascii() else plain(each.text)
        is_raised = each.size < 0.9 * main.size and each.baseline < main.baseline - 0.2 * main.size
        if not text or (is_raised and len(glyphs) > 2 and not text.isalpha()):
            continue
        if text.isspace():
            is_open = False
        elif is_open:
            words[-1] = Word(words[-1].text + text, words[-1].left, each.right)
        else:
            if words and each.left - words[-1].right > _WIDE_GAP * main.size:
                yield Phrase(words, main.top, main.bottom, style)
                words = []
            style = style if words else f"{each.font} {each.size:.1f}"
            words.append(Word(text, each.left, each.right))
            is_open = True
    if words:
        yield Phrase(words, main.top, main.bottom, style)
