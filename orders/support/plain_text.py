"""Keeping users' text as text in spreadsheets and terminals."""

import re
from collections.abc import Sequence

_PROBLEMS_SHOWN = 50
_SIGNED_NUMBER = re.compile(r"-\d+(\.\d+)?")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def without_controls(text: str) -> str:
    """Keeps tabs and line feeds. Other controls can drive a terminal, and XLSX cannot hold them."""
    return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text.replace("\r\n", "\n"))


def one_line(text: object) -> str:
    return without_controls(" ".join(str(text).split()))


def refusal(heading: str, problems: Sequence[object]) -> str:
    """The heading, then the first problems, one to a line."""
    more = [f"... and {len(problems) - _PROBLEMS_SHOWN} more."] if len(problems) > _PROBLEMS_SHOWN else []
    return "\n".join([heading, *map(one_line, problems[:_PROBLEMS_SHOWN]), *more])


def csv_cell(value: object) -> str:
    """A leading apostrophe stops a spreadsheet from running the text as a formula."""
    text = "" if value is None else without_controls(str(value))
    if text.lstrip().startswith(("=", "+", "-", "@")) and not _SIGNED_NUMBER.fullmatch(text):
        return f"'{text}"
    return text
