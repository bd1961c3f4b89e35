"""Lines and boxes that are drawn in front of a DOCX's figures. Only Word knows just where they fall."""

import re
from collections.abc import Iterator
from typing import Any

from docx.oxml.ns import qn

from orders.intake.errors import Unreadable, quoted
from orders.intake.values.dates import parse_date
from orders.intake.values.figures import parse_figure
from orders.intake.values.text import tidy

_SHAPE = "{http://schemas.microsoft.com/office/word/2010/wordprocessingShape}wsp"
_OLD_SHAPES = [f"{{urn:schemas-microsoft-com:vml}}{tag}" for tag in ("line", "polyline", "rect", "roundrect")]
_OLD_BOX = "{urn:schemas-microsoft-com:vml}textbox"
_AMOUNT = re.compile(r"[$€£¥] ?\d|\d[.,]\d\d(?![.,]?\d)")


def refuse_drawn_over(root: Any) -> None:
    """A shape counts against the row, or else the paragraph, that it is anchored in. A patch may lie anywhere."""
    for shape in _in_front(root):
        if root.tag == qn("w:body") and (parse_figure(patch := tidy(_text_of(shape))) or parse_date(patch)):
            raise Unreadable(f"a floating box has only {quoted(patch)}, and may cover another; type it in the text")
        home = next(shape.iterancestors(qn("w:tr")), None)
        paragraphs = home.iter(qn("w:p")) if home is not None else shape.iterancestors(qn("w:p"))
        text = tidy(" ".join(map(_text_of, paragraphs)))
        if _AMOUNT.search(text) and not _text_of(shape).strip():
            raise Unreadable(f"a shape is drawn over {quoted(text)}, and may hide it; remove it, or save as a PDF")


def _in_front(root: Any) -> Iterator[Any]:
    for anchor in root.iter(qn("wp:anchor")):
        if anchor.get("behindDoc") not in ("1", "true"):
            yield from anchor.iter(_SHAPE)
    for shape in (*root.iter(*_OLD_SHAPES), *(box.getparent() for box in root.iter(_OLD_BOX))):
        style = shape.get("style", "").replace(" ", "")
        if "position:absolute" in style and "z-index:-" not in style:
            yield shape


def _text_of(element: Any) -> str:
    return "".join(each.text or "" for each in element.iter(qn("w:t")))
