"""A PDF's pages as pictures."""

import io
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from threading import RLock
from typing import Any, BinaryIO

import pypdfium2
from PIL import Image, ImageDraw

from orders.intake.drafts import Mark
from orders.intake.errors import Unreadable, damaged_as
from orders.intake.limits import MAX_DOCUMENT_BYTES, MAX_DRAWN_SIDE, MAX_PAGE_PIXELS

_ONE_AT_A_TIME = RLock()  # PDFium is not safe across threads, even on different documents
_SHOWN_SCALE = 1.75
_MARGIN = 5  # pixels around a mark
_FILL, _OUTLINE = (255, 200, 0, 60), (200, 90, 0, 255)


@contextmanager
def drawable(data: bytes) -> Iterator[Any]:
    with _ONE_AT_A_TIME, closing(pypdfium2.PdfDocument(data)) as pdf:
        pdf.init_forms()
        yield pdf


def refuse_large_pictures(page: Any, number: int) -> None:
    """Drawing a page unpacks its pictures whole, however small the drawing."""
    sizes = (each.get_px_size() for each in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
    if sum(width * height for width, height in sizes) > MAX_PAGE_PIXELS:
        limit = MAX_PAGE_PIXELS // 10**6
        raise Unreadable(f"page {number} has more than {limit} million pixels, which is the limit; scan it at 300 dpi")


def drawn(page: Any, scale: float, *, turn: int = 0, grey: bool = True) -> Image.Image:
    """At that many pixels to the point, or fewer if the page is very large."""
    scale = min(scale, MAX_DRAWN_SIDE / max(page.get_size()))
    with closing(page.render(scale=scale, rotation=turn, grayscale=grey)) as bitmap:
        return bitmap.to_pil().copy()


def page_png(file: BinaryIO, page: int = 1, marks: Iterable[Mark] = ()) -> bytes:
    """A page of a PDF, counted from 1, with those of the marks that lie on it."""
    file.seek(0)
    with damaged_as("a PDF"), drawable(file.read(MAX_DOCUMENT_BYTES)) as pdf:
        if not 1 <= page <= len(pdf):
            raise Unreadable(f"the PDF has no page {page}")
        refuse_large_pictures(shown := pdf[page - 1], page)
        picture = drawn(shown, _SHOWN_SCALE, grey=False).convert("RGB")
    pen, across, down = ImageDraw.Draw(picture, "RGBA"), picture.width / 1000, picture.height / 1000
    for mark in marks:
        if mark.page == page:
            corner = (mark.left * across - _MARGIN, mark.top * down - _MARGIN)
            opposite = (mark.right * across + _MARGIN, mark.bottom * down + _MARGIN)
            pen.rectangle((corner, opposite), _FILL, _OUTLINE, 2)
    picture.save(png := io.BytesIO(), "PNG")
    return png.getvalue()
