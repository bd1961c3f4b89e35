"""How a DOCX run looks, whether that is set on the run or comes to it through styles."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from docx.oxml.ns import qn

_VALUE = qn("w:val")
_OFF = ("0", "false", "off")
_SMALLEST = 4  # half-points
_FAINTEST = 12  # of 255
_LONGEST_CHAIN = 20
_PLAIN_FILLS = (None, "clear", "nil")
_HIGHLIGHTS = {"black": "000000", "white": "FFFFFF", "red": "FF0000", "yellow": "FFFF00", "blue": "0000FF"}


class Look(NamedTuple):
    is_hidden: bool
    is_struck: bool
    is_raised: bool
    font: str
    style: str  # equal for runs that look alike


class Styles:
    def __init__(self, styles: Any) -> None:
        self._by_id = {style.get(qn("w:styleId")): style for style in styles.iter(qn("w:style"))}
        usual = (each for each in self._by_id.values() if each.get(qn("w:default")) in ("1", "true"))
        self._usual = {style.get(qn("w:type")): style.get(qn("w:styleId")) for style in usual}
        self._defaults = styles.findall(_path("docDefaults/rPrDefault"))
        self._backdrops: dict[Any, bool] = {}  # by the root of each part

    def look(self, run: Any) -> Look:
        paragraph, table = (next(run.iterancestors(qn(tag)), None) for tag in ("w:p", "w:tbl"))
        paragraph_styles = [*self._chain(_value(paragraph, "pPr/pStyle") or self._usual.get("paragraph"))]
        table_styles = [*self._chain(_value(table, "tblPr/tblStyle"))]
        sources = [run, *self._chain(_value(run, "rPr/rStyle")), *paragraph_styles, *table_styles, *self._defaults]
        found: dict[str, Any] = {}
        for source in reversed(sources):
            found |= {each.tag.rpartition("}")[2]: each for each in source.iterfind(f"{qn('w:rPr')}/*")}
        values = {name: each.get(_VALUE, "on") for name, each in found.items()}

        def is_on(name: str) -> bool:
            return values.get(name, "off") not in _OFF

        is_tiny = values.get("sz", "").isdigit() and int(values["sz"]) < _SMALLEST
        is_lost = "color" in values and values.get("highlight", "none") == "none"
        if is_lost:
            shades = [found.get("shd"), *(_find(each, "pPr/shd") for each in (paragraph, *paragraph_styles))]
            around = list(run.iterancestors(qn("w:tc"), qn("w:tr"), qn("w:tbl")))  # a table may lie in a shaded cell
            shades += (each.find(f"*/{qn('w:shd')}") for each in around)
            styles = [style for each in around for style in self._chain(_value(each, "tblPr/tblStyle"))]
            is_lost = _is_lost_on_paper(values["color"], shades, run, styles, has_a_backdrop=self._has_a_backdrop(run))
        elif values.get("highlight") in _HIGHLIGHTS:
            is_lost = values.get("color", "auto").upper().replace("AUTO", "000000") == _HIGHLIGHTS[values["highlight"]]
        return Look(
            is_hidden=is_on("vanish") or is_tiny or is_lost,
            is_struck=is_on("strike")
            or is_on("dstrike")
            or _is_in_a_crossed_cell(run)
            or any(map(_strikes_a_part, table_styles)),
            is_raised=values.get("vertAlign") == "superscript",
            font=found["rFonts"].get(qn("w:ascii"), "") if "rFonts" in found else "",
            style=f"{is_on('b')} {is_on('i')} {values.get('sz')} {values.get('color')}",
        )

    def _has_a_backdrop(self, run: Any) -> bool:
        """Whether the page is coloured, or has a shape behind its text."""
        if (root := run.getroottree().getroot()) not in self._backdrops:
            colours = (each.get(qn("w:color"), "").upper() for each in root.iterfind(qn("w:background")))
            is_behind = (each.get("behindDoc") in ("1", "true") for each in root.iter(qn("wp:anchor")))
            self._backdrops[root] = any(each not in ("FFFFFF", "AUTO") for each in colours) or any(is_behind)
        return self._backdrops[root]

    def _chain(self, name: str | None) -> Iterator[Any]:
        for _ in range(_LONGEST_CHAIN):
            if (style := self._by_id.get(name)) is None:
                return
            yield style
            name = _value(style, "basedOn")


def _strikes_a_part(table_style: Any) -> bool:
    """Such as its last row, or every other one."""
    strokes = (each for tag in ("strike", "dstrike") for each in table_style.iterfind(_path(f"tblStylePr/rPr/{tag}")))
    return any(each.get(_VALUE) not in _OFF for each in strokes)


def _is_in_a_crossed_cell(run: Any) -> bool:
    """In a table's first row, a diagonal only parts two headings."""
    cell = next(run.iterancestors(qn("w:tc")), None)
    diagonals = (_value(cell, f"tcPr/tcBorders/{each}") for each in ("tl2br", "tr2bl"))
    if cell is None or all(each in (None, "nil", "none") for each in diagonals):
        return False
    return next(cell.getparent().itersiblings(qn("w:tr"), preceding=True), None) is not None


def _is_lost_on_paper(
    colour: str, shades: list[Any], run: Any, table_styles: list[Any], *, has_a_backdrop: bool
) -> bool:
    """Where the colour behind the text is not known, the text is taken to show."""
    if any(each.get(_VALUE) not in _PLAIN_FILLS for each in shades if each is not None):
        return False
    fills = (each.get(qn("w:fill"), "auto") for each in shades if each is not None)
    fill = next((each for each in fills if each != "auto"), None)
    if fill is None:
        # A table's style may shade some of its cells, and a text box has a fill of its own.
        is_shaded = any(next(style.iter(qn("w:shd")), None) is not None for style in table_styles)
        if is_shaded or has_a_backdrop or next(run.iterancestors(qn("w:txbxContent")), None) is not None:
            return False
    try:
        ink, paper = bytes.fromhex(colour), bytes.fromhex(fill or "FFFFFF")
        return all(abs(one - other) <= _FAINTEST for one, other in zip(ink, paper, strict=True))
    except ValueError:  # "auto" is always visible
        return False


def _path(names: str) -> str:
    return "/".join(qn(f"w:{name}") for name in names.split("/"))


def _find(element: Any, names: str) -> Any:
    return None if element is None else element.find(_path(names))


def _value(element: Any, names: str) -> str | None:
    return None if (found := _find(element, names)) is None else found.get(_VALUE)
