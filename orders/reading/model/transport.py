"""One HTTP attempt, to an unsaved record of it. It touches no database, so it can run on any thread."""

import hashlib
import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from http import HTTPStatus

import requests
import urllib3
from django.conf import settings
from django.utils import timezone
from django.utils.http import parse_http_date_safe

from orders.models import ModelCall
from orders.reading.model.config import ModelConfig
from orders.reading.model.prompt import Prompt
from orders.reading.model.providers import PROVIDERS
from orders.reading.model.screening import screened_reply

Outcome = ModelCall.Outcome
_LONGEST_PAUSE = 24 * 3600
_KEPT_OF_AN_ERROR = 1000
_SHORTEST_SECRET = 8  # local servers take placeholders such as "none", which are also ordinary words
_SPENT = re.compile(r"insufficient_quota|billing_hard_limit|(?:spend|usage)_limit")
_TOO_LARGE = re.compile(r"exceed_context_size_error|context_length_exceeded")


@dataclass(frozen=True, slots=True)
class Request:
    prompt: Prompt
    url: str
    body: str
    digest: str
    order: str  # only to label the record: it is not sent

    @classmethod
    def of(cls, prompt: Prompt, config: ModelConfig, order: str) -> "Request":
        provider = PROVIDERS[config.provider]
        url, body = config.base_url + provider.path, json.dumps(provider.body(prompt, config), separators=(",", ":"))
        return cls(prompt, url, body, hashlib.sha256(f"{url}\n{body}".encode()).hexdigest(), order)


class _Failure(Exception):
    """The message is a fixed phrase: a library's own could repeat a header."""

    def __init__(self, problem: str, *, transient: bool) -> None:
        super().__init__(problem)
        self.outcome = Outcome.TRANSIENT_ERROR if transient else Outcome.FINAL_ERROR


def send(request: Request, config: ModelConfig, session: requests.Session) -> ModelCall:
    call = ModelCall(
        at=timezone.now(),
        order=request.order,
        digest=request.digest,
        endpoint=request.url,
        model=config.model,
        prompt_version=request.prompt.version,
        part_sizes=list(request.prompt.sizes.items()),
        request=request.body,
    )
    began = time.monotonic()
    try:
        response, text = _exchange(request, config, session)
        call.status = response.status_code
        request_id = response.headers.get("request-id") or response.headers.get("x-request-id", "")
        call.request_id = _storable(request_id, config)[:200]
        if call.status != HTTPStatus.OK:
            call.retry_at = _retry_at(response.headers)
            # A refusal of the key often quotes part of it.
            call.reply = "" if call.status in (401, 403) else _storable(text, config)[:_KEPT_OF_AN_ERROR]
            raise _failure_for(call.status, text)
        _take_completion(call, text, config)
    except _Failure as failure:
        call.outcome, call.problem = failure.outcome, str(failure)
    call.latency_ms = round((time.monotonic() - began) * 1000)
    return call


def _exchange(request: Request, config: ModelConfig, session: requests.Session) -> tuple[requests.Response, str]:
    seconds = settings.COTERM_TIMEOUT_SECONDS
    deadline, received = time.monotonic() + seconds, bytearray()
    try:
        with session.post(
            request.url,
            data=request.body.encode(),
            headers={"Content-Type": "application/json", **PROVIDERS[config.provider].headers},
            auth=config.authorise,
            timeout=(min(seconds, 10), seconds),
            allow_redirects=False,
            stream=True,
        ) as response:
            while chunk := response.raw.read1(65536, decode_content=True):
                received += chunk
                if len(received) > settings.COTERM_MAX_REPLY_BYTES:
                    raise _Failure("the reply was larger than COTERM_MAX_REPLY_BYTES", transient=False)
                if time.monotonic() > deadline:
                    raise requests.Timeout
    except (requests.Timeout, urllib3.exceptions.ReadTimeoutError):
        raise _Failure("the call timed out", transient=True) from None
    except requests.exceptions.SSLError:
        raise _Failure("no secure connection could be made to the provider", transient=False) from None
    except (OSError, ValueError, urllib3.exceptions.HTTPError):
        raise _Failure("the connection to the provider failed", transient=True) from None
    return response, received.decode(errors="replace")


def _take_completion(call: ModelCall, text: str, config: ModelConfig) -> None:
    try:
        reply = json.loads(text)
        completion = PROVIDERS[config.provider].completion(reply)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        call.reply = _storable(text, config)[:_KEPT_OF_AN_ERROR]
        raise _Failure("the reply is not in the provider's format; check COTERM_PROVIDER", transient=False) from None
    call.outcome, call.reply = completion.outcome, _storable(completion.text, config)
    call.served_model = _storable(str(reply.get("model") or ""), config)[:200]
    call.withheld = screened_reply(call).withheld
    if usage := completion.usage:
        call.input_tokens, call.output_tokens, call.cached_tokens, call.cache_write_tokens = usage
        call.cost = config.cost(usage)


def _failure_for(status: int, text: str) -> _Failure:
    if _TOO_LARGE.search(text):
        return _Failure("the prompt is too large for the model; lower COTERM_CONTEXT_TOKENS", transient=False)
    if status == HTTPStatus.PAYMENT_REQUIRED or _SPENT.search(text):
        return _Failure(f"the provider's quota is spent, HTTP {status}", transient=False)
    if status in (401, 403):
        return _Failure(f"the provider refused COTERM_API_KEY, HTTP {status}", transient=False)
    if status == HTTPStatus.NOT_FOUND:
        return _Failure("the provider answered HTTP 404; check COTERM_BASE_URL and COTERM_MODEL", transient=False)
    if 300 <= status < 400:
        return _Failure(f"the provider redirected the call, which is never followed, HTTP {status}", transient=False)
    return _Failure(f"the provider answered HTTP {status}", transient=status in (408, 409, 429) or status >= 500)


def _retry_at(headers: Mapping[str, str]) -> datetime | None:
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


def _storable(text: str, config: ModelConfig) -> str:
    """Without the key, which a server may echo, and without what a database would refuse."""
    if len(key := config.api_key) >= _SHORTEST_SECRET:
        for spelling in (key, json.dumps(key)[1:-1], key.replace("/", "\\/")):
            text = text.replace(spelling, "[key]")
    return text.replace("\0", "\N{REPLACEMENT CHARACTER}").encode(errors="replace").decode()
