import hashlib
import json
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulebook.digests import json_digest
from rulebook.engine.facts import Kind

TEXTS = st.text(st.characters(max_codepoint=127)) | st.text(st.characters(exclude_categories=()))
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.dates() | TEXTS,
    lambda each: st.lists(each, max_size=4) | st.tuples(each, each) | st.dictionaries(TEXTS, each, max_size=4),
    max_leaves=8,
)


def as_released(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True, separators=(",", ":"), default=str).encode()).hexdigest()


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(VALUES)
def test_any_value_has_the_digest_that_the_first_release_gave_it(value):
    assert json_digest(value) == json_digest(value, is_trusted=True) == as_released(value)


@pytest.mark.parametrize(
    "value",
    [
        [chr(code) for code in range(127)],
        "\x7f",
        "Zoë \ud800 \U0001f600",
        2**64,
        [1, float("inf")],
        {"b": Kind.EXPANSION, "a": Decimal("1.50")},
        [date(2026, 3, 4), datetime(2026, 3, 4, 5, 6, tzinfo=UTC)],
    ],
    ids=["ascii", "delete", "other scripts", "large", "infinite", "unsorted", "times"],
)
def test_so_do_those_that_encoders_write_differently(value):
    assert json_digest(value) == as_released(value)
