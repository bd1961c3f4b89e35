"""Finding the answer in a reply. Syntax may be forgiven; nothing is completed or guessed."""

import json
import re
from collections import Counter
from collections.abc import Collection
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

Line = TypeVar("Line", bound=BaseModel)

_OPENING = re.compile(r'\{\s*"|\[\s*\{')
_ANSWER_BEGINS = re.compile(r'"lines"\s*:')
_STRING_OR_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+")|,(?=\s*+[}\]])', re.DOTALL)
_MOST_FALSE_STARTS = 40
_GIVEN_TWICE = ["given twice"]  # no field accepts this


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, value in pairs:
        values[name] = value if values.get(name, value) == value else _GIVEN_TWICE
    return values


# Fractions stay as written, since they may be money.
_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=_without_repeats, parse_float=str, parse_constant=str)


def _decoded(text: str, start: int) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(text, start)
    except ValueError:
        value, length = _DECODER.raw_decode(_STRING_OR_TRAILING_COMMA.sub(lambda each: each[1] or " ", text[start:]))
        return value, start + length


def find_answer(reply: str, narratives: Collection[str] = ()) -> dict[str, Any] | None:
    """The last whole answer, unless a later one breaks off. One that a seller planted in a narrative is not it."""
    thinking, closed, after = reply.partition("</think>")
    if thinking.lstrip().startswith("<think>"):
        reply = after if closed else ""
    planted = ["".join(narrative.split()) for narrative in narratives]
    answer, answer_end, position, false_starts = None, 0, 0, 0
    while opening := _OPENING.search(reply, position):
        try:
            value, position = _decoded(reply, opening.start())
        except (ValueError, RecursionError):
            position, false_starts = opening.start() + 1, false_starts + 1
            if false_starts > _MOST_FALSE_STARTS:
                return None
            continue
        if isinstance(value, list) and not false_starts:  # after a false start, a list may be a piece of it
            value = {"lines": value}
        if isinstance(value, dict) and isinstance(value.get("lines"), list):
            written, answer_end = "".join(reply[opening.start() : position].split()), position
            if not any(written in narrative for narrative in planted):
                answer = value
    return None if _ANSWER_BEGINS.search(reply, answer_end) else answer


def lines_of(answer: dict[str, Any], labels: Collection[int], shape: type[Line]) -> dict[int, Line | str]:
    """For each line asked about, its answer, or a fixed phrase saying what is wrong with it."""
    numbers = [_number_of(each) for each in answer["lines"]]
    if not set(numbers) <= set(labels):  # the numbering is astray, so no line can be relied on
        return dict.fromkeys(labels, "the reply names a line that was not asked about")
    answered, asked = Counter(numbers), Counter(labels)
    lines: dict[int, Line | str] = dict.fromkeys(labels, "the reply leaves this line out")
    for number, given in zip(numbers, answer["lines"], strict=True):
        if answered[number] > 1 or asked[number] > 1:
            lines[number] = "this line's number is repeated"
            continue
        try:
            lines[number] = shape.model_validate(given)
        except ValidationError:
            lines[number] = "the answer for this line is incomplete or malformed"
    return lines


def _number_of(given: Any) -> int:
    number = str(given.get("line")) if isinstance(given, dict) else ""
    return int(number) if re.fullmatch(r"[0-9]{1,10}", number) else -1
