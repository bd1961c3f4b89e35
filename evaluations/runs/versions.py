"""What a run records about the system that it measured."""

import hashlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from django.apps import apps

from evaluations.models import Run
from evaluations.runs.corpora import Corpus
from evaluations.runs.replies import model_behind
from evaluations.scoring import SCORER_VERSION
from evaluations.scoring.citation import CitationBar
from orders.reading.base import Reader
from orders.reading.model.config import OPENAI_COMPATIBLE, ModelConfig
from rulebook.engine import RULEBOOK_VERSION

REQUEST = "request"  # a version that only an unusual request has


def reader_versions(reader: Reader) -> dict[str, str]:
    versions = {"reader": reader.name, "reader version": reader.version, "recognizers": reader.recognizer_set}
    if model := model_behind(reader):
        config = model.config
        temperature = "the server's" if config.temperature is None else config.temperature
        versions |= {
            "model": config.model,
            "endpoint": config.base_url,
            "prompt": model.prompt_version,
            "model settings": f"{config.provider}, temperature {temperature}, "
            f"context {config.context_tokens}, output {config.output_tokens}",
        }
        if unusual := _unusual_in_requests(config):
            versions[REQUEST] = unusual
    return versions


def _unusual_in_requests(config: ModelConfig) -> str:
    """Replies are recorded by request, so under each of these settings a model has other replies in use."""
    if config.provider != OPENAI_COMPATIBLE:
        return ""
    unusual = {"without store": not config.sends_store, "with max_tokens": config.limit_field == "max_tokens"}
    return ", ".join(words for words, is_so in unusual.items() if is_so)


def reader_identity(versions: Mapping[str, str]) -> dict[str, str]:
    """What must be the same for one run's figures to speak of another's reader."""
    return {name: value for name, value in versions.items() if name not in ("data", "scorer", "code")}


def has_usual_scorer(run: Run) -> bool:
    return bool(run.versions["scorer"] == _scorer(CitationBar()))


def other_scorer(run: Run) -> str:
    """Completes "It was scored ...". Blank for the usual scorer."""
    if has_usual_scorer(run):
        return ""
    is_this_version = run.versions["scorer"].startswith(f"{SCORER_VERSION} (")
    return "at another citation bar" if is_this_version else "by another version of the scorer"


def _scorer(bar: CitationBar) -> str:
    return f"{SCORER_VERSION} (coverage {bar.coverage.normalize():f}, precision {bar.precision.normalize():f})"


def scoring_versions(corpus: Corpus, bar: CitationBar) -> dict[str, str]:
    return {
        "data": corpus.digest,
        "scorer": _scorer(bar),
        "rulebook": RULEBOOK_VERSION,
        "code": _code_digest(),
    }


@cache
def _code_digest() -> str:
    """Of the source itself, since a release's number says nothing of an edit."""
    digest = hashlib.sha256()
    for label in ("rulebook", "orders", "evaluations"):
        for path in sorted(Path(apps.get_app_config(label).path).rglob("*.py")):
            digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:12]
