"""Scanned pages, which are read only where the `ocr` extra is installed."""

from collections.abc import Sequence
from importlib.util import find_spec

from orders.intake.documents.pages import Page, in_rows
from orders.intake.documents.pictures import drawable, drawn
from orders.intake.errors import Unreadable

_DOTS_PER_INCH = 200
_CHARACTER_WIDTH = 3  # points; narrower than any print, so that cells never run together


def recognise(data: bytes, number: int) -> Page:
    if not find_spec("rapidocr"):
        raise Unreadable(f"page {number} is a scan; to read scans, run: pip install 'coterm[ocr]'")
    from orders.intake.documents.ocr import read_picture

    with drawable(data) as pdf:
        picture = drawn(pdf[number - 1], _DOTS_PER_INCH / 72)
    return read_picture(picture, number, _DOTS_PER_INCH / 72)


def scanned_text(pages: Sequence[Page]) -> str:
    margin = min(phrase.left for page in pages for phrase in page.phrases)
    return "".join(
        " " * round((row[0].left - margin) / _CHARACTER_WIDTH) + "\t".join(phrase.text for phrase in row) + "\n"
        for page in pages
        for row in in_rows(page.phrases)
    )
