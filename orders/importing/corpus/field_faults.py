"""Pydantic's faults in plain words, each to follow its field's name."""

from collections.abc import Mapping
from typing import Any

_NUMBER, _WHOLE = "write a number, such as 1234.50", "write a whole number, such as 12"
_DATE, _OBJECT = "write a real date, like 2026-01-31", "give an object of named fields"
# By the fault's type, or else by its first word. The braces take the fault's context.
_WORDING = {
    "missing": "this field is required",
    "extra_forbidden": "there is no such field",
    "invalid_key": "a field's name must be text",
    "model": _OBJECT,
    "dict": _OBJECT,
    "list": "give a list",
    "too_short": "give at least {min_length}",
    "too_long": "give at most {max_length:,}",
    "string": "give text, in quotes",
    "string_too_short": "it cannot be blank",
    "string_too_long": "use at most {max_length:,} characters",
    "string_pattern_mismatch": "remove the NUL character",
    "string_unicode": "it holds a character that is not valid Unicode",
    "decimal": _NUMBER,
    "finite_number": _NUMBER,
    "decimal_max_digits": "use at most {max_digits} digits",
    "decimal_max_places": "use at most {decimal_places} decimal places",
    "decimal_whole_digits": "use at most {whole_digits} digits before the point",
    "int": _WHOLE,
    "bool": "give true or false",
    "date": _DATE,
    "enum": "choose from {expected}",
    "greater_than": "it must be more than {gt}",
    "greater_than_equal": "it must be at least {ge}",
    "less_than": "it must be less than {lt}",
    "less_than_equal": "it must be at most {le}",
}


def plainly(fault: Mapping[str, Any]) -> str:
    """A fault that one of our own validators raised keeps its words."""
    kind = fault.get("type", "")
    if wording := _WORDING.get(kind) or _WORDING.get(kind.partition("_")[0]):
        return wording.format_map(fault.get("ctx", {}))
    return str(fault["msg"]).removeprefix("Value error, ")
