"""The SHA-256 of a value's canonical JSON. Digests are stored, so its bytes must never change."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import orjson

_AS_JSON_DOES = orjson.OPT_SORT_KEYS | orjson.OPT_PASSTHROUGH_DATETIME


def json_digest(value: Any, default: Callable[[Any], Any] = str, *, is_trusted: bool = False) -> str:
    """The bytes are those of `json`. orjson is far quicker, and agrees with it on ASCII without floats.

    Unless the value is trusted, a null may be an infinity that someone put in a NULL's place, so `json` is asked.
    """
    with suppress(orjson.JSONEncodeError):
        data = orjson.dumps(value, default, _AS_JSON_DOES)
        if data.isascii() and b"\x7f" not in data and (is_trusted or b"null" not in data):
            return hashlib.sha256(data).hexdigest()
    text = json.dumps(value, sort_keys=True, separators=(",", ":"), default=default)
    return hashlib.sha256(text.encode()).hexdigest()
