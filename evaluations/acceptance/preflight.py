"""What the server says about itself. Asking costs no tokens."""

import json
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import requests
import urllib3

from evaluations.runs import CannotRun
from orders.reading.model.config import ModelConfig
from orders.reading.model.providers import PROVIDERS
from orders.support.plain_text import one_line

NOT_REPORTED = "not reported"
_SECONDS = 10
_MOST_BYTES = 4 * 2**20
_WINDOW_FIELDS = ("n_ctx", "max_model_len", "context_length", "context_window", "max_input_tokens")


@dataclass(frozen=True, slots=True)
class Approval:
    model: str
    device: str = ""  # if given, the server must report it
    context_window: int | None = None  # for a server that reports none


def verified_facts(config: ModelConfig, approval: Approval) -> dict[str, str]:
    """Raises CannotRun unless the approved model is what the server offers, with room for our prompts."""
    if not approval.model:
        raise CannotRun("No model is approved. Name it with --approved or COTERM_APPROVED_MODEL.")
    if config.model != approval.model:
        raise CannotRun(f'COTERM_MODEL is "{config.model}", but the approved model is "{approval.model}".')
    listed = _listed_model(config)
    root = config.base_url.removesuffix("/v1")
    properties = _get(config, f"{root}/props")  # llama.cpp
    loaded = next(
        (each for each in _objects(_get(config, f"{root}/api/ps"), "models") if each.get("name") == config.model), {}
    )  # Ollama

    # A slot's window comes first: it may be a fraction of the model's.
    places = (properties.get("default_generation_settings"), loaded, listed.get("meta"), listed)
    sizes = (place.get(name) for place in places if isinstance(place, dict) for name in _WINDOW_FIELDS)
    reported = next((size for size in sizes if type(size) is int and size > 0), None)
    window = reported or approval.context_window
    if window is None:
        raise CannotRun("The server does not report its context window. State it with --context-window.")
    if config.context_tokens > window:
        raise CannotRun(f"COTERM_CONTEXT_TOKENS is {config.context_tokens}, but the context window is {window}.")

    device = _device(loaded, config, properties, listed)
    if approval.device and approval.device.casefold() != device.casefold():
        raise CannotRun(f'The approved device is "{approval.device}", and the server\'s is: {device}.')
    return {
        "context window": f"{window} ({'reported by the server' if reported else 'stated by the operator'})",
        "device": device,
        "server build": _text(properties.get("build_info"), config),
        "model file": _text(properties.get("model_path") or loaded.get("digest"), config),
    }


def _listed_model(config: ModelConfig) -> dict[str, Any]:
    listing = _get(config, f"{config.base_url}/models")
    models = _objects(listing, "data")
    if listing.get("has_more"):
        models.append(_get(config, f"{config.base_url}/models/{quote(config.model, safe='')}"))
    if not models:
        raise CannotRun(
            f"The served model cannot be verified: {config.base_url}/models gave no list of models. "
            "Check that the server is up, and COTERM_BASE_URL and COTERM_API_KEY."
        )
    for each in models:
        if each.get("id") == config.model:
            return each
    served = ", ".join(_text(each.get("id"), config) for each in models[:5])
    raise CannotRun(f'The server does not offer the approved model, "{config.model}". It offers: {served}.')


def _device(loaded: dict[str, Any], config: ModelConfig, *others: dict[str, Any]) -> str:
    size, on_gpu = loaded.get("size"), loaded.get("size_vram", 0)
    if type(size) is int and type(on_gpu) is int:
        return "cpu" if not on_gpu else "gpu" if on_gpu >= size else "gpu and cpu"
    return _text(next((each["device"] for each in others if each.get("device")), None), config)


def _text(value: Any, config: ModelConfig) -> str:
    """A server may echo the key."""
    if not value:
        return NOT_REPORTED
    text = one_line(value)
    return (text.replace(config.api_key, "[key]") if len(config.api_key) >= 8 else text)[:200]


def _objects(reply: dict[str, Any], name: str) -> list[dict[str, Any]]:
    return [each for each in reply[name] if isinstance(each, dict)] if isinstance(reply.get(name), list) else []


def _get(config: ModelConfig, url: str) -> dict[str, Any]:
    """Empty unless the server answers with a JSON object."""
    try:
        with requests.get(
            url,
            headers=PROVIDERS[config.provider].headers,
            auth=config.authorise,
            timeout=_SECONDS,
            allow_redirects=False,
            stream=True,
        ) as response:
            reply = (
                json.loads(response.raw.read(_MOST_BYTES, decode_content=True)) if response.status_code == 200 else {}
            )
    except (OSError, ValueError, RecursionError, urllib3.exceptions.HTTPError):
        return {}
    return reply if isinstance(reply, dict) else {}
