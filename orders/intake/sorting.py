"""A folder of records and orders together: which file is which, told by its headers."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from pathlib import Path
from typing import BinaryIO

from orders.intake.drafts import Notice, Rejection
from orders.intake.files import file_format, find_files, from_path
from orders.intake.options import IntakeOptions
from orders.intake.records.reader import are_order_lines, read_record_table
from orders.intake.records.rows import RecordItem
from orders.intake.table.headers import Header, best_header
from orders.intake.table.layouts import CANONICAL, LINES
from orders.intake.table.opening import open_tables
from orders.intake.table.record_layouts import RECORD_LAYOUTS
from orders.intake.values.text import squash

_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm")
_ABOUT_THE_FOLDER = re.compile(r"(?:readme|licen[cs]e|changelog)(?:\.\w+)?|.+\.(?:md|rst|log)", re.IGNORECASE)
_HEAD_BYTES = 4096


class _Holds(Enum):
    RECORDS = auto()
    LINES = auto()
    NEITHER = auto()


@dataclass
class SortedFiles:
    """A file that may hold orders is among `orders` even if it cannot be read, so that it is rejected by name."""

    records: list[tuple[Path, str]] = field(default_factory=list)  # each with its sheet, if it has sheets
    orders: list[Path] = field(default_factory=list)
    skipped: list[Notice] = field(default_factory=list)
    missing: list[Rejection] = field(default_factory=list)

    def record_rows(self, options: IntakeOptions) -> Iterator[RecordItem]:
        for path, sheet in self.records:
            for item in read_record_table(path, replace(options, sheet=sheet)):
                yield replace(item, source_name=f'{item.source_name}, sheet "{sheet}"') if sheet else item


def sort_files(paths: Iterable[str | Path], options: IntakeOptions) -> SortedFiles:
    files = SortedFiles()
    for found in find_files(paths):
        if isinstance(found, Notice):
            files.skipped.append(found)
        elif isinstance(found, Rejection):
            files.missing.append(found)
        elif _ABOUT_THE_FOLDER.fullmatch(found.name):
            files.skipped.append(Notice(str(found), "skipped, as it is neither records nor orders"))
        elif found.suffix.lower() in _TABLE_SUFFIXES or _is_tabbed_text(found):
            _sort_tables(found, options, files)
        else:
            files.orders.append(found)
    return files


def _is_tabbed_text(path: Path) -> bool:
    """Excel saves tab-separated tables as .txt."""
    if path.suffix.lower() != ".txt":
        return False
    (head,) = from_path(path, IntakeOptions(), lambda name, file, options: iter([file.read(_HEAD_BYTES)]))
    return isinstance(head, bytes) and b"\t" in head


def _sort_tables(path: Path, options: IntakeOptions, files: SortedFiles) -> None:
    tables = list(from_path(path, options, _headers))
    readable = [each for each in tables if not isinstance(each, Rejection)]
    if len(readable) < len(tables) or not tables:
        kinds = {"": _Holds.RECORDS if _is_named_as_records(path) else _Holds.LINES}
    else:
        kinds = {sheet: _what_it_holds(path, lines, records, options) for sheet, lines, records in readable}
    records = [(path, sheet) for sheet, kind in kinds.items() if kind is _Holds.RECORDS]
    files.records += records
    may_be_a_form = path.suffix.lower() == ".txt" and not records
    if may_be_a_form or _Holds.LINES in kinds.values():
        files.orders.append(path)
    elif not records:
        files.skipped.append(Notice(str(path), "skipped, as its headers are those of neither records nor orders"))


def _what_it_holds(path: Path, as_lines: Header, as_records: Header, options: IntakeOptions) -> _Holds:
    """A table that only comes near to a kind is given that kind, so that what it lacks is said."""
    if not as_lines.problem or are_order_lines(as_records, options):
        return _Holds.LINES
    if not as_records.problem or (_is_named_as_records(path) and len(as_records.places) > 1):
        return _Holds.RECORDS
    if _lacking(as_lines) < len(LINES.required) / 2 and "order" in as_lines.places:
        return _Holds.LINES
    is_mostly_known = as_records.profile != CANONICAL or len(as_records.places) >= 2 * len(as_records.unread())
    if _lacking(as_records) <= 1 and len(as_records.places) > 1 and is_mostly_known:
        return _Holds.RECORDS
    return _Holds.LINES if _lacking(as_lines) < len(LINES.required) / 2 else _Holds.NEITHER


def _lacking(header: Header) -> int:
    return sum(name not in header.places for name in header.layout.required)


def _is_named_as_records(path: Path) -> bool:
    """Only for a file whose headers do not settle it."""
    kinds = (squash(layout.name).removesuffix("s") for layout in RECORD_LAYOUTS)
    return squash(path.parent.name) == "records" or any(kind in squash(path.stem) for kind in kinds)


def _headers(name: str, file: BinaryIO, options: IntakeOptions) -> Iterator[tuple[str, Header, Header]]:
    """Each sheet's best header as a table of lines, and as a table of records."""
    is_workbook = file_format(name, file) == ".xlsx"
    with open_tables(file, [LINES, *RECORD_LAYOUTS], options, is_workbook=is_workbook) as tables:
        for table, _ in tables:
            as_lines = best_header(table.rows(), [LINES], options)
            if as_lines and (as_records := best_header(table.rows(), RECORD_LAYOUTS, options)):
                yield table.sheet if len(tables) > 1 else "", as_lines, as_records
