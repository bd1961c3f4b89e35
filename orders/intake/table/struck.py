"""Strokes that a cell's own font does not show: through part of its text, or by conditional formatting."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from zipfile import ZipFile

from defusedxml.ElementTree import iterparse
from openpyxl.utils import column_index_from_string, range_boundaries

from orders.intake.errors import quoted
from orders.intake.limits import MEGABYTE

_STRIKE = re.compile(rb"strike(?: ?/?>| val=.(?:1|true))")
_LAST_ROW = 2**20
_STRINGS = "xl/sharedStrings.xml"
_EQUALS = re.compile(r'\$([A-Z]{1,3})(\d+) ?= ?(?:"([^"]+)"|(TRUE))')


class _Rule(NamedTuple):
    area: str
    rows: range
    places: slice
    test: tuple[int, str] | None  # a place in the row and the text that sets it off; None if it is not understood

    def may_strike(self, number: int, texts: Sequence[str]) -> bool:
        if number not in self.rows or not any(texts[self.places]):
            return False
        return not self.test or "".join(texts[self.test[0] : self.test[0] + 1]).casefold() == self.test[1]


class Strokes(NamedTuple):
    parts: dict[int, str]  # the struck words of each row that has any
    rules: list[_Rule]

    def problem(self, number: int, texts: Sequence[str]) -> str:
        if number in self.parts:
            return f"{quoted(self.parts[number])} is struck out; delete or restore it"
        if rule := next((each for each in self.rules if each.may_strike(number, texts)), None):
            verb = "strikes" if rule.test else "may strike"
            return f"conditional formatting on {rule.area} {verb} the row out; delete the row or clear that rule"
        return ""


def strokes_of(archive: ZipFile, sheet: Any, *, has_its_own: bool) -> Strokes | None:
    """It costs a pass, so it is made only if the sheet, the shared strings or a conditional style has a stroke."""
    styles = {
        str(at) for at, each in enumerate(sheet.parent._differential_styles.styles) if each.font and each.font.strike
    }
    shared = _shared(archive)
    if not (has_its_own or styles or shared):
        return None
    strokes, number = Strokes({}, []), 0
    for tag, element in _elements(archive, sheet._worksheet_path, "row", "conditionalFormatting"):
        if tag == "row":
            number = int(element.get("r", number + 1))
            listed = (shared.get(cell.findtext("{*}v", ""), "") for cell in element if cell.get("t") == "s")
            if words := _struck(element) or next(filter(None, listed), ""):
                strokes.parts[number] = words
        else:
            strokes.rules.extend(_rules(element, styles))
    return strokes if any(strokes) else None


def has_a_stroke(xml: bytes) -> bool:
    return bool(_STRIKE.search(xml))


def _shared(archive: ZipFile) -> dict[str, str]:
    if _STRINGS not in archive.namelist():
        return {}
    with archive.open(_STRINGS) as part:
        text = b""
        while not has_a_stroke(text):
            if not (chunk := part.read(MEGABYTE)):
                return {}
            text = text[-200:] + chunk
    strings = enumerate(_elements(archive, _STRINGS, "si"))
    return {str(at): words for at, (_, element) in strings if (words := _struck(element))}


def _elements(archive: ZipFile, path: str, *tags: str) -> Iterator[tuple[str, Any]]:
    with archive.open(path) as part:
        for _, element in iterparse(part):
            if (tag := element.tag.rpartition("}")[2]) in tags:
                yield tag, element
                element.clear()


def _struck(element: Any) -> str:
    runs = (run for run in element.iterfind(".//{*}r") if _strikes(run.find("{*}rPr/{*}strike")))
    return "".join(run.findtext("{*}t", "") for run in runs).strip()


def _strikes(setting: Any) -> bool:
    return setting is not None and setting.get("val") not in ("0", "false")


def _rules(formatting: Any, styles: set[str]) -> Iterator[_Rule]:
    for rule in formatting.iterfind("{*}cfRule"):
        if rule.get("dxfId") in styles and (areas := formatting.get("sqref", "").split()):
            found = _EQUALS.fullmatch(rule.findtext("{*}formula", "")) if rule.get("type") == "expression" else None
            test = None
            if found and int(found[2]) == (range_boundaries(areas[0])[1] or 1):  # so it tests each row's own cell
                test = column_index_from_string(found[1]) - 1, (found[3] or found[4]).casefold()
            for area in areas:
                left, top, right, bottom = range_boundaries(area)  # whole rows and columns lack some
                yield _Rule(area, range(top or 1, (bottom or _LAST_ROW) + 1), slice((left or 1) - 1, right), test)
