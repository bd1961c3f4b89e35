"""A row under its header: our fields' texts, with each vendor's habits undone."""

import re
from collections.abc import Iterator
from datetime import date
from functools import lru_cache

from orders.intake.errors import Unreadable, quoted
from orders.intake.options import IntakeOptions
from orders.intake.table.headers import Header
from orders.intake.table.layouts import CANONICAL, CPQ, LINES, ZUORA
from orders.intake.table.mapping import parse_mapping
from orders.intake.table.rows import Table, TableRow
from orders.intake.values.figures import StoredNumber, parse_figure
from orders.intake.values.notation import Notation
from orders.intake.values.text import UNCALCULATED, is_blank, squash, tidy
from rulebook.engine.durations import ONE_DAY
from rulebook.engine.facts import EARLIEST_DATE

_TOTAL = re.compile(
    r"\W*(?:(?:grand|sub|order|report|quote)[- ]?)?(?:totals?|sum|summe|gesamt\w*|totaal|totale|count|avg|average)"
    r"(?![\w-])|.* (?:sub)?total\W*$|.*\(\d+ records?\)$",
    re.IGNORECASE,
)
_TRUTH = dict.fromkeys(("true", "1", "1.0", "yes", "y", "checked", "wahr", "vrai", "verdadero"), True) | dict.fromkeys(
    ("false", "0", "0.0", "no", "n", "unchecked", "falsch", "faux", "falso"), False
)
_NULL = "#N/A"  # how Salesforce's loaders write an empty field
_DITTO = re.compile(
    r"""(?i)["'“”„″〃^.,–—-]+|ditto|do\.|idem|same|(?:same )?as above|see above|cont(?:'?d|inued)?\.?|"""
    r"n/?a|tb[acd]|none|null|unknown|\?+"
)
_FLOATED_NUMBER = re.compile(r"\d+\.0")
_PROFILE_NOTICES = {CPQ: "read as a Salesforce CPQ export", ZUORA: "read as a Zuora export"}


def body_rows(table: Table, header: Header) -> Iterator[TableRow]:
    return (row for row in table.rows() if row.number > header.row.number)


def cells_of(row: TableRow, header: Header, options: IntakeOptions) -> dict[str, str]:
    given, places = row.cells, header.places
    if (lacking := len(header.row.cells) - len(given)) > 0:
        given = [*given, *[""] * lacking]
    values = map(str.strip if row.is_plain else _value, map(given.__getitem__, places.values()))
    cells = dict(zip(places, values, strict=True))
    if "order" in cells and _DITTO.fullmatch(cells["order"]):  # else the row would be an order of its own
        cells["order"] = ""
    for field, constant in header.constants.items():
        cells[field] = cells.get(field) or constant
    if options.mapping and "type" in cells:
        cells["type"] = parse_mapping(options.mapping).types.get(squash(cells["type"]), cells["type"])
    if header.profile != CANONICAL:
        for field in ("order", "agreement"):
            if _FLOATED_NUMBER.fullmatch(cells.get(field, "")):
                cells[field] = cells[field][:-2]
    if header.profile == CPQ and header.layout is not LINES and is_blank(cells.get("price_period_months", "12")):
        cells["price_period_months"] = "12"
    return cells


@lru_cache(maxsize=4096, typed=True)  # most cells repeat those of the row above
def _value(cell: str) -> str:
    if isinstance(cell, StoredNumber):
        return cell
    if (text := tidy(cell)) == _NULL:
        return ""
    return text[2:-1] if text[:2] == '="' and text[-1] == '"' else text  # how exports keep leading zeros


def truth(text: str) -> bool | None:
    return False if is_blank(text) else _TRUTH.get(text.lower())


def is_unchanged_cpq_line(cells: dict[str, str], header: Header) -> bool:
    """An amendment repeats every subscription. One that is unchanged has no quantity, and charges nothing."""
    if header.profile == CANONICAL or not (is_blank(cells["extended"]) or is_zero(cells["extended"])):
        return False
    if not is_zero(cells.get("quantity", "0")) or ("existing" in cells and is_existing(cells) is False):
        return False
    prior, total = cells.get("prior_quantity", ""), cells.get("new_total", "")
    if not (prior and total):
        return "quantity" in cells
    return prior == total or (parse_figure(prior) or prior)[0] == (parse_figure(total) or total)[0] is not None


def is_existing(cells: dict[str, str]) -> bool | None:
    """Whether a CPQ line changes a subscription that the contract has; None if its flag is not understood."""
    if truth(cells.get("upgraded", "")) is not False or truth(cells.get("revised", "")) is not False:
        return True
    return truth(cells.get("existing", ""))


def is_zero(text: str) -> bool:
    figure = parse_figure(text)
    return figure is not None and not (figure.with_point or figure.with_comma)


def is_total(row: TableRow) -> bool:
    return any(_TOTAL.match(cell[:200].strip()) for cell in row.cells)


def overflow(row: TableRow, header: Header, table: Table) -> str:
    """An unquoted separator moves every later cell, so such a row cannot be trusted."""
    if table.sheet or not any(map(str.strip, row.cells[len(header.row.cells) :])):
        return ""
    return wrong_width(row, header)


def wrong_width(row: TableRow, header: Header) -> str:
    counts = f"the row has {len(row.cells)} cells where the header has {len(header.row.cells)}"
    return counts + ("; put quotes round a value that holds the separator" * (len(row.cells) > len(header.row.cells)))


def refuse_uncalculated(cells: dict[str, str]) -> None:
    if UNCALCULATED in cells.values():
        field = next(field for field, text in cells.items() if text == UNCALCULATED)
        raise Unreadable(f"{field} is a formula with no saved result; open the workbook and save it again")


def day_in(cells: dict[str, str], field: str, header: Header, notation: Notation) -> date:
    day = notation.day(field, cells[field])
    return max(day - ONE_DAY, EARLIEST_DATE) if field in header.exclusive_ends else day


def header_notices(header: Header) -> Iterator[str]:
    if header.profile != CANONICAL:
        yield _PROFILE_NOTICES[header.profile]
    if header.exclusive_ends:
        yield "end dates were taken as exclusive, so each means the day before (see --end-dates)"
    if unread := header.unread():
        yield f"columns not read: {', '.join(quoted(text, 40) for text in unread[:12])}{', ...' * (len(unread) > 12)}"


def skipped_notice(kind: str, rows: list[int]) -> str:
    listing = ", ".join(map(str, sorted(rows)[:10])) + ", ..." * (len(rows) > 10)
    plural = "s" * (len(rows) > 1)
    return f"skipped {len(rows):,} {kind}{plural} (row{plural} {listing})"
