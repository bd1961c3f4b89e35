"""The way in: paths and uploads to drafts, rejections and notices."""

import hashlib
import io
import logging
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO, TypeVar

from orders.intake.decoding import decode
from orders.intake.drafts import Draft, IntakeItem, Notice, Rejection
from orders.intake.errors import Unreadable
from orders.intake.form.reader import has_form, read_forms
from orders.intake.limits import MAX_DOCUMENT_BYTES, MAX_TABLE_BYTES, MAX_TEXT_BYTES, MEGABYTE
from orders.intake.options import IntakeOptions
from orders.intake.table.layouts import LINES
from orders.intake.table.opening import open_tables
from orders.intake.table.reader import read_lines

T = TypeVar("T")
logger = logging.getLogger(__name__)

_SIZE_LIMITS = {
    ".txt": MAX_TEXT_BYTES,
    ".csv": MAX_TABLE_BYTES,
    ".tsv": MAX_TABLE_BYTES,
    ".xlsx": MAX_DOCUMENT_BYTES,
    ".xlsm": MAX_DOCUMENT_BYTES,
    ".pdf": MAX_DOCUMENT_BYTES,
    ".docx": MAX_DOCUMENT_BYTES,
}
_LITTER = ("thumbs.db", "desktop.ini", "__macosx")
_NO_OPTIONS = IntakeOptions()


def find_files(paths: Iterable[str | os.PathLike[str]]) -> Iterator[Path | Rejection | Notice]:
    """Files of every type are given, so that one which cannot be read is rejected rather than overlooked."""
    seen: set[str] = set()
    for given in paths:
        path = Path(given)
        if not os.path.exists(given):  # Path would take "", as an unset variable gives, for this folder
            yield Rejection(_storable(path) if given else '""', "there is no such file or folder")
            continue
        is_empty = True
        for item in _walk(path, seen):
            is_empty = is_empty and isinstance(item, Notice) and not item.message.startswith("already")
            yield item
        if is_empty:
            yield Rejection(_storable(path), "the folder holds no files")


def _walk(path: Path, seen: set[str], real_folder: str = "") -> Iterator[Path | Rejection | Notice]:
    is_direct = real_folder and not os.path.islink(path)
    if (real := os.path.join(real_folder, path.name) if is_direct else os.path.realpath(path)) in seen:
        yield Notice(_storable(path), "already given, so read only once")
        return
    seen.add(real)
    if not os.path.isdir(path):
        yield path
        return
    try:
        names = sorted(os.listdir(path))  # far smaller than paths, in a folder of years of orders
    except OSError as error:
        yield Rejection(_storable(path), f"the folder cannot be opened: {error.strerror}")
        return
    for child in map(path.joinpath, names):
        if child.name.startswith((".", "~$")) or child.name.lower() in _LITTER:
            yield Notice(_storable(child), "skipped as a hidden or lock file")
        else:
            yield from _walk(child, seen, real)


def read_path(path: str | Path, options: IntakeOptions = _NO_OPTIONS) -> Iterator[IntakeItem]:
    return from_path(path, options, _read_orders)


def read_bytes(name: str, data: bytes, options: IntakeOptions = _NO_OPTIONS) -> Iterator[IntakeItem]:
    return _guarded(_storable(name), lambda: io.BytesIO(data), options, _read_orders)


Reader = Callable[[str, BinaryIO, IntakeOptions], Iterator[T]]


def from_path(path: str | Path, options: IntakeOptions, read: Reader[T]) -> Iterator[T | Rejection]:
    # A draft opens its file again to keep the original, perhaps from another process or working folder.
    return _guarded(_storable(path), partial(_open_ordinary, Path(path).absolute()), options, read)


def _open_ordinary(path: Path) -> BinaryIO:
    if not os.path.isfile(path) and os.path.exists(path):  # opening a pipe would wait for ever
        raise Unreadable("this is not an ordinary file")
    return open(path, "rb")


def _guarded(
    name: str, open_file: Callable[[], BinaryIO], options: IntakeOptions, read: Reader[T]
) -> Iterator[T | Rejection]:
    try:
        with open_file() as file:
            _check_type_and_size(name, file)
            for item in read(name, file, options):
                yield replace(item, original=open_file) if isinstance(item, Draft) else item
    except Unreadable as error:
        yield Rejection(name, error.cause, error.row, orders=error.orders)
    except OSError as error:
        yield Rejection(name, f"the file cannot be read: {error.strerror}")
    except Exception as error:  # a fault of ours on one file must not stop the others
        logger.debug("reading %r failed", name, exc_info=True)
        yield Rejection(name, f"reading stopped on an internal error ({type(error).__name__}); please report it")


def _check_type_and_size(name: str, file: BinaryIO) -> None:
    suffix = Path(name).suffix.lower()
    if suffix not in _SIZE_LIMITS:
        raise Unreadable(
            "this type of file is not read; save forms as .txt, .pdf or .docx, tables as .csv, .tsv or .xlsx"
        )
    size = file.seek(0, os.SEEK_END)
    if size > _SIZE_LIMITS[suffix]:
        raise Unreadable(f"the file is too large: the limit for {suffix} is {_SIZE_LIMITS[suffix] // MEGABYTE} MB")
    if not size:
        raise Unreadable("the file is empty")
    file.seek(0)


def file_format(name: str, file: BinaryIO) -> str:
    """The suffix, unless the first bytes say that the file was saved under the wrong one."""
    suffix = Path(name).suffix.lower()
    file.seek(0)
    head = file.read(5)
    file.seek(0)
    if head == b"%PDF-":
        return ".pdf"
    is_office = head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
    return ".xlsx" if suffix == ".xlsm" or (is_office and suffix in (".csv", ".tsv")) else suffix


def _read_orders(name: str, file: BinaryIO, options: IntakeOptions) -> Iterator[IntakeItem]:
    digest = _digest(file)
    kind = file_format(name, file)
    if kind in (".pdf", ".docx"):
        from orders.intake.paper.routing import read_document  # its libraries are slow to import

        yield from read_document(name, kind, file, digest, options)
        return
    text = decode(file.read(), options.encoding) if kind == ".txt" else None
    if text is None or not has_form(text):  # Excel saves tab-separated tables as .txt
        with open_tables(file, [LINES], options, is_workbook=kind == ".xlsx", every_sheet=True) as tables:
            if text is None or (tables and len(tables[0][1].places) > 3):
                yield from read_lines(name, tables, digest, options)
                return
    yield from read_forms(name, text, digest, options)


def _digest(file: BinaryIO) -> str:
    digest = hashlib.sha256()
    while chunk := file.read(2**16):
        digest.update(chunk)
    return digest.hexdigest()


def _storable(text: str | Path) -> str:
    """A file's name may give characters that no database takes."""
    return str(text).encode(errors="replace").decode().replace("\0", "?")
