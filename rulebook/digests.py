"""The SHA-256 of a value's canonical JSON. Digests are stored, so its bytes must never change."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import orjson

_AS_JSON_DOES = orjson.OPT_SORT_KEYS | orjson.OPT_PASSTHROUGH_DATETIME


def json_digest(value: Any, default: Callable[[Any], Any] = str) -> str:
    """For values without floats. The bytes are those of `json`; orjson is far quicker, and agrees with it on ASCII."""
    with suppress(orjson.JSONEncodeError):
        if (data := orjson.dumps(value, default, _AS_JSON_DOES)).isascii() and b"\x7f" not in data:
            return hashlib.sha256(data).hexdigest()
    text = json.dumps(value, sort_keys=True, separators=(",", ":"), default=default)
    return hashlib.sha256(text.encode()).hexdigest()
