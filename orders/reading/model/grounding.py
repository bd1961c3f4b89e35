"""A model's answer for one line, to a reading. It counts only as far as the narrative bears it out."""

import re

from orders.reading.base import Narrative
from orders.reading.dates import find_mentions
from orders.reading.model.schemas import LineReading, TwoReadings
from rulebook.engine.facts import Kind
from rulebook.engine.readings import Doubt, KindStatement, NarrativeReading, Stance, StartStatement

Span = tuple[int, int]
_PLAIN_MARKS = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014", "''\"\"--")
_A_WORD = re.compile(r"[^\W\d_]{2}")


def locate(quote: str, text: str) -> list[Span]:
    """Where the quotation stands as whole words. Only spacing, case and the style of marks may differ."""
    words = quote.translate(_PLAIN_MARKS).split()
    if not words or sum(map(len, words)) > len(text):
        return []
    inside_a_word = "(?<=[a-z0-9])(?=[a-z0-9])"
    spaced = r"\s+".join(map(re.escape, words))
    pattern = re.compile(f"(?!{inside_a_word}){spaced}(?!{inside_a_word})", re.IGNORECASE)
    return [match.span() for match in pattern.finditer(text.translate(_PLAIN_MARKS))]


def quoted_reading(answer: LineReading, narrative: Narrative) -> NarrativeReading:
    text = narrative.text
    kind_spans, start_spans = locate(answer.kind_quote, text), locate(answer.availability_quote, text)
    # One invention discredits the whole answer for the line.
    if (answer.kind_quote.strip() and not kind_spans) or (answer.availability_quote.strip() and not start_spans):
        return NarrativeReading.unread(Doubt.MODEL_UNSUPPORTED, detail="its quotation is not in the narrative")
    kind_quote = text[slice(*kind_spans[0])] if kind_spans else ""
    names_a_kind = answer.kind in tuple(Kind)
    if (names_a_kind and not _A_WORD.search(kind_quote)) or (answer.availability == "stated" and not start_spans):
        return NarrativeReading.unread(Doubt.MODEL_UNSUPPORTED, detail="it quotes no words")
    kind = KindStatement()
    if names_a_kind:
        kind = KindStatement(stance=Stance.STATED, value=Kind(answer.kind), quote=kind_quote)
    elif answer.kind == "unclear":
        kind = KindStatement(stance=Stance.DOUBTFUL, doubt=Doubt.VAGUE, quote=kind_quote)
    return NarrativeReading(kind, _start(answer, start_spans, narrative))


def _start(answer: LineReading, spans: list[Span], narrative: Narrative) -> StartStatement:
    if answer.availability == "unstated":
        return StartStatement()
    quote = narrative.text[slice(*spans[0])] if spans else ""
    # Dates are found in the whole narrative, so that quoting "3 May" from "a week after 3 May" changes nothing.
    mentions = [
        mention
        for mention in find_mentions(narrative.text, narrative.order_date, narrative.service_start)
        if any(mention.start < end and start < mention.end for start, end in spans)
    ]
    if answer.availability == "unclear" or not mentions or not all(mention.candidates for mention in mentions):
        return StartStatement(stance=Stance.DOUBTFUL, doubt=Doubt.VAGUE, quote=quote)
    days = tuple(sorted({day for mention in mentions for day in mention.candidates}))
    doubt = next((mention.doubt for mention in mentions if mention.doubt), Doubt.AMBIGUOUS_DATE if days[1:] else None)
    if doubt:
        return StartStatement(stance=Stance.DOUBTFUL, doubt=doubt, quote=quote, candidates=days)
    return StartStatement(stance=Stance.STATED, value=days[0], quote=quote)


def unquoted_reading(answer: TwoReadings, narrative: Narrative) -> NarrativeReading:
    """A whole-order answer quotes nothing for its readings, so the columns give way only where there is text."""
    kind, start = KindStatement(), StartStatement()
    if answer.addon_kind != narrative.coded_kind:
        if not narrative.text.strip():
            return NarrativeReading.unread(Doubt.MODEL_UNSUPPORTED, detail="the line has no narrative")
        kind = KindStatement(stance=Stance.STATED, value=answer.addon_kind)
    if answer.effective_start != narrative.service_start:
        mentions = find_mentions(narrative.text, narrative.order_date, narrative.service_start)
        mention = next((each for each in mentions if each.day == answer.effective_start), None)
        if mention is None:
            return NarrativeReading.unread(Doubt.MODEL_UNSUPPORTED, detail="its date is not in the narrative")
        start = StartStatement(stance=Stance.STATED, value=mention.day, quote=mention.text)
    return NarrativeReading(kind, start)
