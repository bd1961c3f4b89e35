"""Which of a PDF's text a person sees. The page is drawn with its text and without, and the two are compared.

That covers every way of hiding text at once: no ink, the paper's colour, clipped, or under a box or a picture.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pypdfium2

from orders.intake.documents.glyphs import Glyph, text_of
from orders.intake.documents.pictures import drawn
from orders.intake.documents.slashes import Slash

_SCALE = 1.25
_FAINTEST = 12  # of 255 greys
_SMALLEST = 2  # points
_MOST_SLASHES = 60  # more are a pattern
_STROKE = 24  # greys by which a line differs from the paper above and below it


class Sight(NamedTuple):
    seen: list[Glyph]
    struck: list[Glyph]
    unseen: list[Glyph]


def look_at(page: Any, turn: int, width: float, glyphs: Sequence[Glyph], slashes: Sequence[Slash] = ()) -> Sight:
    slashes = slashes if len(slashes) <= _MOST_SLASHES else ()
    whole = np.asarray(drawn(page, _SCALE, turn=turn), np.int16)
    for each in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_TEXT]):
        pypdfium2.raw.FPDFPageObj_SetIsActive(each, False)
    paper = np.asarray(drawn(page, _SCALE, turn=turn), np.int16)
    ink, scale = abs(whole - paper) > _FAINTEST, paper.shape[1] / width
    sight = Sight([], [], [])
    for piece in _pieces(glyphs):
        first, text = piece[0], text_of(piece)
        left, right = min(each.left for each in piece), max(each.right for each in piece)
        across = slice(max(round(left * scale), 0), max(round(right * scale), 0))
        top, bottom, size = first.top, first.bottom, first.size
        if first.angle:  # on its side, a letter's height is its width
            top, bottom = min(each.top for each in piece), max(each.bottom for each in piece)
            size = max(size, first.right - first.left)
        down = slice(max(round(top * scale), 0), max(round(bottom * scale), 0))
        if text.isspace() or right - left < 0.1 or (first.angle and bottom - top < 0.1):
            sight.seen.extend(piece)
        elif size < _SMALLEST or not (ink[down, across].any() or _is_a_speck(text, sight.seen, first)):
            sight.unseen.extend(piece)
        elif (
            not first.angle
            and text.strip("_.")
            and (_is_struck(paper[:, across], first, scale) or _is_crossed(piece, slashes))
        ):
            sight.struck.extend(piece)
        else:
            sight.seen.extend(piece)
    return sight


def _pieces(glyphs: Sequence[Glyph]) -> Iterator[list[Glyph]]:
    """Words, or the parts of one that were drawn apart, and so may differ in colour."""
    for _, piece in groupby(glyphs, lambda each: (each.drawing, each.text.isspace())):
        yield list(piece)


def _is_a_speck(text: str, seen: list[Glyph], glyph: Glyph) -> bool:
    """A point or a thin letter drawn alone may be too faint to find, and goes with the text that it follows."""
    return text in ".,:'·il" and bool(seen) and abs(glyph.left - seen[-1].right) < glyph.size / 2


def _is_crossed(piece: Sequence[Glyph], slashes: Sequence[Slash]) -> bool:
    """Only a figure counts, since a diagonal may also part two headings."""
    return any(
        slash.crosses((each.left + each.right) / 2, each.baseline - 0.7 * each.size, each.baseline)
        for slash in slashes
        for each in piece
        if each.text.isdigit()
    )


def _is_struck(paper: Any, glyph: Glyph, scale: float) -> bool:
    high, low = (round((glyph.baseline - share * glyph.size) * scale) for share in (0.55, 0.15))
    if high < 2 or low + 2 > len(paper) or not paper.size:
        return False
    band = paper[high:low]
    if not band.size or band.max() - band.min() < _STROKE:
        return False
    from_above, from_below = band - paper[high - 2], band - paper[low + 1]
    darker, lighter = np.maximum(from_above, from_below) < -_STROKE, np.minimum(from_above, from_below) > _STROKE
    is_line = (darker | lighter).mean(axis=1) > 0.6
    return bool(is_line.any()) and not is_line.all()
