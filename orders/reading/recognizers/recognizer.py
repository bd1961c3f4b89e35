"""A recognizer: phrases, and what each one means.

Proposals keep these as JSON, so a new field needs a default and no field may be renamed.
"""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TypeVar

from orders.reading.base import Narrative
from orders.reading.dates import Mention, find_mentions
from orders.reading.recognizers.guards import (
    LINKS,
    is_about_this_line,
    is_asserted,
    is_questioned,
    is_timed_without_a_day,
    is_undone,
    shares_out_the_days,
)
from orders.reading.recognizers.words import occurrences, words_of
from rulebook.engine.facts import Kind
from rulebook.engine.readings import Doubt, KindStatement, NarrativeReading, Stance, StartStatement

S = TypeVar("S", KindStatement, StartStatement)
BY_RECOGNIZER = "recognizer "  # then its name, in a statement's `by`


class Meaning(StrEnum):
    EXPANSION = "expansion"
    NEW_PRODUCT = "new-product"
    HOLD_KIND = "hold the kind"
    AVAILABLE = "available on the date beside it"
    AVAILABLE_AT_ORDER = "available on the order date"
    HOLD_START = "hold the start"


@dataclass(frozen=True, slots=True)
class Cue:
    phrase: tuple[str, ...]
    means: Meaning

    def __str__(self) -> str:
        return " ".join(self.phrase)


@dataclass(frozen=True, slots=True)
class Recognizer:
    name: str  # the shape, and the start of its exemplars' digest
    cues: tuple[Cue, ...]

    @property
    def by(self) -> str:
        return f"{BY_RECOGNIZER}{self.name}"

    def occurs_in(self, text: str) -> bool:
        """Whether it could have anything to say."""
        return bool(self._places(text, *Meaning))

    def read(self, narrative: Narrative) -> NarrativeReading:
        """Silent on a point that it does not match."""
        return NarrativeReading(self._kind(narrative), self._start(narrative))

    def declined(self, narrative: Narrative) -> NarrativeReading:
        """Doubt on each point where a phrase is present and `read` is silent, with what the phrase would mean."""
        said, doubted = self.read(narrative), self.doubted(narrative)
        return NarrativeReading(
            doubted.kind if said.kind.stance is Stance.SILENT else KindStatement(),
            doubted.start if said.start.stance is Stance.SILENT else StartStatement(),
        )

    def doubted(self, narrative: Narrative) -> NarrativeReading:
        """Likewise, whatever `read` makes of it."""
        text, kind, start = narrative.text, KindStatement(), StartStatement()
        if found := self._places(text, Meaning.EXPANSION, Meaning.NEW_PRODUCT):
            means, place = found[0]
            is_plain = all(other is means and not is_questioned(narrative, each) for other, each in found)
            kind = replace(self._doubt(kind, text, place), value=Kind(means) if is_plain else None)
        if found := self._places(text, Meaning.AVAILABLE, Meaning.AVAILABLE_AT_ORDER):
            mentions = find_mentions(text, narrative.order_date, narrative.service_start)
            days = {day for each in mentions for day in each.candidates}
            days |= {narrative.order_date for means, _ in found if means is Meaning.AVAILABLE_AT_ORDER}
            is_open = any(
                is_questioned(narrative, at)
                or is_undone(narrative, at)
                or is_timed_without_a_day(narrative, at, mentions)
                for _, at in found
            )
            if is_open or not all(each.candidates for each in mentions):
                start = self._doubt(start, text, found[0][1])
            elif days:
                start = replace(self._doubt(start, text, found[0][1]), candidates=tuple(sorted(days)))
        return NarrativeReading(kind, start)

    def _doubt(self, silent: S, text: str, place: range) -> S:
        return replace(silent, stance=Stance.DOUBTFUL, doubt=Doubt.SHORTHAND, quote=_quote(text, place), by=self.by)

    def _places(self, text: str, *meanings: Meaning) -> list[tuple[Meaning, range]]:
        words = words_of(text)
        present = " ".join(word.key for word in words)
        cues = (cue for cue in self.cues if cue.phrase[0] in present and cue.means in meanings)
        found = [(cue.means, place) for cue in cues for place in occurrences(cue.phrase, words)]
        return [(means, place) for means, place in found if not any(set(place) < set(other) for _, other in found)]

    def _kind(self, narrative: Narrative) -> KindStatement:
        text, by = narrative.text, self.by
        if held := self._places(text, Meaning.HOLD_KIND):
            return KindStatement(stance=Stance.DOUBTFUL, doubt=Doubt.BY_DESIGN, quote=_quote(text, held[0][1]), by=by)
        found = self._places(text, Meaning.EXPANSION, Meaning.NEW_PRODUCT)
        if any(_is_broken(text, place) for _, place in found):
            return KindStatement()
        if not found or not all(is_asserted(narrative, place, needs_subject=False) for _, place in found):
            return KindStatement()
        means, quote = found[0][0], _quote(text, found[0][1])
        if any(other is not means for other, _ in found):
            return KindStatement(stance=Stance.DOUBTFUL, doubt=Doubt.CONFLICT, quote=quote, by=by)
        return KindStatement(stance=Stance.STATED, value=Kind(means), quote=quote, by=by)

    def _start(self, narrative: Narrative) -> StartStatement:
        text, by = narrative.text, self.by
        if held := self._places(text, Meaning.HOLD_START):
            return StartStatement(stance=Stance.DOUBTFUL, doubt=Doubt.BY_DESIGN, quote=_quote(text, held[0][1]), by=by)
        said = []
        for means, place in self._places(text, Meaning.AVAILABLE, Meaning.AVAILABLE_AT_ORDER):
            mention = _date_beside(narrative, place)
            if (mention is None) == (means is Meaning.AVAILABLE) or _is_broken(text, place):
                return StartStatement()
            place = _with_mention(text, place, mention) if mention else place
            if not is_asserted(narrative, place, needs_subject=True) or shares_out_the_days(narrative, place):
                return StartStatement()
            quote = _quote(text, place)
            if mention and mention.doubt:
                days = mention.candidates
                return StartStatement(stance=Stance.DOUBTFUL, doubt=mention.doubt, candidates=days, quote=quote, by=by)
            day = mention.candidates[0] if mention else narrative.order_date
            said.append((day, quote))
        if not said:
            return StartStatement()
        days, quote = tuple(sorted({day for day, _ in said})), said[0][1]
        if len(days) > 1:
            return StartStatement(stance=Stance.DOUBTFUL, doubt=Doubt.CONFLICT, candidates=days, quote=quote, by=by)
        return StartStatement(stance=Stance.STATED, value=days[0], quote=quote, by=by)


