"""Large lettering that a PDF draws as shapes, as a word processor exports a watermark. Only OCR can read it."""

from collections.abc import Iterator
from ctypes import c_int
from importlib.util import find_spec
from typing import Any

import pypdfium2
from PIL import ImageOps

from orders.intake.documents.pictures import drawn
from orders.intake.errors import Unreadable

_SMALLEST = 0.2  # of the page's shorter side, both across and down
_FEWEST_SEGMENTS = 40  # a frame or a band has far fewer
_FEWEST_LETTERS = 4
_SCALE = 0.6


Bounds = tuple[float, float, float, float]


def outlined_words(page: Any, number: int, seen: set[Bounds]) -> list[str]:
    """Call it last: it leaves the page drawing nothing else. What is `seen` on earlier pages is not read again."""
    shapes = [each for each in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_PATH]) if _may_be_lettering(each, page)]
    if not (wanted := {each.get_bounds() for each in shapes} - seen):
        return []
    seen |= wanted
    if not find_spec("rapidocr"):
        advice = "remove it, or to read it, run: pip install 'coterm[ocr]'"
        raise Unreadable(f"page {number} has what may be a watermark drawn as shapes, which could say VOID; {advice}")
    from orders.intake.documents.ocr import read_picture

    for each in page.get_objects():
        if each.type != pypdfium2.raw.FPDF_PAGEOBJ_FORM:
            pypdfium2.raw.FPDFPageObj_SetIsActive(each, each.get_bounds() in wanted)
    read = read_picture(ImageOps.autocontrast(drawn(page, _SCALE)), number, _SCALE)
    return list(filter(None, [" ".join(phrase.text for phrase in (*read.phrases, *read.struck))]))


def _may_be_lettering(path: Any, page: Any) -> bool:
    if (count := pypdfium2.raw.FPDFPath_CountSegments(path)) < _FEWEST_SEGMENTS:
        return False
    left, bottom, right, top = path.get_bounds()
    if min(right - left, top - bottom) < _SMALLEST * min(page.get_size()):
        return False
    kinds = list(_kinds(path, count))
    return kinds.count(pypdfium2.raw.FPDF_SEGMENT_MOVETO) >= _FEWEST_LETTERS and _is_filled(path) and _is_curvy(kinds)


def _kinds(path: Any, count: int) -> Iterator[int]:
    raw = pypdfium2.raw
    return (raw.FPDFPathSegment_GetType(raw.FPDFPath_GetPathSegment(path, at)) for at in range(count))


def _is_filled(path: Any) -> bool:
    fill, stroke = c_int(), c_int()
    return bool(pypdfium2.raw.FPDFPath_GetDrawMode(path, fill, stroke) and fill.value)


def _is_curvy(kinds: list[int]) -> bool:
    """A table's rules and shading have five points to a shape."""
    return len(kinds) > 8 * kinds.count(pypdfium2.raw.FPDF_SEGMENT_MOVETO)
