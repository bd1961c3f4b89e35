"""What a sender may say about a file when the file cannot say it."""

import os
import re
from argparse import ArgumentParser
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from orders.intake.decoding import decode
from orders.intake.errors import BadOption, Unreadable
from orders.intake.limits import MAX_PRICE_PERIOD, MEGABYTE
from orders.intake.table.layouts import PROFILE_NAMES
from orders.intake.table.mapping import parse_mapping
from rulebook.engine.conventions import CONVENTIONS
from rulebook.engine.money import ROUNDINGS

_MARKS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "pipe": "|", "point": ".", "dot": "."}
_CHOICES = {
    "separator": (",", ";", "\t", "|"),
    "decimal_mark": (".", ","),
    "date_order": ("dmy", "mdy", "ymd"),
    "profile": PROFILE_NAMES,
    "end_dates": ("inclusive", "exclusive"),
    "convention": tuple(CONVENTIONS),
    "rounding": tuple(ROUNDINGS),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class IntakeOptions:
    """Blank means: infer it from the file. A value that is not allowed raises BadOption."""

    encoding: str = ""
    separator: str = ""
    decimal_mark: str = ""
    date_order: str = ""
    time_zone: str = ""
    profile: str = ""
    mapping: str = ""  # the mapping file's text
    taught: Sequence[str] = field(default=(), compare=False)  # earlier mappings, for the forms that have their labels
    sheet: str = ""
    end_dates: str = ""
    # For orders that print a term but not how it is prorated.
    convention: str = ""
    rounding: str = ""
    price_period_months: int | None = None

    def __post_init__(self) -> None:
        for name in ("encoding", "time_zone", "sheet"):
            if not isinstance(value := getattr(self, name), str | None):
                raise BadOption(f"is {value!r}; give its name, as a string", name)
        for name, allowed in _CHOICES.items():
            word = str((value := getattr(self, name)) or "").lower()
            object.__setattr__(self, name, word := _MARKS.get(word, word))
            if word and word not in allowed:
                raise BadOption(f"is {value!r}; use one of {', '.join(map(repr, allowed))}", name)
        if (months := self.price_period_months) not in (None, *range(1, MAX_PRICE_PERIOD + 1)):
            raise BadOption(f"is {months!r}; give an integer from 1 to {MAX_PRICE_PERIOD}", "price_period_months")
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise BadOption(f"{self.encoding!r} is not known; try utf-8, utf-16 or cp1252", "encoding") from None
        try:
            if self.time_zone:
                ZoneInfo(self.time_zone)
        except (LookupError, ValueError, OSError):
            raise BadOption(f"{self.time_zone!r} is not known; try America/Los_Angeles or UTC", "time_zone") from None
        if not isinstance(self.mapping, str | os.PathLike):
            raise BadOption(f"The mapping is {self.mapping!r}; give a mapping file's text.")
        if isinstance(self.mapping, os.PathLike) or re.fullmatch(r"[^#=]+\.toml", self.mapping):
            raise BadOption(f"The mapping is the name {str(self.mapping)!r}; give that file's text.")
        parse_mapping(self.mapping)

    @property
    def harmless(self) -> tuple[str, ...]:
        """The columns and sheets that the desk says charge nothing. Settings put `.env` in the environment."""
        named = os.environ.get("COTERM_HARMLESS_COLUMNS", "")
        names = (*parse_mapping(self.mapping).harmless, *named.split(";"), *named.split(","))
        return tuple(filter(str.strip, names))  # a blank would name every column that has no header


_FLAGS = "|".join(each.name.replace("_", "-") for each in fields(IntakeOptions))
_FLAG_OR_QUOTE = re.compile(rf'"[^"]*"|--(?P<flag>{_FLAGS})\b(?: (?P<value>dmy|mdy|ymd|point|comma)\b)?')


def add_intake_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading files", "Needed only where a file cannot settle the point.").add_argument
    add("--encoding", metavar="NAME", help="such as utf-8, utf-16, cp1252 or shift_jis")
    add("--separator", metavar="MARK", help="comma, semicolon, tab or pipe")
    add("--decimal-mark", metavar="MARK", help="point or comma")
    add("--date-order", metavar="ORDER", help="dmy, mdy or ymd")
    add("--time-zone", metavar="ZONE", help="the zone whose calendar day a timestamp means, such as Europe/Paris")
    add("--profile", metavar="NAME", help=f"whose headers a table has: {', '.join(PROFILE_NAMES)}")
    add("--mapping", metavar="FILE", help='lines of `our_column = "Their header"`')
    add("--sheet", metavar="NAME", help="the workbook's sheet to read")
    add("--end-dates", metavar="KIND", help="inclusive, or exclusive if a table's end dates are the day after the last")
    add("--convention", metavar="NAME", help=f"for orders that print a term but none: {', '.join(CONVENTIONS)}")
    add("--rounding", metavar="NAME", help=f"likewise: {', '.join(ROUNDINGS)}")
    add("--price-period-months", metavar="N", type=int, help="likewise: the months that a price buys")


def intake_options(parsed: Mapping[str, Any]) -> IntakeOptions:
    """From a command line, where `mapping` is a path. Web forms build IntakeOptions themselves."""
    given = {each.name: value for each in fields(IntakeOptions) if (value := parsed.get(each.name)) not in (None, "")}
    if "mapping" in given:
        given["mapping"] = _mapping_text(Path(given["mapping"]))
    try:
        return IntakeOptions(**given)
    except BadOption as error:
        raise error.with_flag() from None


def with_keywords(said: str) -> str:
    """For a Python caller: what intake says of a file, with each flag as its keyword. Quoted text is the sender's."""

    def keyword(found: re.Match[str]) -> str:
        if not found["flag"]:
            return found[0]
        name, value = found["flag"].replace("-", "_"), found["value"]
        return f'`{name}="{value}"`' if value else f"`{name}`"

    return _FLAG_OR_QUOTE.sub(keyword, said)


def _mapping_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return decode(file.read(MEGABYTE), "")
    except OSError as error:
        raise BadOption(f"--mapping {path}: {error.strerror}") from None
    except Unreadable as error:
        raise BadOption(f"--mapping {path}: {error.cause}") from None
