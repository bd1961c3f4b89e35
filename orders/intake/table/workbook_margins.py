"""What a sheet has in no cell: comments, text boxes, shapes, and the head and foot of its printed page."""

import html
import posixpath
import re
from collections.abc import Iterator
from zipfile import ZipFile

from defusedxml.ElementTree import fromstring

from orders.intake.errors import damaged_as
from orders.intake.limits import MEGABYTE

_HEAD_OR_FOOT = re.compile(rb"<(?:\w+:)?(?:odd|even|first)(?:Header|Footer)[^<>]*>([^<]*)<")
_PRINT_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-F]{6}|\d+|[A-Z])')
_AUTHOR = re.compile(r"\A[^\n:]{1,60}:\n|\A\[Threaded comment\].*?Comment:\s*", re.DOTALL)


def margins_of(archive: ZipFile, sheet_path: str) -> Iterator[tuple[int, str]]:
    """Each text with the row that it is pinned to, or 0."""
    with damaged_as("an XLSX workbook"):
        for kind, path in _related(archive, sheet_path):
            if kind == "comments":
                for comment in fromstring(archive.read(path)).iterfind(".//{*}comment"):
                    text = "".join(part.text or "" for part in comment.iterfind(".//{*}t"))
                    yield int(re.sub(r"\D", "", comment.get("ref", "").partition(":")[0]) or 0), _AUTHOR.sub("", text)
            elif kind == "drawing":
                for box in fromstring(archive.read(path)).iterfind(".//{*}txBody"):
                    paragraphs = (each.iterfind(".//{*}t") for each in box.iterfind("{*}p"))
                    yield 0, "\n".join("".join(part.text or "" for part in parts) for parts in paragraphs)
        for printed in _HEAD_OR_FOOT.findall(_tail(archive, sheet_path)):
            yield 0, _PRINT_CODE.sub("  ", html.unescape(printed.decode(errors="replace")))


def shapes_of(archive: ZipFile, sheet_path: str) -> Iterator[tuple[range, int]]:
    """The rows and the first column that each line, or shape with no text, lies over."""
    with damaged_as("an XLSX workbook"):
        for path in (path for kind, path in _related(archive, sheet_path) if kind == "drawing"):
            for anchor in fromstring(archive.read(path)):
                is_a_shape = any(anchor.find(f".//{{*}}{tag}") is not None for tag in ("sp", "cxnSp", "contentPart"))
                has_text = any((each.text or "").strip() for each in anchor.iterfind(".//{*}t"))
                if is_a_shape and not has_text and (top := anchor.findtext("{*}from/{*}row")):
                    bottom = anchor.findtext("{*}to/{*}row", top)
                    yield range(int(top) + 1, int(bottom) + 2), int(anchor.findtext("{*}from/{*}col", "0"))


def _related(archive: ZipFile, sheet_path: str) -> Iterator[tuple[str, str]]:
    folder, name = posixpath.split(sheet_path)
    if (listing := f"{folder}/_rels/{name}.rels") in archive.namelist():
        for relation in fromstring(archive.read(listing)):
            path = posixpath.normpath(posixpath.join(folder, relation.get("Target", ""))).lstrip("/")
            if path in archive.namelist():
                yield relation.get("Type", "").rpartition("/")[2], path


def _tail(archive: ZipFile, path: str) -> bytes:
    """The page's set-up comes after the cells."""
    tail = b""
    with archive.open(path) as part:
        while chunk := part.read(MEGABYTE):
            tail = tail[-MEGABYTE:] + chunk
    return tail
