"""What a provider's refusal means: a fixed phrase of ours, and whether the call is worth trying again."""

import re
import time
from collections.abc import Mapping
from datetime import datetime, timedelta
from http import HTTPStatus

from django.utils import timezone
from django.utils.http import parse_http_date_safe

from orders.models import ModelCall
from rulebook.errors import CotermError

_LONGEST_PAUSE = 24 * 3600
_SPENT = re.compile(r"insufficient_quota|billing_hard_limit|(?:spend|usage)_limit")
_TOO_LARGE = re.compile(
    r"exceed_context_size_error|context_length_exceeded|request_too_large|string_above_max_length"
    r"|(?:prompt|input) (?:is )?too (?:long|large)|maximum (?:context|model) length|input token count"
    r"|(?:exceeds?|greater than) [\w '-]{0,40}context",
    re.IGNORECASE,
)
# The fields of a request that some servers refuse, and what drops each.
_REFUSED_FIELDS = {
    "store": "set COTERM_SEND_STORE to false",
    "temperature": "unset COTERM_TEMPERATURE",
    "max_tokens": "check COTERM_MAX_TOKENS_FIELD and COTERM_MAX_OUTPUT_TOKENS",
    "max_completion_tokens": "check COTERM_MAX_TOKENS_FIELD and COTERM_MAX_OUTPUT_TOKENS",
}


class Failure(CotermError):
    """The message is a fixed phrase: a library's or a provider's own could repeat a header."""

    def __init__(self, problem: str, *, transient: bool) -> None:
        super().__init__(problem)
        self.outcome = ModelCall.Outcome.TRANSIENT_ERROR if transient else ModelCall.Outcome.FINAL_ERROR


def failure_for(status: int, text: str, headers: Mapping[str, str]) -> Failure:
    """The provider's x-should-retry header outranks what the status suggests."""
    cause = _lasting_cause(status, text)
    usual = not cause and (status in (408, 409, 429) or status >= 500)
    transient = {"true": True, "false": False}.get(headers.get("x-should-retry", "").strip().lower(), usual)
    return Failure(cause or f"the provider answered HTTP {status}", transient=transient)


def _lasting_cause(status: int, text: str) -> str:
    limited = status == HTTPStatus.TOO_MANY_REQUESTS  # a rate limit may also speak of tokens
    if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE or (_TOO_LARGE.search(text) and not limited):
        return "the prompt is too large for the model; lower COTERM_CONTEXT_TOKENS"
    if status == HTTPStatus.PAYMENT_REQUIRED or _SPENT.search(text):
        return f"the provider's quota is spent, HTTP {status}"
    if status in (401, 403):
        return f"the provider refused COTERM_API_KEY, HTTP {status}"
    if status == HTTPStatus.NOT_FOUND:
        return "the provider answered HTTP 404; check COTERM_BASE_URL and COTERM_MODEL"
    if 300 <= status < 400:
        return f"the provider redirected the call, which is never followed, HTTP {status}"
    if status in (400, 422) and (field := re.search(rf"\b({'|'.join(_REFUSED_FIELDS)})\b", text)):
        return f'the provider answered HTTP {status} and named "{field[1]}"; {_REFUSED_FIELDS[field[1]]}'
    return ""


def retry_at(headers: Mapping[str, str]) -> datetime | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        value = headers.get(name, "").strip()
        if re.fullmatch(r"\d+(\.\d+)?", value, re.ASCII):
            seconds = float(value) / per_second
        elif moment := parse_http_date_safe(value):
            seconds = max(0, moment - time.time())
        else:
            continue
        return timezone.now() + timedelta(seconds=min(seconds, _LONGEST_PAUSE))
    return None