def _quote(text: str, place: range) -> str:
    words = words_of(text)
    return text[words[place[0]].start : words[place[-1]].end]


def _is_broken(text: str, place: range) -> bool:
    """As "green ticket" is in "Health is green, ticket 4 closed"."""
    words = words_of(text)
    return words[place[0]].clause != words[place[-1]].clause


def _with_mention(text: str, place: range, mention: Mention) -> range:
    inside = [at for at, word in enumerate(words_of(text)) if word.start < mention.end and word.end > mention.start]
    return range(min(place.start, *inside), max(place[-1], *inside) + 1)


def _date_beside(narrative: Narrative, place: range) -> Mention | None:
    """The next date in the clause, or else one that opens the clause, with no other topic in between."""
    words = words_of(narrative.text)
    first, last = words[place[0]], words[place[-1]]
    mentions = find_mentions(narrative.text, narrative.order_date, narrative.service_start)
    if after := next((mention for mention in mentions if mention.start >= last.end), None):
        onwards = [word for word in words[place.stop :] if word.start <= after.start]
        between = [word for word in onwards if word.end <= after.start]
        if all(word.clause == last.clause for word in onwards) and is_about_this_line(between, narrative):
            return after
    if before := next((mention for mention in reversed(mentions) if mention.end <= first.start), None):
        clause = [word for word in words[: place.start] if word.clause == first.clause]
        opening = [word for word in clause if word.end <= before.start]
        between = [word for word in clause if word.start >= before.end]
        in_clause = len(opening) + len(between) < len(clause)
        if in_clause and all(word.key in LINKS for word in opening) and is_about_this_line(between, narrative):
            return before
    return None
