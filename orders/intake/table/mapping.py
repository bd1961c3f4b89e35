"""The mapping file: a sender's own headers, values for columns that are missing, and words for the two types."""

import tomllib
from functools import lru_cache
from typing import NamedTuple

from orders.intake.errors import BadOption, quoted
from orders.intake.table.layouts import LINES
from orders.intake.table.record_layouts import RECORD_LAYOUTS
from orders.intake.values.text import squash, tidy
from rulebook.engine.facts import kind_of_type

_FIELDS = tuple(dict.fromkeys(field for layout in (LINES, *RECORD_LAYOUTS) for field in layout.fields))


class Mapping(NamedTuple):
    headers: dict[str, str]  # by our field
    values: dict[str, str]  # likewise
    types: dict[str, str]  # by their word, squashed
    harmless: tuple[str, ...] = ()  # headers of columns, and names of sheets, that charge nothing


@lru_cache(maxsize=8)
def parse_mapping(text: str) -> Mapping:
    try:
        document = tomllib.loads(text.removeprefix("\ufeff"))  # read_text() keeps a byte order mark
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadOption(f'is not lines of our_column = "Their header": {error}', "mapping") from None
    for section in ("values", "types"):  # a line added at the end of the file falls under its last heading
        if isinstance(entries := document.get(section), dict) and isinstance(entries.get("harmless"), list):
            document["harmless"] = entries.pop("harmless")
    values, types = _texts(document.pop("values", {}), "[values]"), _texts(document.pop("types", {}), "[types]")
    harmless = document.pop("harmless", [])
    harmless = [harmless] if isinstance(harmless, str) else harmless
    if not isinstance(harmless, list) or not all(isinstance(name, str) for name in harmless):
        raise BadOption('must give harmless as a list of headers, such as ["Deal score"]', "mapping")
    headers = _texts(document, "the headers")
    for field in (*headers, *values):
        if field not in _FIELDS:
            raise BadOption(f"names {quoted(field)}, which is not one of our columns: {', '.join(_FIELDS)}", "mapping")
    for word, kind in types.items():
        if not kind_of_type(kind):
            raise BadOption(f'must give the type {quoted(word)} as "Expansion" or "New product"', "mapping")
    return Mapping(headers, values, {squash(word): kind for word, kind in types.items()}, tuple(harmless))


def _texts(section: object, name: str) -> dict[str, str]:
    if not isinstance(section, dict) or not all(isinstance(v, str) and v.isprintable() for v in section.values()):
        raise BadOption(f"must give each of {name} as text in quotes", "mapping")
    return {key: tidy(value) for key, value in section.items()}
