"""The prompt compiler: typed parts in a fixed order, the stable ones first, with every character accounted for."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import Any

_SEPARATOR = "\n\n"
# More pieces than common tokenizers make: a digit or a mark is one, and so is each run of five letters.
_PIECE = re.compile(r"[A-Za-z]{1,5}|\s{2,8}|\n|\S")
_CHAT_TEMPLATE_TOKENS = 32


class Slot(IntEnum):
    """Where a part goes. Those before ORDER are the same in every request, so a provider can cache them."""

    ROLE = 1
    RULES = 2
    FORMAT = 3
    ORDER = 4
    LINE = 5


@dataclass(frozen=True, slots=True)
class Part:
    id: str
    slot: Slot
    text: str

    @property
    def stable(self) -> bool:
        return self.slot < Slot.ORDER


def data_part(id: str, slot: Slot, tag: str, value: Any) -> Part:
    """Users' text as JSON between tags. It cannot close the tag or spell a chat template's markers: "<" is escaped."""
    encoded = json.dumps(value, ensure_ascii=False, default=str).replace("<", "\\u003c")
    return Part(id, slot, f"<{tag}>{encoded}</{tag}>")


def estimate_tokens(text: str) -> int:
    return len(_PIECE.findall(text)) + len(text.encode(errors="replace")) - len(text)


@lru_cache(maxsize=8)
def _stable_tokens(text: str) -> int:
    return _CHAT_TEMPLATE_TOKENS + estimate_tokens(text)


@dataclass(frozen=True, slots=True)
class Prompt:
    parts: tuple[Part, ...]
    schema: Mapping[str, Any]
    line_count: int = 0  # how many lines the reply must answer

    @property
    def system(self) -> str:
        return _SEPARATOR.join(part.text for part in self.parts if part.stable)

    @property
    def user(self) -> str:
        return _SEPARATOR.join(part.text for part in self.parts if not part.stable)

    @property
    def schema_text(self) -> str:
        return json.dumps(self.schema, separators=(",", ":"))

    @property
    def sizes(self) -> dict[str, int]:
        """Characters by part id. They add up to the two messages and the schema."""
        sizes = {part.id: len(part.text) for part in self.parts}
        separators = len(self.system) + len(self.user) - sum(sizes.values())
        return sizes | {"separators": separators, "schema": len(self.schema_text)}

    @property
    def estimated_tokens(self) -> int:
        return _stable_tokens(self.system + self.schema_text) + estimate_tokens(self.user)

    @property
    def version(self) -> str:
        """A digest of all that does not depend on the order."""
        return hashlib.sha256((self.system + self.schema_text).encode()).hexdigest()[:12]


def compile_prompt(parts: Iterable[Part], schema: Mapping[str, Any], line_count: int = 0) -> Prompt:
    ordered = tuple(sorted(parts, key=lambda part: part.slot))
    ids = [part.id for part in ordered]
    if len(set(ids)) != len(ids):
        raise ValueError(f"a prompt part is given twice: {ids}")
    return Prompt(ordered, schema, line_count)
