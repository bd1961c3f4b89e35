"""Bytes to text: the encoding is settled once for a file, and checked on all of it."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import BinaryIO

from orders.intake.errors import Unreadable

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_CONTROL = re.compile(b"[\x00-\x08\x0e-\x19]")
_SURROGATE = re.compile("[\ud800-\udfff]")
# Any bytes decode as cp1252. These are the traces of another alphabet, of Mac Roman or DOS, and of UTF-8.
_NOT_WESTERN = re.compile("[À-ÿ]{5}|[a-z][ŽŠŸƒˆ‡‚]|[ƒ‚].[ƒ‚]|[ÃÂ][¡-¿]|â[€‚]")
_ADVICE = "save it as UTF-8, or name its encoding with --encoding"


def decode(data: bytes, encoding: str) -> str:
    """The text, with every line ending as a newline."""
    text = data.decode(settle_encoding(io.BytesIO(data), encoding))
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def settle_encoding(file: BinaryIO, given: str) -> str:
    file.seek(0)
    head = file.read(4096)
    declared = given or _evident_encoding(head)
    if not declared and len(_CONTROL.findall(head)) > max(4, len(head) // 20):
        raise Unreadable("the file is not text, or is damaged")
    try:
        _check(file, declared or "utf-8")
    except _WrongEncoding:
        if declared:
            raise
        _check(file, "cp1252", guessed=True)
        return "cp1252"
    return declared or "utf-8"


class _WrongEncoding(Unreadable):
    pass


def _evident_encoding(head: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if head.startswith(mark):
            return encoding
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) // 4 and min(even, odd) <= len(head) // 50:
        return "utf-16-le" if odd > even else "utf-16-be"
    return ""


def _check(file: BinaryIO, encoding: str, *, guessed: bool = False) -> None:
    row = 1
    problem = "the encoding cannot be told" if guessed else f"the text is not valid {encoding}"
    try:
        for text in _decoded_chunks(file, encoding):
            if not text.isascii() and (trace := (_NOT_WESTERN if guessed else _SURROGATE).search(text)):
                raise _WrongEncoding(f"{problem}; {_ADVICE}", row + text.count("\n", 0, trace.start()))
            row += text.count("\n")
    except UnicodeError as error:
        row += error.object.count(b"\n", 0, error.start) if isinstance(error, UnicodeDecodeError) else 0
        raise _WrongEncoding(f"{problem}; if the file is text, {_ADVICE}", row) from None


def _decoded_chunks(file: BinaryIO, encoding: str) -> Iterator[str]:
    file.seek(0)
    decoder = codecs.getincrementaldecoder(encoding)()
    while chunk := file.read(2**16):
        yield decoder.decode(chunk)
    yield decoder.decode(b"", final=True)
