"""XLSX: each sheet as a table whose cells are what the user saw or typed."""

import csv
import io
import json
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from datetime import datetime, time
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache, partial
from itertools import repeat
from tempfile import SpooledTemporaryFile
from typing import Any, BinaryIO
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.utils import column_index_from_string

from orders.intake.accounting.claims import period_given
from orders.intake.accounting.currency_names import currency_named
from orders.intake.archives import open_archive
from orders.intake.errors import Unreadable, damaged_as, quoted
from orders.intake.limits import MAX_COLUMNS, MAX_ROW_LENGTH, MEGABYTE
from orders.intake.table.rows import Table, TableRow
from orders.intake.table.scales import is_scaled
from orders.intake.table.struck import Strokes, has_a_stroke, strokes_of
from orders.intake.table.workbook_margins import margins_of, shapes_of
from orders.intake.values.figures import SIGN, StoredNumber, common_currency, parse_currency
from orders.intake.values.text import UNCALCULATED

_KIND = "an XLSX workbook"
_NO_RESULT = re.compile(rb"(?:</f>|<f [^>]*/>)(?:<v ?/>|<v></v>)?</c>")
_MERGED_DOWN = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):\1(\d{1,7})"')
_FORMAT_CURRENCY = re.compile(r"\[\$([^-\]]+)(?:-([^]]+))?]")
_FORMAT_WORD = re.compile(rf"{SIGN}|[A-Za-z]{{3,}}")
# A format's locale, as a Windows code or a country, says whose dollar, yen or krone its sign is.
_CURRENCY_BY_LOCALE = {
    locale: code
    for code, locales in {
        "CAD": "1009 C0C CA", "AUD": "C09 AU", "NZD": "1409 NZ", "SGD": "4809 1004 SG", "HKD": "3C09 C04 HK",
        "MXN": "80A MX", "TWD": "404 TW", "ARS": "2C0A AR", "CLP": "340A CL", "COP": "240A CO", "JPY": "411 JP",
        "CNY": "804 CN", "SEK": "41D SE", "NOK": "414 814 NO", "DKK": "406 DK", "ISK": "40F IS",
    }.items()
    for locale in locales.split()
}  # fmt: skip
_SUM_OF_A_COLUMN = re.compile(r"=(?:SUM\(|SUBTOTAL\(\d+, ?)(?:[^!()+]+!)?\$?([A-Z]+)[$\d]*:\$?\1[$\d]*\)")
_ESCAPED_CHARACTER = re.compile(r"_x00(0[9AD])_")
_SHOWN_NEGATIVE = re.compile(
    r"[^#0?]*(?:\([^#0?()]*[#0?.,]+[^#0?()]*\)[^#0?]*|(?<![A-Za-z])[-−][^#0?]?[#0?.,]+[^#0?]*|[#0?.,]+C[Rr])"
)
_MOST_PLACES_TYPED = 8


def workbook_tables(file: BinaryIO, sheet: str, cleanup: ExitStack, *, every_sheet: bool = False) -> list[Table]:
    """The visible sheets, or the one named. With `every_sheet` the others come too, marked as not offered."""
    archive = open_archive(file, _KIND)
    with damaged_as(_KIND), warnings.catch_warnings(action="ignore"):
        book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
        lacks_results, merged, struck = _scan(archive)
        formulas = load_workbook(file, read_only=True, keep_links=False) if lacks_results else None
    names = [each.title for each in book.worksheets if sheet or each.sheet_state == "visible"]
    chosen = [name for name in names if not sheet or name.casefold() == sheet.casefold()]
    if sheet and not chosen:
        raise Unreadable(f"--sheet {quoted(sheet)} is not in the workbook, which has {', '.join(map(quoted, names))}")

    def rows(each: Any) -> Iterator[TableRow]:
        with damaged_as(_KIND):
            strokes = strokes_of(archive, each, has_its_own=each._worksheet_path in struck)
        yield from _rows(each, formulas and formulas[each.title], strokes)

    return [
        Table(
            _spooled(rows(each), cleanup),
            each.title,
            each.title in chosen,
            partial(margins_of, archive, each._worksheet_path),
            partial(_periods, each),
            partial(_scaled, each),
            tuple(merged.get(each._worksheet_path, ())),
            partial(shapes_of, archive, each._worksheet_path),
        )
        for each in book.worksheets
        if every_sheet or each.title in chosen
    ]


