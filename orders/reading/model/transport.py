"""One HTTP attempt, to an unsaved record of it. It touches no database, so it can run on any thread."""

import hashlib
import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from http import HTTPStatus

import requests
import urllib3
from django.conf import settings
from django.utils import timezone

from orders.models import ModelCall
from orders.reading.model.config import ModelConfig
from orders.reading.model.failures import Failure, failure_for, retry_at
from orders.reading.model.prompt import Prompt
from orders.reading.model.providers import PROVIDERS
from orders.reading.model.screening import screened_reply

Outcome = ModelCall.Outcome
_KEPT_OF_AN_ERROR = 1000
_SHORTEST_SECRET = 8  # local servers take placeholders such as "none", which are also ordinary words


@dataclass(frozen=True, slots=True)
class Request:
    prompt: Prompt
    url: str
    body: str
    digest: str
    order: str  # only to label the record: it is not sent
    # From a reply's text to a fixed phrase that says why it is unusable, or a blank.
    fault_in: Callable[[str], str] = field(default=lambda reply: "", compare=False)

    @classmethod
    def of(cls, prompt: Prompt, config: ModelConfig, order: str) -> "Request":
        provider = PROVIDERS[config.provider]
        url, body = config.base_url + provider.path, json.dumps(provider.body(prompt, config), separators=(",", ":"))
        return cls(prompt, url, body, hashlib.sha256(f"{url}\n{body}".encode()).hexdigest(), order)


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
            call.retry_at = retry_at(response.headers)
            # A refusal of the key often quotes part of it.
            call.reply = "" if call.status in (401, 403) else _storable(text, config)[:_KEPT_OF_AN_ERROR]
            raise failure_for(call.status, text, response.headers)
        _take_completion(call, text, config)
        if call.outcome == Outcome.ANSWERED and (fault := request.fault_in(call.reply)):
            call.outcome, call.problem = Outcome.UNUSABLE, fault
    except Failure as failure:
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
                    raise Failure("the reply was larger than COTERM_MAX_REPLY_BYTES", transient=False)
                if time.monotonic() > deadline:
                    raise requests.Timeout
    except (requests.Timeout, urllib3.exceptions.ReadTimeoutError):
        raise Failure("the call timed out", transient=True) from None
    except requests.exceptions.SSLError:
        raise Failure("no secure connection could be made to the provider", transient=False) from None
    except (OSError, ValueError, urllib3.exceptions.HTTPError):
        raise Failure("the connection to the provider failed", transient=True) from None
    return response, received.decode(errors="replace")


def _take_completion(call: ModelCall, text: str, config: ModelConfig) -> None:
    try:
        reply = json.loads(text)
        completion = PROVIDERS[config.provider].completion(reply)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        call.reply = _storable(text, config)[:_KEPT_OF_AN_ERROR]
        raise Failure("the reply is not in the provider's format; check COTERM_PROVIDER", transient=False) from None
    call.outcome, call.reply = completion.outcome, _storable(completion.text, config)
    call.served_model = _storable(str(reply.get("model") or ""), config)[:200]
    call.withheld = screened_reply(call).withheld
    if usage := completion.usage:
        call.input_tokens, call.output_tokens, call.cached_tokens, call.cache_write_tokens = usage
        call.cost = config.cost(usage)


def _storable(text: str, config: ModelConfig) -> str:
    """Without the key, which a server may echo, and without what a database would refuse."""
    if len(key := config.api_key) >= _SHORTEST_SECRET:
        for spelling in (key, json.dumps(key)[1:-1], key.replace("/", "\\/")):
            text = text.replace(spelling, "[key]")
    return text.replace("\0", "\N{REPLACEMENT CHARACTER}").encode(errors="replace").decode()
