"""An order's notes, which count as a line's narrative where they can only mean that line, and otherwise hold."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import TypeVar

from orders.reading.catalogue import sellers_words
from orders.reading.named_lines import LineNames, sentences_of
from orders.reading.narratives import Narrative, OrderToRead, narrative_of
from orders.reading.sentences import with_stops
from rulebook.engine.readings import Doubt, KindStatement, NarrativeReading, Stance, StartStatement

S = TypeVar("S", KindStatement, StartStatement)
Read = Callable[[Sequence[Narrative]], list[NarrativeReading]]

IN_THE_NOTES = "the order's notes"
_WISH = re.compile(
    r"\b(?:needs?|needed (?:by|before|for|on)|wants?|would like|(?:asks|asked|asking) (?:for|to|if|that|us)"
    r"|hop(?:es|ing)|wish(?:es)?|please|pls|can (?:we|you)|could (?:we|you)|required by|requests"
    r"|approve|expedite|(?:book|process|rush|sign off) (?:this|it))\b"
    r"(?:(?!\b(?:so|but|and|as|because)\b|\s-\s)[^.,;:!?\n(—–])*",
    re.IGNORECASE,
)
_REPORTS_A_FACT = re.compile(r"\b(?:was|were|been|went|had|did|got|since|already|never|note|aware)\b", re.IGNORECASE)
_PLAIN_DOUBTS = (Doubt.VAGUE, Doubt.CONFLICT, Doubt.BY_DESIGN, Doubt.SHORTHAND)
# These say why the narrative was not judged, and a reviewer or a job acts on them.
_KEPT_DOUBTS = (Doubt.MODEL_PENDING, Doubt.MODEL_FAILED, Doubt.BY_DESIGN, Doubt.WITHDRAWN)


def with_notes(
    subject: OrderToRead, readings: Sequence[NarrativeReading], read: Read, *, wishes_too: bool = False
) -> list[NarrativeReading]:
    """`readings`, one for each line, with what `read` finds in the order's notes. Doing it twice changes nothing."""
    notes = subject.order.sales_notes
    for product in subject.stored.catalogue if notes else ():
        notes = sellers_words(notes, product.description)
    notes = with_stops(notes)
    if not wishes_too:
        notes = _WISH.sub(lambda wish: wish[0] if _REPORTS_A_FACT.search(wish[0]) else ";", notes)
    result = list(readings)
    if not any(map(str.isalnum, notes)):
        return result
    lines = subject.order.lines
    dated = {at: narrative_of(line, subject) for at, line in enumerate(lines) if line.service_start}
    for passage, meant in _passages(notes, subject, dated):
        asked = [replace(dated[at], text=passage) for at in meant]
        distinct = list(dict.fromkeys(asked))
        said = dict(zip(distinct, read(distinct), strict=True))
        kinds = {result[at].kind.value or dated[at].coded_kind for at in meant}
        for at, narrative in zip(meant, asked, strict=True):
            kind, start, alone = result[at].kind, result[at].start, len(meant) == 1
            if _tells_the_kind(noted := said[narrative].kind) and (alone or noted.value not in kinds):
                kind = _kind(kind, noted, narrative, alone)
            if said[narrative].start.stance is not Stance.SILENT:
                start = _start(start, said[narrative].start, narrative, alone)
            result[at] = NarrativeReading(kind, start)
    return result


def _passages(notes: str, subject: OrderToRead, dated: dict[int, Narrative]) -> Iterator[tuple[str, list[int]]]:
    """Each passage with the positions of the lines that it could mean."""
    if len(dated) < 2:
        yield notes, list(dated)
        return
    lines = subject.order.lines
    names = LineNames({at: (lines[at].number, f"{each.item} {lines[at].sku}") for at, each in dated.items()})
    for sentence in sentences_of(notes):
        yield sentence, names.named_in(sentence) or list(dated)


def _tells_the_kind(noted: KindStatement) -> bool:
    """Notes are about the deal as a whole, so a faint leaning to one kind is no evidence about a line."""
    return noted.stance is Stance.STATED or noted.doubt in _PLAIN_DOUBTS


def _kind(own: KindStatement, noted: KindStatement, line: Narrative, alone: bool) -> KindStatement:
    if noted.stance is Stance.STATED:
        if own.stance is not Stance.DOUBTFUL and noted.value is (own.value or line.coded_kind):
            return own
        if own.stance is Stance.SILENT and alone:
            return _from_notes(noted)
    return _held(own, noted)


def _start(own: StartStatement, noted: StartStatement, line: Narrative, alone: bool) -> StartStatement:
    if noted.stance is Stance.STATED:
        if own.stance is not Stance.DOUBTFUL and noted.value == (own.value or line.service_start):
            return own
        if own.stance is Stance.SILENT and alone:
            return _from_notes(noted)
    mine, theirs = _days(own, line), _days(noted, line)
    return replace(_held(own, noted), candidates=tuple(sorted({*mine, *theirs})) if mine and theirs else ())


def _days(said: StartStatement, line: Narrative) -> tuple[date, ...]:
    return said.candidates if said.stance is Stance.DOUBTFUL else (said.value or line.service_start,)


def _from_notes(noted: S) -> S:
    return replace(noted, by=f"{noted.by}, in {IN_THE_NOTES}" if noted.by else IN_THE_NOTES)


def _held(own: S, noted: S) -> S:
    if own.doubt in _KEPT_DOUBTS:
        return own
    return replace(_from_notes(noted), stance=Stance.DOUBTFUL, doubt=Doubt.ORDER_NOTES)