def _periods(sheet: Any) -> Iterator[tuple[int, int, str]]:
    """It costs a pass, so it is made only if some format of the workbook names a period."""
    literals = {
        code: re.sub(r'\[[^]]*]|_.|[\\"#0?.,*]', "", code.split(";")[0]) for code in sheet.parent._number_formats
    }
    periods = {code: said for code, words in literals.items() if period_given(said := f"Price {words.strip()}")}
    with damaged_as(_KIND):
        for number, cells in enumerate(sheet.iter_rows() if periods else (), 1):
            for place, cell in enumerate(cells):
                if cell.value and cell.number_format in periods:
                    yield number, place, periods[cell.number_format]


def _scaled(sheet: Any) -> Iterator[tuple[int, int, str]]:
    """Likewise, only if some format scales its figure."""
    codes = set(filter(is_scaled, sheet.parent._number_formats))
    with damaged_as(_KIND):
        for number, cells in enumerate(sheet.iter_rows() if codes else (), 1):
            for place, cell in enumerate(cells):
                if cell.value and cell.data_type == "n" and cell.number_format in codes:
                    yield number, place, f"{cell.coordinate}: {_shown(cell)} in the format {cell.number_format}"


def _scan(archive: ZipFile) -> tuple[bool, dict[str, set[tuple[int, int, int]]], set[str]]:
    """Whether a formula lacks its result, which would then read as a blank; merged cells; and sheets with a stroke."""
    lacks_results, merged, struck = False, defaultdict(set), set()
    for name in archive.namelist():
        if name.startswith("xl/worksheets/"):
            with archive.open(name) as part:
                text = b""
                while chunk := part.read(MEGABYTE):
                    text = text[-200:] + chunk
                    lacks_results = lacks_results or bool(_NO_RESULT.search(text))
                    if has_a_stroke(text):
                        struck.add(name)
                    for column, first, last in _MERGED_DOWN.findall(text):
                        merged[name].add((column_index_from_string(column.decode()) - 1, int(first), int(last)))
    return lacks_results, merged, struck


def _spooled(source: Iterator[TableRow], cleanup: ExitStack) -> Callable[[], Iterator[TableRow]]:
    """Parsing a sheet is slow, so its rows are spooled as they are first read."""
    spool = cleanup.enter_context(SpooledTemporaryFile(8 * MEGABYTE))  # noqa: SIM115

    def rows() -> Iterator[TableRow]:
        place = 0  # this pass's own, as another may run before it ends
        while True:
            spool.seek(place)
            if saved := spool.readline():
                number, cells, *rest = json.loads(saved)
                row = TableRow(
                    number, [cell if isinstance(cell, str) else StoredNumber(cell[0]) for cell in cells], *rest
                )
            elif fresh := next(source, None):
                row, cells = fresh, [[cell] if isinstance(cell, StoredNumber) else cell for cell in fresh.cells]
                spool.write(saved := json.dumps([row.number, cells, row.text, row.problem]).encode() + b"\n")
            else:
                return
            place += len(saved)
            yield row

    return rows


