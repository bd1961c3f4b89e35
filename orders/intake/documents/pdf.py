"""PDF: the text that each page shows, or what is recognised in it if it is a scan."""

import base64
import io
import logging
import re
import zlib
from collections.abc import Sequence
from contextlib import closing, suppress
from itertools import groupby, islice
from typing import Any, BinaryIO

from pdfminer.pdfdocument import PDFDocument, PDFEncryptionError
from pdfminer.pdfinterp import PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import dict_value, list_value, resolve1, stream_value
from pdfminer.utils import decode_text
from pypdfium2.raw import FLAT_NORMALDISPLAY, FPDFPage_Flatten

from orders.intake.accounting.stamps import is_rubber_stamp
from orders.intake.documents.glyphs import Drawing, Glyph, as_phrases, as_run, joined, text_of, with_ticks_in_place
from orders.intake.documents.outlines import Bounds, outlined_words
from orders.intake.documents.page_layout import Run, lay_out_with_margins
from orders.intake.documents.pages import Document, Page, Phrase
from orders.intake.documents.pictures import drawable, refuse_large_pictures
from orders.intake.documents.scans import recognise, scanned_text
from orders.intake.documents.sight import Sight, look_at
from orders.intake.documents.symbols import UNKNOWN, refuse_unknown_signs
from orders.intake.errors import Unreadable, damaged_as, quoted
from orders.intake.limits import MAX_PAGE_BYTES, MAX_PAGES, MAX_PART_UNPACKED, MAX_SCANNED_PAGES, MEGABYTE
from orders.intake.values.text import tidy

logging.getLogger("pdfminer").setLevel(logging.ERROR)  # it warns of harmless oddities in most files

_STREAM = re.compile(rb"(?<!end)stream\r?\n")
_IMAGE = re.compile(rb"/Subtype\s*/Image")
_MONEY = re.compile(r"[$€£¥] ?\d|\d ?[€£%]|(?<![\d.,])\d[\d,.]*[.,]\d\d(?![.,]?\d)|\b(?:USD|EUR|GBP) ?\d")
_CANCELLED = re.compile(r"(?i)\b(?:void|cancell?ed|superseded)\b")
_DRAWN = ("Widget", "FreeText", "Stamp")  # annotations that show their text on the page
_LINES = ("Line", "PolyLine", "Polygon")  # annotations that PDFium draws only if their look was saved
_STAMP = 200  # characters: a scanner or a signing service may print this many over a scan
_STAMPED = 1.3  # times the size of most text
_WATERMARK = 2.5  # times the size of the text that it lies over


def pdf_text(file: BinaryIO) -> str:
    return read_pdf(file).unstruck_text()


def read_pdf(file: BinaryIO) -> Document:
    _refuse_bombs(data := file.read())
    with damaged_as("a PDF"):
        sources = _pages(data)
        comments = [text for page in sources for text in _comments(page)]
        if any(map(_is_written_on, sources)):
            sources = _pages(data := _flattened(data))
        document, resources = Document([], "", comments=comments), PDFResourceManager()
        with drawable(data) as pdf:
            outlines: set[Bounds] = set()
            runs = [_add_page(document, resources, source, pdf[at], outlines) for at, source in enumerate(sources)]
    scans = [page.number for page in document.pages if page.is_scan]
    if len(scans) > MAX_SCANNED_PAGES:
        raise Unreadable(f"the PDF has more than {MAX_SCANNED_PAGES} scanned pages, which is the limit")
    for number in scans:
        document.pages[number - 1] = recognise(data, number)
    if scans and not any(document.pages[number - 1].phrases for number in scans):  # some may be blank backs
        raise Unreadable(f"page {scans[0]} is a scan in which no text can be made out; scan it again at 300 dpi")
    if not any(page.phrases for page in document.pages):
        raise Unreadable("the PDF shows no text that can be read; use the original form, or print that to PDF")
    printed = scans[0] - 1 if scans else len(runs)  # often only the signed page, the last, is a scan
    if any(runs[:printed]):
        document.text, document.margins = lay_out_with_margins(runs[:printed])
    if scans:
        document.text += scanned_text(document.pages[printed:])
    return document


def _pages(data: bytes) -> list[PDFPage]:
    try:
        pages = list(islice(PDFPage.create_pages(PDFDocument(PDFParser(io.BytesIO(data)))), MAX_PAGES + 1))
    except PDFEncryptionError:
        raise Unreadable("the PDF is encrypted; save a copy with no password") from None
    if len(pages) > MAX_PAGES:
        raise Unreadable(f"the PDF has more than {MAX_PAGES} pages, which is the limit")
    for number, page in enumerate(pages, 1):
        if sum(len(stream_value(part).get_data()) for part in page.contents) > MAX_PAGE_BYTES:
            raise Unreadable(f"page {number} is too large: the limit is {MAX_PAGE_BYTES // MEGABYTE} MB unpacked")
    return pages


def _is_written_on(page: PDFPage) -> bool:
    notes = [dict_value(each) for each in list_value(page.annots or [])]
    if any(_kind(note) == "FreeText" and "AP" not in note for note in notes):
        raise Unreadable("the PDF has text typed over it that each viewer draws in its own way; print it to PDF")
    if any(_kind(note) in _LINES and "AP" not in note for note in notes):
        raise Unreadable("the PDF has a line drawn over it, which may strike text out; print it to PDF")
    return any(_kind(note) in _DRAWN for note in notes)


