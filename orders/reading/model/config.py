"""The configured model, checked before anything is sent to it."""

import re
from dataclasses import dataclass, field
from decimal import ROUND_CEILING, Decimal
from typing import NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from requests import PreparedRequest

from orders.reading.base import ReaderUnavailable

OPENAI_COMPATIBLE, ANTHROPIC = "openai-compatible", "anthropic"
_NUMBER = r"\d{1,6}(?:\.\d{1,6})?"
_MILLION = 1_000_000


class Usage(NamedTuple):
    input_tokens: int  # all of them, cached or not
    output_tokens: int
    cached_tokens: int = 0
    cache_write_tokens: int = 0


class RateCard(NamedTuple):
    """Prices for a million tokens."""

    input: Decimal
    output: Decimal
    cached: Decimal
    cache_write: Decimal

    @classmethod
    def parse(cls, text: str) -> "RateCard":
        pairs = [re.fullmatch(rf"\s*(\w+)\s*=\s*({_NUMBER})\s*", pair, re.ASCII) for pair in text.split(",")]
        rates = {pair[1]: Decimal(pair[2]) for pair in pairs if pair}
        if len(rates) != len(pairs) or not {"input", "output"} <= set(rates) <= set(cls._fields):
            raise ReaderUnavailable(
                'COTERM_RATE_CARD gives prices for a million tokens, like "input=3,output=15", '
                f'and optionally cached and cache_write. It is "{text}".'
            )
        return cls(**{"cached": rates["input"], "cache_write": rates["input"]} | rates)

    def cost(self, usage: Usage) -> Decimal:
        uncached = max(0, usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens)
        millionths = (
            uncached * self.input
            + usage.cached_tokens * self.cached
            + usage.cache_write_tokens * self.cache_write
            + usage.output_tokens * self.output
        )
        return millionths.to_integral_value(ROUND_CEILING) / _MILLION


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelConfig:
    provider: str
    base_url: str
    model: str
    api_key: str = field(repr=False)
    temperature: float | None
    limit_field: str
    context_tokens: int
    output_tokens: int
    rates: RateCard | None
    sends_store: bool = True

    def cost(self, usage: Usage | None) -> Decimal | None:
        return self.rates.cost(usage) if self.rates and usage else None

    def authorise(self, prepared: PreparedRequest) -> PreparedRequest:
        """Pass it as `auth`: a plain header loses to ~/.netrc."""
        if self.api_key:
            prepared.headers["Authorization"] = f"Bearer {self.api_key}"
        return prepared


def model_config() -> ModelConfig:
    """Raises ReaderUnavailable, naming the setting to change."""
    if missing := [name for name in ("COTERM_BASE_URL", "COTERM_MODEL") if not getattr(settings, name)]:
        raise ReaderUnavailable(f"This reader needs a model, and none is configured. Set {' and '.join(missing)}.")
    for name, choices in (
        ("COTERM_PROVIDER", (OPENAI_COMPATIBLE, ANTHROPIC)),
        ("COTERM_MAX_TOKENS_FIELD", ("max_completion_tokens", "max_tokens")),
    ):
        if getattr(settings, name) not in choices:
            raise ReaderUnavailable(f'{name} must be {" or ".join(choices)}, not "{getattr(settings, name)}".')
    if not re.fullmatch(r"[!-~]*", settings.COTERM_API_KEY):
        raise ReaderUnavailable("COTERM_API_KEY holds a space or a character that a request header cannot carry.")
    temperature = settings.COTERM_TEMPERATURE
    if temperature and not re.fullmatch(_NUMBER, temperature, re.ASCII):
        raise ReaderUnavailable(f'COTERM_TEMPERATURE must be a number such as 0 or 0.2, not "{temperature}".')
    if settings.COTERM_MAX_OUTPUT_TOKENS >= settings.COTERM_CONTEXT_TOKENS:
        raise ReaderUnavailable("COTERM_MAX_OUTPUT_TOKENS must be less than COTERM_CONTEXT_TOKENS, which includes it.")
    return ModelConfig(
        provider=settings.COTERM_PROVIDER,
        base_url=_checked_url(settings.COTERM_BASE_URL),
        model=settings.COTERM_MODEL,
        api_key=settings.COTERM_API_KEY,
        temperature=float(temperature) if temperature else None,
        limit_field=settings.COTERM_MAX_TOKENS_FIELD,
        context_tokens=settings.COTERM_CONTEXT_TOKENS,
        output_tokens=settings.COTERM_MAX_OUTPUT_TOKENS,
        rates=RateCard.parse(settings.COTERM_RATE_CARD) if settings.COTERM_RATE_CARD else None,
        sends_store=settings.COTERM_SEND_STORE,
    )


def _checked_url(url: str) -> str:
    """The address is recorded with each call, so it may hold no secret. For the same reason, no error repeats it."""
    try:
        parts = urlsplit(url)
        plain = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        plain = False
    if not plain or "@" in parts.netloc or parts.query or parts.fragment:
        raise ReaderUnavailable(
            "COTERM_BASE_URL must look like http://127.0.0.1:8080/v1, with no password or query. "
            "A key goes in COTERM_API_KEY."
        )
    return url.rstrip("/")