def _rows(sheet: Any, formulas: Any, strokes: Strokes | None) -> Iterator[TableRow]:
    with damaged_as(_KIND):
        for each in filter(None, (sheet, formulas)):
            each.reset_dimensions()  # the size that a sheet declares is often wrong
        pairs = zip(sheet.iter_rows(), formulas.iter_rows() if formulas else repeat(()), strict=False)
        for number, (cells, sources) in enumerate(pairs, 1):
            if any(cell.value is not None for cell in cells[MAX_COLUMNS:]):
                raise Unreadable(f"the row has more than {MAX_COLUMNS:,} columns, which is the limit", number)
            texts = list(map(_shown, cells[:MAX_COLUMNS]))
            for place, source in enumerate(sources[: len(texts)]):
                if source.data_type == "f" and not texts[place] and cells[place].data_type == "n":
                    texts[place] = "" if _SUM_OF_A_COLUMN.fullmatch(str(source.value)) else UNCALCULATED
            while texts and not texts[-1].strip():
                texts.pop()
            if sum(map(len, texts)) > MAX_ROW_LENGTH:
                raise Unreadable(f"the row is longer than {MAX_ROW_LENGTH:,} characters, which is the limit", number)
            if texts:
                line = io.StringIO()
                csv.writer(line, lineterminator="\n").writerow(texts)
                problem = _struck_out(cells, texts) or (strokes.problem(number, texts) if strokes else "")
                yield TableRow(number, texts, line.getvalue().strip(), problem)


def _struck_out(cells: tuple[Any, ...], texts: list[str]) -> str:
    struck = (text for cell, text in zip(cells, texts, strict=False) if text and cell.has_style and _is_struck(cell))
    return f"{quoted(text)} is struck out; delete or restore it" if (text := next(struck, "")) else ""


def _is_struck(cell: Any) -> bool:
    return bool(cell.font.strike or ((border := cell.border).diagonalUp or border.diagonalDown) and border.diagonal)


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        return _ESCAPED_CHARACTER.sub(lambda found: {"09": "\t", "0A": "\n", "0D": ""}[found[1]], value)
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time(0) else value.isoformat(" ", "seconds")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
    places, width, is_percent, currency = _number_format(cell.number_format or "")
    number = Decimal(f"{value:.15g}" if isinstance(value, float) else value).scaleb(2 * is_percent)
    if number.is_finite() and number and _shows_the_other_sign(cell.number_format or "", number < 0):
        number = -number
    if not number.is_finite() or abs(number.adjusted()) > 20:
        return str(number)
    # A typed figure keeps every place, even one that its format hides. A computed one is what was shown.
    own_places = -int(number.as_tuple().exponent)
    if 0 < places <= _MOST_PLACES_TYPED and not places <= own_places <= _MOST_PLACES_TYPED and number.adjusted() < 15:
        number = number.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)
    return StoredNumber(f"{currency}{f'{number:f}'.zfill(width)}{'%' * is_percent}")


@lru_cache(maxsize=256)
def _number_format(code: str) -> tuple[int, int, bool, str]:
    """Its decimal places, the width that it pads with zeros, whether it is a percentage, and its currency."""
    section = code.split(";")[0]
    digits = re.sub(r'"[^"]*"|\[[^]]*]|\\.', "", section)
    places = re.search(r"\.(0+)(?![0#]*[Ee])", digits)
    currency = _format_currency(section)
    width = len(digits) if set(digits) == {"0"} else 0
    return len(places[1]) if places else 0, width, "%" in digits, currency + " " * currency.isalpha()


@lru_cache(maxsize=256)
def _shows_the_other_sign(code: str, is_negative: bool) -> bool:
    """Whether a format brackets a positive figure, or shows a negative one just as it does a positive."""
    if re.search(r"\[[<>=]", code):  # its sections are chosen by size
        return False
    positive, *others = (re.sub(r'\[\$[^]]*]|[_*].|[\\" ]', "", section) for section in code.split(";"))
    if _SHOWN_NEGATIVE.fullmatch(re.sub(r"\[[^]]*]", "", positive)):
        return not is_negative or (bool(others) and not re.search(r"[-−(]", others[0]))
    return is_negative and others[:1] == [positive]


def _format_currency(section: str) -> str:
    if bracketed := _FORMAT_CURRENCY.search(section):
        sign = parse_currency(bracketed[1].strip()) or ""
        local = _CURRENCY_BY_LOCALE.get((bracketed[2] or "").rpartition("-")[2].upper().lstrip("0"), "")
        return sign and (common_currency(sign, local) or sign)
    literal = re.sub(r'\[[^]]*]|_.|[\\"]', "", section)
    named = (
        currency_named(word) or (word.isupper() and parse_currency(word)) for word in _FORMAT_WORD.findall(literal)
    )
    return next(filter(None, named), "")
