"""DOCX: the paragraphs and tables that a person sees, in order."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from orders.intake.accounting.stamps import is_rubber_stamp
from orders.intake.archives import open_archive
from orders.intake.documents.pages import Document
from orders.intake.documents.symbols import from_symbol_font, refuse_unknown_signs
from orders.intake.documents.word_layout import Block, Cell, Paragraph, Table, placed, text_rows
from orders.intake.documents.word_shapes import refuse_drawn_over
from orders.intake.documents.word_styles import Styles
from orders.intake.errors import Unreadable, damaged_as, quoted
from orders.intake.limits import MAX_COLUMNS
from orders.intake.values.figures import parse_figure
from orders.intake.values.text import tidy

_KIND = "a DOCX document"
_TRACKED = tuple(qn(f"w:{tag}") for tag in ("ins", "del", "moveFrom", "moveTo", "cellIns", "cellDel"))
_CHARACTERS = {qn("w:tab"): "\t", qn("w:ptab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_FIELD, _VALUE = qn("w:fldChar"), qn("w:val")
_WORD_ART = "{urn:schemas-microsoft-com:vml}textpath"
_LOWEST_ROW = 80  # twentieths of a point
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # a second copy of a text box


def docx_text(file: BinaryIO) -> str:
    return read_docx(file).unstruck_text()


def read_docx(file: BinaryIO) -> Document:
    open_archive(file, _KIND)
    with damaged_as(_KIND):
        source = docx.Document(file)
        reader = _Reader(Styles(source.styles.element))
        body = reader.part(source.element.body)
        heads, feet, notes, comments = (
            [block for part in _parts(source, kind) for block in reader.part(part)]
            for kind in ("header", "footer", "footnotes", "comments")
        )
        text = "\n".join(text_rows(body)) + "\n"
        if not text.strip() and next(source.element.body.iter(qn("w:drawing"), qn("w:pict")), None) is not None:
            raise Unreadable("the document is a scan: it has pictures but no text; save it as a PDF")
        margins = list(filter(str.strip, text_rows([*heads, *notes, *feet])))
        return Document([placed([*heads, *body, *notes, *feet])], text, reader.hidden, margins, [*text_rows(comments)])


def _parts(source: Any, kind: str) -> Iterator[Any]:
    for link in source.part.rels.values():
        if link.reltype.endswith(f"/{kind}") and not link.is_external:
            yield parse_xml(link.target_part.blob)


def _nearest(parent: Any, *tags: str) -> Iterator[Any]:
    """Descendants with these tags, through any wrappers (links, content controls) but not through each other."""
    for child in parent:
        if child.tag in map(qn, tags):
            yield child
        elif child.tag != _FALLBACK:
            yield from _nearest(child, *tags)


class _Reader:
    def __init__(self, styles: Styles) -> None:
        self.styles = styles
        self.hidden: list[tuple[str, str]] = []

    def part(self, root: Any) -> list[Block]:
        if next(root.iter(*_TRACKED), None) is not None:
            raise Unreadable("the document has unresolved tracked changes; accept or reject them, and save it again")
        if next(root.iter(qn("w:altChunk"), qn("w:object")), None) is not None:
            raise Unreadable("the document embeds another, such as a spreadsheet; save it as a PDF")
        for watermark in root.iter(_WORD_ART):
            if is_rubber_stamp(said := watermark.get("string", "")):
                raise Unreadable(f"the document is stamped {quoted(said)}")
        refuse_drawn_over(root)
        equations = ("".join(text.text or "" for text in each.iter(qn("m:t"))) for each in root.iter(qn("m:oMath")))
        return [*self._blocks(root), *(Paragraph(text, "", "") for text in equations)]

    def _blocks(self, parent: Any) -> Iterator[Block]:
        for block in _nearest(parent, "w:p", "w:tbl"):
            if block.tag == qn("w:p"):
                yield self._paragraph(block)
                for box in _nearest(block, "w:txbxContent"):
                    yield from self._blocks(box)
            else:
                widths = [each.get(qn("w:w"), "") for each in block.iterfind(f"{qn('w:tblGrid')}/{qn('w:gridCol')}")]
                rows = [list(self._cells(row)) for row in _nearest(block, "w:tr") if self._is_seen(row)]
                yield Table([int(width) if width.isdigit() else 0 for width in widths], rows)

    def _is_seen(self, row: Any) -> bool:
        height = row.find(f"{qn('w:trPr')}/{qn('w:trHeight')}")
        if height is None or height.get(qn("w:hRule")) != "exact" or not height.get(_VALUE, "").isdigit():
            return True
        if not 0 < int(height.get(_VALUE)) < _LOWEST_ROW:
            return True
        if text := tidy(" ".join(each.text or "" for each in row.iter(qn("w:t")))):
            self.hidden.append((text, "its row is too low to show it"))
        return False

    def _cells(self, row: Any) -> Iterator[Cell]:
        column = max(row.grid_before, 0)
        for cell in _nearest(row, "w:tc"):
            if column + (span := max(cell.grid_span, 1)) > MAX_COLUMNS:
                raise Unreadable(f"a table has more than {MAX_COLUMNS:,} columns, which is the limit")
            continues = cell.vMerge == "continue"  # Word does not show such a cell's own text
            yield Cell([] if continues else list(self._blocks(cell)), column, span, continues)
            column += span

    def _paragraph(self, paragraph: Any) -> Paragraph:
        seen, struck, hidden, style = "", "", "", ""
        for run in _nearest(paragraph, "w:r"):
            if not (text := "".join(map(_characters, run))):
                continue
            look = self.styles.look(run)
            text = from_symbol_font(text, look.font)
            if text.isspace():
                seen += text
            elif look.is_struck:
                struck += text
            elif look.is_hidden:
                hidden += text
            elif not look.is_raised or text.isalpha():  # a footnote's mark is no part of the figure before it
                seen, style = seen + text, style or look.style
        if hidden:
            self.hidden.append((tidy(hidden), "it is hidden"))
        refuse_unknown_signs(seen)
        if _is_listed(paragraph) and parse_figure(tidy(seen)):  # Word makes a list of "- 5"
            raise Unreadable(f"a list's bullet stands before {quoted(tidy(seen))}, and may be a minus; remove it")
        return Paragraph(seen, style, struck)


def _is_listed(paragraph: Any) -> bool:
    return (
        paragraph.xpath("boolean(w:pPr/w:numPr/w:numId[@w:val != 0] | w:pPr/w:pStyle[@w:val = 'ListBullet'])") is True
    )


def _characters(part: Any) -> str:
    if part.tag == qn("w:sym"):
        return from_symbol_font(chr(0xF000 | int(part.get(qn("w:char")), 16) & 0xFF), part.get(qn("w:font"), ""))
    if part.tag == _FIELD:
        return _chosen(part)
    return part.text or "" if part.tag == qn("w:t") else _CHARACTERS.get(part.tag, "")


def _chosen(field: Any) -> str:
    """What a form's drop-down list or check box shows, which Word does not save as text."""
    for choices in field.iter(qn("w:ddList")):
        entries = [each.get(_VALUE, "") for each in choices.iter(qn("w:listEntry"))]
        return entries[int(_setting(choices, "w:result"))] if entries else ""
    for box in field.iter(qn("w:checkBox")):
        return "☐" if _setting(box, "w:checked") in ("0", "false", "off") else "☒"
    return ""


def _setting(control: Any, tag: str) -> str:
    return next((each.get(_VALUE, "1") for name in (tag, "w:default") for each in control.iter(qn(name))), "0")
