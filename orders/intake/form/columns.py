"""A row of the lines panel cut into cells. Widths are free, so cells are found by what they hold."""

import re
from functools import lru_cache

from orders.intake.aliases import names_of
from orders.intake.errors import Unreadable, quoted
from orders.intake.values.dates import DATE
from orders.intake.values.figures import SIGN, parse_figure
from orders.intake.values.text import squash, tidy
from rulebook.engine.facts import kind_of_type

Columns = tuple[str, ...]

USUAL_COLUMNS = (
    "line", "sku", "type", "quantity", "unit_price", "service_start", "coterm_end", "factor", "extended", "narrative",
)  # fmt: skip
_OPTIONAL = {"line", "type", "factor", "narrative"}
_COLUMN_BY_HEADING = {name: column for column in (*USUAL_COLUMNS, "item", "currency") for name in names_of(column)}
_HEADING = re.compile("|".join(sorted(_COLUMN_BY_HEADING, key=len, reverse=True)))
_WORD_COLUMNS = ("sku", "item", "type")
WIDE_GAP = re.compile(r"\s{2,}|\t")

_CODE = "[A-Z]{3}"
_DIGITS = r"(?:\d{1,3}(?: \d{3})+(?:[.,]\d+)?|[.,]?\d[\d.,'’]*)"
_MINUS = "[-−–+(]?"
_BARE_AMOUNT = rf"{_MINUS}(?:(?:{_CODE} ?)?{SIGN} *|{_CODE} ?)?{_MINUS}{_DIGITS}[-)]?(?: ?{SIGN}\)?)?"
AMOUNT = rf"{_BARE_AMOUNT}(?: ?{_CODE}\)?)?"
_DAY = rf"\d{{4}}-\d\d-\d\d|{DATE}|[-–—]|(?i:n/a)"
_CELLS = {
    "line": r"#?\d+[.)]?",
    "quantity": rf"{_MINUS}{_DIGITS}\)?",
    "service_start": _DAY,
    "coterm_end": _DAY,
    "factor": r"[-−]?[.,]?\d[\d.,]*(?: ?%)?|[-–—]+|(?i:n/?a|none)",
    "currency": _CODE,
    "narrative": ".*",
}
# Nearly every row is like this, and needs none of the general search.
_USUAL_ROW = re.compile(
    r"(\d+) +([!-~]+) +(Expansion|New product) +(\d+) +(\$[\d,]+\.\d\d) +(\d{4}-\d\d-\d\d) +(\d{4}-\d\d-\d\d)"
    r" +(\d\.\d+) +(\$[\d,]+\.\d\d)(?: +(.*))?"
)


@lru_cache(maxsize=64)
def read_heading(text: str) -> Columns | None:
    """The columns that a heading row names, if it is nothing but such names."""
    letters = squash(text)
    names = _HEADING.findall(letters)
    return tuple(_COLUMN_BY_HEADING[name] for name in names) if names and "".join(names) == letters else None


def check_columns(columns: Columns) -> None:
    if missing := [column for column in USUAL_COLUMNS if column not in columns and column not in _OPTIONAL]:
        raise Unreadable(f"the lines have no column for {', '.join(missing)}")
    if len(set(columns)) < len(columns):
        raise Unreadable("the lines have two columns of one name")


def split_row(text: str, columns: Columns) -> dict[str, str] | None:
    """The cells of a whole line row; None if it is not one."""
    text = text.strip()
    if columns == USUAL_COLUMNS and (usual := _USUAL_ROW.fullmatch(text)):
        return dict(zip(columns, (*usual.groups()[:-1], tidy(usual[10] or "")), strict=True))
    if text.startswith("|") or text.count("|") >= len(columns) - 2:
        text = text.strip("| ").replace("|", "\t")
    if "\t" in text and (cells := _tabbed(text, columns)):
        return cells
    is_doubtful = False
    for style in ("wide", "coded", "narrow"):
        if not (found := _row_pattern(columns, style).fullmatch(text)):
            continue
        cells = _cells(found, columns)
        if style != "wide" and re.search(r"\d \d", cells["unit_price"]) and _touch(found):
            raise Unreadable(f"the quantity cannot be told from the unit price in {quoted(text)}")
        # One figure under Factor and Extended may be either; two may be an amount and a narrative's first word.
        has_currency = (figure := parse_figure(cells["extended"])) and figure.currency
        if cells.get("factor") == "" and not has_currency:
            is_doubtful = True
        elif not is_doubtful or has_currency or re.search(r"[.,]\d\d$", cells["extended"]):
            return cells
    return None


