"""From probabilities to what the reader says.

A column stands on the chance that the narrative agrees with it or is silent, taken together.
It is overruled only on the chance of one other reading, alone.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from orders.reading.base import Narrative
from orders.reading.dates import Mention
from orders.reading.embedded.beliefs import Belief, Span, overlaps
from orders.reading.embedded.labels import KindClass, StartClass
from rulebook.engine.facts import Kind
from rulebook.engine.readings import Doubt, KindStatement, Stance, StartStatement


@dataclass(frozen=True, slots=True, kw_only=True)
class Thresholds:
    """The probability that each outcome needs. Short of all of them, the point is in doubt."""

    kind_stands: float
    kind_overruled: float
    start_stands: float
    start_moved: float
    unclear: float


# What the linear model must reach to answer alone, and what the two models must reach together.
ALONE = Thresholds(kind_stands=0.99, kind_overruled=0.99, start_stands=0.998, start_moved=0.99, unclear=0.95)
TOGETHER = Thresholds(kind_stands=0.8, kind_overruled=0.8, start_stands=0.8, start_moved=0.7, unclear=0.5)

_CLASS_OF = {Kind.EXPANSION: KindClass.EXPANSION, Kind.NEW_PRODUCT: KindClass.NEW_PRODUCT}
# One sentence that is a condition, or says what a pack holds or raises, is no reason to overrule a column.
_IS_GENERAL = re.compile(
    r"(?i)\s*(?:(?:if|where|unless|should) (?:the )?(?:customer|licensee|subscriber|you)\b[^.;]*|"
    r"(?:increases|raises) (?:the|your) (?:\w+ ){1,4}(?:allowance|limit|quota) by(?: \S+){1,4}|"
    r"(?:an? )?(?:bundle|pack|block) of(?: \S+){1,5})\.?\s*"
)
OPEN_ENDED = re.compile(r"\b(?:not|no|never|nothing|still|yet|until|missed|from|or)\b|n['’]t\b", re.IGNORECASE)


def _percent(probability: float) -> int:
    return min(99, round(100 * probability))


def _quote(text: str, span: Span | None) -> str:
    return text[span[0] : span[1]].strip() if span else ""


def kind_statement(narrative: Narrative, belief: Belief, needs: Thresholds) -> KindStatement:
    chance = {kind: float(belief.kind[index]) for kind, index in _CLASS_OF.items()}
    silent, unclear = float(belief.kind[KindClass.SILENT]), float(belief.kind[KindClass.UNCLEAR])
    quote, coded = _quote(narrative.text, belief.kind_span), narrative.coded_kind
    likelier = max(chance, key=chance.__getitem__)
    stands = silent + (chance[coded] if coded else 0) >= needs.kind_stands
    agrees = stands and likelier is coded and chance[likelier] >= 0.5
    may_overrule = belief.may_overrule_kind and not _IS_GENERAL.fullmatch(narrative.text)
    if agrees or (may_overrule and chance[likelier] >= needs.kind_overruled):
        return KindStatement(stance=Stance.STATED, value=likelier, quote=quote, confidence=_percent(chance[likelier]))
    if stands:
        return KindStatement(confidence=_percent(silent))
    if unclear >= needs.unclear:
        return KindStatement(stance=Stance.DOUBTFUL, doubt=Doubt.VAGUE, quote=quote, confidence=_percent(unclear))
    return KindStatement(
        stance=Stance.DOUBTFUL,
        doubt=Doubt.WEAK_EVIDENCE,
        value=likelier,
        quote=quote,
        confidence=_percent(chance[likelier]),
    )


def start_statement(
    narrative: Narrative, mentions: Sequence[Mention], belief: Belief, needs: Thresholds
) -> StartStatement:
    printed = narrative.service_start
    silent, vague = float(belief.start[StartClass.STANDS]), float(belief.start[StartClass.VAGUE])
    ranked = sorted(zip(map(float, belief.start[len(StartClass) :]), mentions, strict=True), key=lambda pair: -pair[0])
    chance: dict[date, float] = defaultdict(float, {printed: silent})
    for probability, mention in ranked:
        if mention.day:
            chance[mention.day] += probability
    day = max(chance, key=chance.__getitem__)
    quote = next((mention.text for _, mention in ranked if mention.day == day), "")
    if chance[day] >= (needs.start_stands if day == printed else needs.start_moved):
        if day == printed and silent >= chance[day] / 2:
            return StartStatement(confidence=_percent(chance[day]))
        return StartStatement(stance=Stance.STATED, value=day, quote=quote, confidence=_percent(chance[day]))

    unpinned = 1 - sum(chance.values())
    if unpinned >= needs.unclear:
        return _unpinned(narrative.text, ranked, belief, unpinned, needs)
    probability, rival = next((pair for pair in ranked if pair[1].day != printed), (0.0, None))
    if rival is None or probability < vague:
        return _doubt(Doubt.WEAK_EVIDENCE, _quote(narrative.text, belief.vague_span), vague)
    return _doubt(Doubt.WEAK_EVIDENCE, rival.text, probability, suggestion=rival.day)


def _unpinned(
    text: str, ranked: list[tuple[float, Mention]], belief: Belief, chance: float, needs: Thresholds
) -> StartStatement:
    """A mention's candidates can make the doubt immaterial, so they are given only if nothing else could be meant."""
    probability, mention = ranked[0] if ranked else (0.0, None)
    if mention and mention.doubt:
        span = belief.vague_span
        is_the_vague_part = span is not None and overlaps(span, [(mention.start, mention.end)])
        if probability >= needs.start_moved or (is_the_vague_part and len(ranked) == 1 and not OPEN_ENDED.search(text)):
            return _doubt(mention.doubt, mention.text, chance, mention.candidates)
        if probability > belief.start[StartClass.VAGUE]:
            return _doubt(mention.doubt, mention.text, chance)
    return _doubt(Doubt.VAGUE, _quote(text, belief.vague_span), chance)


def _doubt(
    doubt: Doubt, quote: str, probability: float, candidates: tuple[date, ...] = (), suggestion: date | None = None
) -> StartStatement:
    return StartStatement(
        stance=Stance.DOUBTFUL,
        doubt=doubt,
        quote=quote,
        confidence=_percent(probability),
        candidates=candidates,
        value=suggestion,
    )
