"""The linear model reads every narrative, and the encoder joins it where it is unsure."""

import os
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace

from orders.reading.base import LineReader, Narrative
from orders.reading.dates import Mention, find_mentions
from orders.reading.embedded.beliefs import Belief, blended
from orders.reading.embedded.language import is_another_language
from orders.reading.embedded.statements import ALONE, TOGETHER, Thresholds, kind_statement, start_statement
from orders.reading.embedded.weights import Weights, shipped_weights
from rulebook.engine.readings import SILENCE, Doubt, NarrativeReading

LOGIC_VERSION = 2  # raise it with any change to the grammar, the features or the thresholds
MAX_CHARACTERS = 1200
# In a longer text the linear model can lose one deciding sentence among the rest.
MAX_CHARACTERS_ALONE = 350
MAX_THREADS = 4


@dataclass(slots=True)
class _Study:
    """The work on one text, shared by the lines that repeat it."""

    mentions: list[Mention]
    linear: Belief
    encoder: Future[Belief | None] | None = None


class EmbeddedReader(LineReader):
    name = "embedded"

    def __init__(self, weights: Weights | None = None) -> None:
        self._weights = weights or shipped_weights()
        self.version = f"{LOGIC_VERSION}-{self._weights.digest[:8]}"

    def read(self, narratives: Sequence[Narrative]) -> list[NarrativeReading]:
        studies: dict[Narrative, _Study] = {}
        with ThreadPoolExecutor(min(MAX_THREADS, os.cpu_count() or 1)) as pool:
            begun = [self._begin(each, studies, pool) for each in narratives]
            return [
                self._finish(narrative, step) if isinstance(step, _Study) else step
                for narrative, step in zip(narratives, begun, strict=True)
            ]

    def _begin(
        self, narrative: Narrative, studies: dict[Narrative, _Study], pool: ThreadPoolExecutor
    ) -> NarrativeReading | _Study:
        """The reading, if it needs no encoder; else the study, with the encoder started on it."""
        text, weights, key = narrative.text, self._weights, replace(narrative, coded_kind=None)
        if key not in studies:
            if len(text) > MAX_CHARACTERS:
                return NarrativeReading.unread(Doubt.TOO_LONG) if text.strip() else SILENCE
            if not any(map(str.isalnum, text)):
                return SILENCE
            if is_another_language(text, weights.english):
                return NarrativeReading.unread(Doubt.OTHER_LANGUAGE)
            mentions = find_mentions(text, narrative.order_date, narrative.service_start)
            studies[key] = _Study(mentions, weights.linear.believe(text, narrative.item, mentions))
        study = studies[key]
        reading = _reading(narrative, study.mentions, study.linear, ALONE)
        if len(text) <= MAX_CHARACTERS_ALONE and Doubt.WEAK_EVIDENCE not in (reading.kind.doubt, reading.start.doubt):
            return reading
        study.encoder = study.encoder or pool.submit(weights.encoder.believe, text, narrative.item, study.mentions)
        return study

    def _finish(self, narrative: Narrative, study: _Study) -> NarrativeReading:
        encoded = study.encoder.result() if study.encoder else None
        if encoded is None:
            return NarrativeReading.unread(Doubt.TOO_LONG)
        blends = self._weights.blends
        return _reading(
            narrative, study.mentions, blended(study.linear, encoded, blends["kind"], blends["start"]), TOGETHER
        )


def _reading(narrative: Narrative, mentions: Sequence[Mention], belief: Belief, needs: Thresholds) -> NarrativeReading:
    return NarrativeReading(
        kind_statement(narrative, belief, needs), start_statement(narrative, mentions, belief, needs)
    )