def best_effort(text: str, columns: Columns) -> dict[str, str] | None:
    """The cells of a damaged row, so that the rejection can name the one at fault."""
    text = re.sub(r"(?i)(new product) (?=\S)", r"\1  ", text.strip(), count=1)
    for pieces in (WIDE_GAP.split(text, len(columns) - 1), text.split(None, len(columns) - 1)):
        if len(pieces) >= len(columns) - (columns[-1] == "narrative"):
            return dict(zip(columns, map(tidy, pieces), strict=False))
    return None


def _tabbed(text: str, columns: Columns) -> dict[str, str] | None:
    """Where one tab parts each cell, a blank cell keeps its place."""
    cells = dict(zip(columns, map(tidy, text.split("\t", len(columns) - 1)), strict=False))
    is_undated = cells.get("service_start") == cells.get("coterm_end") == "" and cells.get("sku")
    for column in ("line", "quantity", *(() if is_undated else ("service_start", "coterm_end"))):
        if column in columns and not re.fullmatch(_CELLS[column], cells.get(column, "")):
            return None
    return cells if all(parse_figure(cells.get(column, "")) for column in ("unit_price", "extended")) else None


@lru_cache(maxsize=64)
def _row_pattern(columns: Columns, style: str) -> re.Pattern[str]:
    """Wide gaps are tried first. With narrow ones, a code after an amount may be a narrative's first word."""
    amount = {"wide": AMOUNT, "coded": rf"{_BARE_AMOUNT} ?{_CODE}\)?", "narrow": _BARE_AMOUNT}[style]
    pattern, previous = "", ""
    for column in columns:
        is_narrow = style != "wide" or column in _WORD_COLUMNS or previous in _WORD_COLUMNS
        gap = "" if not previous else r"\s++" if is_narrow else r"(?:\s{2,}+|\t)"
        if column in _WORD_COLUMNS:
            pattern += "" if previous in _WORD_COLUMNS else rf"{gap}(?P<words_{column}>\S(?:.{{0,400}}?\S)??)"
        else:
            cell = f"{gap}(?P<{column}>{_CELLS.get(column, amount)})"
            pattern += f"(?:{cell})?" if column in ("factor", "narrative") else cell
        previous = column
    return re.compile(pattern)


def _cells(found: re.Match[str], columns: Columns) -> dict[str, str]:
    cells: dict[str, str] = {}
    for group, text in found.groupdict("").items():
        if group.startswith("words_"):
            names = []
            for column in columns[columns.index(group.removeprefix("words_")) :]:
                if column not in _WORD_COLUMNS:
                    break
                names.append(column)
            cells |= _word_cells(text, names)
        else:
            cells[group] = tidy(text)
    return cells


def _word_cells(text: str, names: list[str]) -> dict[str, str]:
    pieces = WIDE_GAP.split(text)
    if names == ["sku", "type"] and len(pieces) == 1:
        pieces = ["", text] if kind_of_type(text) else [*text.split(" ", 1), ""][:2]
    elif len(pieces) == len(names) - 1 and names[0] == "sku":
        pieces[:1] = pieces[0].split(" ", 1)
    if len(pieces) != len(names):
        raise Unreadable(f"{quoted(tidy(text))} cannot be parted into {' and '.join(names)}")
    return dict(zip(names, map(tidy, pieces), strict=True))


def _touch(found: re.Match[str]) -> bool:
    """In "1 200 350.00", either space may be the one between the columns."""
    return found.start("unit_price") - found.end("quantity") == 1 and bool(re.match(r"\d{3} ", found["unit_price"]))
