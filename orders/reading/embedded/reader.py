"""The linear model reads every narrative, and the encoder joins it where it is unsure."""

import os
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from orders.reading.base import LineReader, Narrative
from orders.reading.dates import Mention, find_mentions
from orders.reading.dates.calendar_days import OPENING_HOURS
from orders.reading.embedded.backdating import minding_backdating
from orders.reading.embedded.beliefs import Belief, blended
from orders.reading.embedded.foreign_text import ForeignText, screened
from orders.reading.embedded.free_time import without_free_first_month
from orders.reading.embedded.item_words import without_heading
from orders.reading.embedded.language import is_another_language
from orders.reading.embedded.statements import ALONE, TOGETHER, Thresholds, kind_statement, start_statement
from orders.reading.embedded.stock_wording import without_stock_wording
from orders.reading.embedded.weights import Weights, shipped_weights
from rulebook.engine.readings import SILENCE, Doubt, NarrativeReading

LOGIC_VERSION = 9  # raise it with any change to the grammar, the features or the thresholds
MAX_CHARACTERS = 1200
# In a longer text the linear model can lose one deciding sentence among the rest.
MAX_CHARACTERS_ALONE = 350
MAX_THREADS = 4
TEXTS_REMEMBERED = 8192


@dataclass(slots=True)
class _Study:
    """The models' work on one text, shared by the lines that repeat it."""

    linear: Belief
    encoder: Future[Belief | None] | None = None


class _Waiting(NamedTuple):
    mentions: list[Mention]
    linear: Belief
    encoder: Future[Belief | None]


class EmbeddedReader(LineReader):
    name = "embedded"

    def __init__(self, weights: Weights | None = None) -> None:
        self._weights = weights or shipped_weights()
        self.version = f"{LOGIC_VERSION}-{self._weights.digest[:8]}"
        self._study = lru_cache(TEXTS_REMEMBERED)(self._new_study)
        self._foreign = lru_cache(TEXTS_REMEMBERED)(self._screen)

    def read(self, narratives: Sequence[Narrative]) -> list[NarrativeReading]:
        with ThreadPoolExecutor(min(MAX_THREADS, os.cpu_count() or 1)) as pool:
            begun = [self._begin(each, pool) for each in narratives]
            return [
                self._finish(narrative, step) if isinstance(step, _Waiting) else step
                for narrative, step in zip(narratives, begun, strict=True)
            ]

    def _begin(self, narrative: Narrative, pool: ThreadPoolExecutor) -> NarrativeReading | _Waiting:
        """The reading, if it needs no encoder; else the encoder is started on it."""
        text = narrative.text
        if len(text) > MAX_CHARACTERS:
            return NarrativeReading.unread(Doubt.TOO_LONG) if text.strip() else SILENCE
        if not any(map(str.isalnum, text := text_for_the_models(narrative))):
            return SILENCE
        mentions = find_mentions(text, narrative.order_date, narrative.service_start)
        if foreign := self._foreign(text):
            if foreign.may_speak_of_the_order(mentions, narrative.service_start):
                return NarrativeReading.unread(Doubt.OTHER_LANGUAGE)
            if not any(map(str.isalpha, text := foreign.english)):
                return SILENCE
            mentions = find_mentions(text, narrative.order_date, narrative.service_start)
        # The grammar found 24/7 to be a day here, and the models know it only as hours.
        for each in (each for each in mentions if each.text in OPENING_HOURS):
            text = f"{text[: each.start]}23{text[each.start + 2 :]}"
        # The models see where a day is named but not which, so lines with other dates share their work.
        study = self._study(text, narrative.item, tuple(replace(each, candidates=()) for each in mentions))
        reading = _reading(narrative, mentions, study.linear, ALONE)
        is_unsure = Doubt.WEAK_EVIDENCE in (reading.kind.doubt, reading.start.doubt)
        # The linear model can take "Went live 15 June" for a stretch of time.
        is_unsure |= reading.start.doubt is Doubt.VAGUE and any(each.day for each in mentions)
        if len(text) <= MAX_CHARACTERS_ALONE and not is_unsure:
            return reading
        study.encoder = study.encoder or pool.submit(self._weights.encoder.believe, text, narrative.item, mentions)
        return _Waiting(mentions, study.linear, study.encoder)

    def _screen(self, text: str) -> ForeignText | None:
        english = self._weights.english
        return screened(text, english, self._weights.foreign) if is_another_language(text, english) else None

    def _new_study(self, text: str, item: str, mentions: tuple[Mention, ...]) -> _Study:
        return _Study(self._weights.linear.believe(text, item, mentions))

    def _finish(self, narrative: Narrative, waiting: _Waiting) -> NarrativeReading:
        encoded = waiting.encoder.result()
        if encoded is None:
            return NarrativeReading.unread(Doubt.TOO_LONG)
        blends = self._weights.blends
        belief = blended(waiting.linear, encoded, blends["kind"], blends["start"])
        return _reading(narrative, waiting.mentions, belief, TOGETHER)


def text_for_the_models(narrative: Narrative) -> str:
    text = without_stock_wording(without_heading(narrative.text, narrative.item))
    return without_free_first_month(text, narrative.service_start)


def _reading(narrative: Narrative, mentions: Sequence[Mention], belief: Belief, needs: Thresholds) -> NarrativeReading:
    start = minding_backdating(start_statement(narrative, mentions, belief, needs), narrative, mentions)
    return NarrativeReading(kind_statement(narrative, belief, needs), start)