def _comments(page: PDFPage) -> list[str]:
    notes = (dict_value(each) for each in list_value(page.annots or []))
    texts = (resolve1(note.get("Contents")) for note in notes if _kind(note) not in (*_DRAWN, "Link"))
    return [tidy(decode_text(text)) for text in texts if isinstance(text, bytes)]


def _kind(note: dict[str, Any]) -> str:
    return getattr(resolve1(note.get("Subtype")), "name", "")


def _flattened(data: bytes) -> bytes:
    """Filled-in fields and typed additions lie over the page until they are made part of it."""
    with drawable(data) as pdf:
        for page in pdf:
            FPDFPage_Flatten(page, FLAT_NORMALDISPLAY)
        pdf.save(flat := io.BytesIO())
    return flat.getvalue()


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


def _add_page(
    document: Document, resources: PDFResourceManager, source: PDFPage, shown: Any, outlines: set[Bounds]
) -> list[Run]:
    number = len(document.pages) + 1
    with closing(shown):
        refuse_large_pictures(shown, number)
        source.mediabox = shown.get_bbox()  # what lies outside the crop is not seen
        drawing = Drawing(resources, source)
        if turn := drawing.turn:
            source.rotate = (source.rotate + turn) % 360
            drawing = Drawing(resources, source)
        sight, outlined = Sight([], [], []), []
        if drawing.glyphs:
            sight = look_at(shown, turn, drawing.width, drawing.glyphs, drawing.slashes)
            outlined = outlined_words(shown, number, outlines)
    if _is_scan(drawing, sight, number):
        document.pages.append(Page(number, [], is_scan=True))
        return []
    if any(UNKNOWN in each.text for each in sight.seen):
        raise Unreadable(f"page {number} uses a font whose text cannot be read; print the form again")
    document.set_aside += [(tidy(text_of(run)), "it is invisible") for run in joined(sight.unseen)]
    document.stamps += _stamps([*_slanted(sight.seen), *outlined], number)
    runs = with_ticks_in_place(list(joined([each for each in sight.seen if not each.angle])))
    phrases = _without_overprinting([phrase for run in runs for phrase in as_phrases(run)], number)
    for phrase in phrases:
        refuse_unknown_signs(phrase.text)
    across, down = 1000 / drawing.width, 1000 / drawing.height
    to_picture = {
        0: (across, 0, 0, down, 0, 0),
        90: (0, -across, down, 0, 0, 1000),
        180: (-across, 0, 0, -down, 1000, 1000),
        270: (0, across, -down, 0, 1000, 0),
    }[turn]
    struck = [phrase for run in joined(sight.struck) for phrase in as_phrases(run)]
    document.pages.append(Page(number, phrases, to_picture, struck))
    return list(map(as_run, runs))


def _is_scan(drawing: Drawing, sight: Sight, number: int) -> bool:
    """A scan's own text layer is invisible and may be wrong, so it counts for nothing."""
    seen, unseen = (len(text_of(glyphs).replace(" ", "")) for glyphs in (sight.seen, sight.unseen))
    if drawing.pictured > 0.5:
        return seen < _STAMP or unseen > seen
    return seen < _STAMP if drawing.pictured > 0.2 else not seen and drawing.pictured > 0 and number == 1


def _slanted(glyphs: Sequence[Glyph]) -> list[str]:
    return [
        text for angle, group in groupby(glyphs, lambda each: each.angle) if angle if (text := tidy(text_of([*group])))
    ]


def _stamps(texts: list[str], number: int) -> list[str]:
    for text in texts:
        if is_rubber_stamp(text):
            raise Unreadable(f"page {number} is stamped {quoted(text)}")
        if _MONEY.search(text) or _CANCELLED.search(text):
            raise Unreadable(f"page {number} has sideways text, {quoted(text)}; print it level, or remove it")
    return texts


def _without_overprinting(phrases: list[Phrase], number: int) -> list[Phrase]:
    """Drops shadows and level watermarks. A figure with another printed over it could be either."""
    sizes = sorted(each.size for each in phrases)
    large = [each for each in phrases if each.size > _WATERMARK * sizes[len(sizes) // 2]]
    for each in phrases:
        if each.size > _STAMPED * sizes[len(sizes) // 2] and is_rubber_stamp(each.text):
            raise Unreadable(f"page {number} is stamped {quoted(each.text)}")
    dropped = {each for each in large if not _MONEY.search(each.text) and any(_covers(each, on) for on in phrases)}
    ordered = sorted((each for each in phrases if each not in dropped), key=lambda each: each.middle)
    for at, phrase in enumerate(ordered):
        for other in islice(ordered, at + 1, None):
            if other.middle - phrase.middle > phrase.size / 2:
                break
            if not _covers(phrase, other):
                continue
            if phrase.text == other.text:
                dropped.add(other)
            elif _has_figure_under(phrase, other) and _has_figure_under(other, phrase):
                raise Unreadable(f"page {number} has {quoted(other.text)} printed over {quoted(phrase.text)}")
    return [each for each in phrases if each not in dropped]


def _covers(phrase: Phrase, other: Phrase) -> bool:
    narrower = min(phrase.right - phrase.left, other.right - other.left)
    is_over = other is not phrase and phrase.top < other.middle < phrase.bottom
    return is_over and phrase.overlap(other.left, other.right) > narrower / 2


def _has_figure_under(phrase: Phrase, other: Phrase) -> bool:
    return any(other.overlap(word.left, word.right) > 1 and re.search(r"\d", word.text) for word in phrase.words)
