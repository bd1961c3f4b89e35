"""PDF: the text layer, as runs of characters in the order in which they were drawn."""

import base64
import logging
import re
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, BinaryIO

import pdfplumber
from pdfminer.pdfdocument import PDFEncryptionError
from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import stream_value

from orders.intake.documents.page_layout import Run, lay_out
from orders.intake.errors import Unreadable, damaged_as
from orders.intake.limits import MAX_PAGE_BYTES, MAX_PAGES, MAX_PART_UNPACKED, MEGABYTE

logging.getLogger("pdfminer").setLevel(logging.ERROR)  # it warns of harmless oddities in most files

_STREAM = re.compile(rb"(?<!end)stream\r?\n")
_IMAGE = re.compile(rb"/Subtype\s*/Image")
# Gaps, as shares of the font's size.
_WORD_GAP, _CELL_GAP, _WIDE_GAP = 0.15, 0.3, 0.9


def pdf_text(file: BinaryIO) -> str:
    _refuse_bombs(file.read())
    file.seek(0)
    with damaged_as("a PDF"), _open(file) as pdf:
        if next(islice(PDFPage.create_pages(pdf.doc), MAX_PAGES, None), None):
            raise Unreadable(f"the PDF has more than {MAX_PAGES} pages, which is the limit")
        pages = [_page_runs(page) for page in pdf.pages]
    if not any(pages):
        raise Unreadable("the PDF has no text layer, as with a scan; use the original form, or print that to PDF")
    return lay_out(pages)


def _open(file: BinaryIO) -> Any:
    try:
        return pdfplumber.open(file)  # type: ignore[arg-type]
    except Exception as error:
        if any(isinstance(cause, PDFEncryptionError) for cause in (error, *error.args)):
            raise Unreadable("the PDF is encrypted; save a copy with no password") from None
        raise


def _refuse_bombs(data: bytes) -> None:
    """The library unpacks a stream whole, so streams are measured first. Pictures are never unpacked."""
    room, end = MAX_PART_UNPACKED, 0
    while start := _STREAM.search(data, end):
        description = data[max(end, start.start() - 1000) : start.start()].rpartition(b" obj")[2]
        if (end := data.find(b"endstream", start.end())) < 0:
            end = len(data)
        if _IMAGE.search(description):
            continue
        content = data[start.end() : end]
        with suppress(ValueError, zlib.error):
            if b"85" in description and content.rstrip().endswith(b"~>"):
                content = base64.a85decode(content.strip(), adobe=True)
            while content and room >= 0:
                content = zlib.decompressobj().decompress(content, room + 1)
                room -= len(content)
        if room < 0:
            raise Unreadable(f"the PDF is too large unpacked: the limit is {MAX_PART_UNPACKED // MEGABYTE} MB")


def _page_runs(page: Any) -> list[Run]:
    if sum(len(stream_value(part).get_data()) for part in page.page_obj.contents) > MAX_PAGE_BYTES:
        raise Unreadable(f"page {page.page_number} is too large: the limit is {MAX_PAGE_BYTES // MEGABYTE} MB unpacked")
    # Slanted text is a watermark or a stamp.
    characters = [each for each in page.chars if abs(each["matrix"][1]) <= abs(each["matrix"][0]) / 20]
    pictured = sum(image["width"] * image["height"] for image in page.images) / (page.width * page.height)
    page.close()
    if pictured and len(characters) < (100 if pictured > 0.5 else 1) and (pictured > 0.2 or page.page_number == 1):
        raise Unreadable(f"page {page.page_number} is a scan, with no text layer; use the original form")
    if any(each["text"].startswith("(cid:") for each in characters):
        raise Unreadable(f"page {page.page_number} uses a font whose text cannot be read; print the form again")
    return [run for run in _runs(characters) if run.text.strip()]


def _runs(characters: list[dict[str, Any]]) -> Iterator[Run]:
    draws_spaces = any(each["text"] == " " for each in characters)
    run, last = None, None
    for each in characters:
        text, size = each["text"], each["bottom"] - each["top"]
        if "\ufb00" <= text <= "\ufb06":  # ligatures
            text = unicodedata.normalize("NFKC", text)
        if run and last and abs(each["bottom"] - last["bottom"]) < size / 2:
            gap = each["x0"] - last["x1"]
            if text == last["text"] and abs(each["x0"] - last["x0"]) < each["width"] / 5:
                continue  # drawn twice, to look bold
            if -size < gap < size * (_CELL_GAP if draws_spaces and " " not in (text, last["text"]) else _WIDE_GAP):
                run.text += " " + text if not draws_spaces and gap > size * _WORD_GAP else text
                run.right, last = run.right if text == " " else each["x1"], each
                continue
        if run:
            yield run
        run, last = Run(text, each["x0"], each["x1"], each["top"], each["bottom"]), each
    if run:
        yield run
