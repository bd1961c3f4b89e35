import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orders.reading.model.replies import find_answer, lines_of
from orders.reading.model.schemas import LineReading
from tests.model_server import reading

ANSWER = {"lines": [reading(1, "expansion", 'the "big" {pool}, ]'), reading(2)]}
TEXT = json.dumps(ANSWER)
OTHER = json.dumps({"lines": [reading(1, "new-product", "x")]})


@pytest.mark.parametrize(
    "reply",
    [
        TEXT,
        f"Here you are:\n```json\n{json.dumps(ANSWER, indent=2)}\n```\nAnything else? {{see above}}",
        f'{{"lines": [{{"line": 1, "kind": "new-pr\n\nSorry, again:\n{TEXT}',
        f'{{"lines": [{{"line": 1, "kind": \n{TEXT}',
        f"{OTHER} No, wait. {TEXT}",
        f"<think>Perhaps {OTHER}</think>{TEXT}",
        f'{TEXT} and a note: {{"confidence": 1}}',
        TEXT[:-2] + ", ] , }",
        json.dumps(ANSWER["lines"]),
    ],
)
def test_the_answer_is_found(reply):
    assert find_answer(reply) == ANSWER


@pytest.mark.parametrize(
    "reply", ["", "null", '{"lines": "none"}', f"{OTHER} No, wait. {TEXT[:60]}", f"<think>{TEXT}", '{"a":' * 50_000]
)
def test_no_answer_is_made_up(reply):
    assert find_answer(reply) is None


def test_no_beginning_of_an_answer_passes_for_one():
    assert [cut for cut in range(len(TEXT)) if find_answer(TEXT[:cut])] == []


def test_spelling_is_forgiven_and_extra_fields_are_dropped():
    given_line = reading("1", "New Product", "net new", availability="Unstated", approve=True)
    lines = lines_of({"lines": [given_line | {"availability_quote": None}]}, [1], LineReading)
    assert lines[1].model_dump() == reading(1, "new-product", "net new")


def test_a_field_given_two_values_is_not_chosen_between():
    answer = find_answer(TEXT.replace('"kind": "expansion"', '"kind": "new-product", "kind": "expansion"'))
    assert [isinstance(each, str) for each in lines_of(answer, [1, 2], LineReading).values()] == [True, False]


values = st.recursive(
    st.none() | st.booleans() | st.integers(0, 3) | st.floats() | st.sampled_from(["", "unstated", "1"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["lines", *reading(1)]), inner),
    max_leaves=12,
)


@given(st.lists(values, max_size=3))
def test_any_json_gives_each_asked_line_an_answer_or_a_reason(lines):
    assert list(lines_of(find_answer(json.dumps({"lines": lines})), [1, 2], LineReading)) == [1, 2]
