"""DOCX: the body's paragraphs and tables, in order."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import docx
from docx.oxml.ns import qn

from orders.intake.archives import open_archive
from orders.intake.errors import Unreadable, damaged_as, quoted
from orders.intake.limits import MAX_COLUMNS

_KIND = "a DOCX document"
_TRACKED = tuple(qn(f"w:{tag}") for tag in ("ins", "del", "moveFrom", "moveTo", "cellIns", "cellDel"))
_CHARACTERS = {qn("w:tab"): "\t", qn("w:ptab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # a second copy of a text box


def docx_text(file: BinaryIO) -> str:
    open_archive(file, _KIND)
    with damaged_as(_KIND):
        body = docx.Document(file).element.body
        if next(body.iter(*_TRACKED), None) is not None:
            raise Unreadable("the document has unresolved tracked changes; accept or reject them, and save it again")
        if next(body.iter(qn("w:altChunk")), None) is not None:
            raise Unreadable("the document embeds another; open it in Word and save it again")
        text = "\n".join(_blocks(body)) + "\n"
        if not text.strip() and next(body.iter(qn("w:drawing"), qn("w:pict")), None) is not None:
            raise Unreadable("the document is a scan: it has pictures but no text; use the original form")
    return text


def _nearest(parent: Any, *tags: str) -> Iterator[Any]:
    """Descendants with these tags, through any wrappers (links, content controls) but not through each other."""
    for child in parent:
        if child.tag in map(qn, tags):
            yield child
        elif child.tag != _FALLBACK:
            yield from _nearest(child, *tags)


def _blocks(parent: Any) -> Iterator[str]:
    for block in _nearest(parent, "w:p", "w:tbl"):
        if block.tag == qn("w:p"):
            yield "".join(map(_run_text, _nearest(block, "w:r")))
            for box in _nearest(block, "w:txbxContent"):
                yield from _blocks(box)
        else:
            for row in _nearest(block, "w:tr"):
                yield from _table_row(list(_nearest(row, "w:tc")))


def _table_row(cells: list[Any]) -> Iterator[str]:
    if len(cells) == 1 or any(cell.find(qn("w:tbl")) is not None for cell in cells):  # a frame, not a row of values
        for cell in cells:
            yield from _blocks(cell)
        return
    texts = []
    for cell in cells:
        texts += [" ".join(" ".join(_blocks(cell)).split()), *[""] * min(cell.grid_span - 1, MAX_COLUMNS)]
    yield "  " + "\t".join(texts)


def _run_text(run: Any) -> str:
    text = "".join(part.text or "" if part.tag == qn("w:t") else _CHARACTERS.get(part.tag, "") for part in run)
    if (style := run.rPr) is None or not text.strip():
        return text
    if any(mark is not None and mark.val for mark in (style.strike, style.dstrike)):
        raise Unreadable(f"the document has struck-out text, {quoted(text)}; delete or restore it")
    return "" if style.vanish is not None and style.vanish.val else text
