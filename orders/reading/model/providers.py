"""What each provider's requests and replies look like."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from orders.models import ModelCall
from orders.reading.model.config import ANTHROPIC, OPENAI_COMPATIBLE, ModelConfig, Usage
from orders.reading.model.prompt import Prompt

Outcome = ModelCall.Outcome
_MOST_TOKENS = 10**9  # more is a server's fault, and would overflow a column


@dataclass(frozen=True, slots=True)
class Completion:
    outcome: Outcome
    text: str
    usage: Usage | None


@dataclass(frozen=True, slots=True)
class Provider:
    path: str
    headers: dict[str, str]
    body: Callable[[Prompt, ModelConfig], dict[str, Any]]
    completion: Callable[[Any], Completion]  # raises LookupError, TypeError or AttributeError on another shape


def _count(counts: Any, name: str) -> int:
    value = counts.get(name) if isinstance(counts, dict) else None
    return value if type(value) is int and 0 <= value < _MOST_TOKENS // 3 else 0


def _bounded(prompt: Prompt, config: ModelConfig) -> Mapping[str, Any]:
    """A small model otherwise repeats lines until it is cut off. OpenAI's fine-tuned models refuse bounds."""
    if not (count := prompt.line_count) or config.model.startswith("ft:"):
        return prompt.schema
    properties = {
        name: each | {"minItems": count if name == "lines" else 0, "maxItems": count} if "items" in each else each
        for name, each in prompt.schema["properties"].items()
    }
    return {**prompt.schema, "properties": properties}


def _openai_body(prompt: Prompt, config: ModelConfig) -> dict[str, Any]:
    return {
        "model": config.model,
        "messages": [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.user}],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "reply", "strict": True, "schema": _bounded(prompt, config)},
        },
        config.limit_field: config.output_tokens,
        **({"store": False} if config.sends_store else {}),
        **({} if config.temperature is None else {"temperature": config.temperature}),
    }


def _openai_completion(reply: Any) -> Completion:
    choice, counts = reply["choices"][0], reply.get("usage")
    content, refusal = choice["message"].get("content") or "", choice["message"].get("refusal")
    if isinstance(content, list):
        content = "".join(block["text"] for block in content if block["type"] == "text")
    usage = None
    if tokens := _count(counts, "prompt_tokens"):
        details = counts.get("prompt_tokens_details")
        cached, written = _count(details, "cached_tokens"), _count(details, "cache_write_tokens")
        usage = Usage(tokens, _count(counts, "completion_tokens"), cached, written)
    if refusal or choice.get("finish_reason") == "content_filter":
        return Completion(Outcome.REFUSED, str(refusal or content), usage)
    return Completion(
        Outcome.ANSWERED if choice.get("finish_reason") == "stop" else Outcome.CUT_OFF, str(content), usage
    )


def _anthropic_body(prompt: Prompt, config: ModelConfig) -> dict[str, Any]:
    return {
        "model": config.model,
        "max_tokens": config.output_tokens,
        "system": [{"type": "text", "text": prompt.system, "cache_control": {"type": "ephemeral"}}],
        "messages": [{"role": "user", "content": prompt.user}],
        "output_config": {"format": {"type": "json_schema", "schema": prompt.schema}},
    }


def _anthropic_completion(reply: Any) -> Completion:
    text = "".join(block["text"] for block in reply["content"] if block["type"] == "text")
    counts = reply.get("usage")
    cached, written = _count(counts, "cache_read_input_tokens"), _count(counts, "cache_creation_input_tokens")
    tokens = _count(counts, "input_tokens") + cached + written
    outcome = {"end_turn": Outcome.ANSWERED, "refusal": Outcome.REFUSED}.get(reply["stop_reason"], Outcome.CUT_OFF)
    return Completion(
        outcome, text, Usage(tokens, _count(counts, "output_tokens"), cached, written) if tokens else None
    )


PROVIDERS = {
    OPENAI_COMPATIBLE: Provider("/chat/completions", {}, _openai_body, _openai_completion),
    ANTHROPIC: Provider("/messages", {"anthropic-version": "2026-10-21"}, _anthropic_body, _anthropic_completion),
}
