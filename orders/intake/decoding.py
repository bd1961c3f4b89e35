"""Bytes to text: the encoding is settled once for a file, and checked on all of it."""

import codecs
import io
import re
from itertools import islice
from typing import BinaryIO

from charset_normalizer import from_bytes

from orders.intake.errors import Unreadable
from orders.intake.limits import MEGABYTE

_ENCODINGS = ["utf_8", "cp1252", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_PREFERENCE = {"utf_8": 0, "cp1252": 1}  # a short file may fit several
# Any bytes decode as cp1252. These are the traces of another alphabet, of Mac Roman or DOS, and of UTF-8.
_NOT_WESTERN = re.compile("[À-ÿ]{5}|[a-z][ŽŠŸƒˆ‡‚]|[ƒ‚].[ƒ‚]|[ÃÂ][¡-¿]|â[€‚]")
_NOT_TEXT = re.compile("[\0\ud800-\udfff](?:(?<!\0)|\0{15})")  # a lone surrogate, or a run of NULs
_ADVICE = "save it as UTF-8, or name its encoding with --encoding"
_SAMPLE_ROWS = 200


def decode(data: bytes, encoding: str) -> str:
    """The text, with every line ending as a newline."""
    text = data.decode(settle_encoding(io.BytesIO(data), encoding))
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def settle_encoding(file: BinaryIO, given: str) -> str:
    if given:
        return _checked(file, given, _NOT_TEXT)
    fitting = from_bytes(_sample(file), cp_isolation=_ENCODINGS, threshold=1, preemptive_behaviour=False)
    if not fitting:
        raise Unreadable(f"the file is not text, or is damaged; if it is text, {_ADVICE}")
    encoding = min((match.encoding for match in fitting), key=lambda name: _PREFERENCE.get(name, 2))
    return _checked(file, encoding, _NOT_WESTERN if encoding == "cp1252" else _NOT_TEXT)


def _sample(file: BinaryIO) -> bytes:
    """A large table is never held whole: its head stands for it, with its first rows that are not plain ASCII."""
    file.seek(0)
    head = file.read(MEGABYTE // 16)
    if b"\0" in head:
        return head
    rows = iter(lambda: file.readline(MEGABYTE), b"")
    sample = head + next(rows, b"") + b"".join(islice((row for row in rows if not row.isascii()), _SAMPLE_ROWS))
    return sample.replace(b"\x1b", b"")  # a terminal's colour codes would pass for damage


def _checked(file: BinaryIO, encoding: str, fault: re.Pattern[str]) -> str:
    file.seek(0)
    row, problem = 1, f"the file is not text in {codecs.lookup(encoding).name}; {_ADVICE}"
    try:
        for text in codecs.iterdecode(iter(lambda: file.read(2**16), b""), encoding):
            if (not text.isascii() or "\0" in text) and (trace := fault.search(text)):
                raise Unreadable(problem, row + text.count("\n", 0, trace.start()))
            row += text.count("\n")
    except UnicodeError as error:
        row += error.object.count(b"\n", 0, error.start) if isinstance(error, UnicodeDecodeError) else 0
        raise Unreadable(problem, row) from None
    return encoding
