"""Readers that know a fixed list of cue phrases, and plain dates. They are the floor that others must beat."""

import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

from django.conf import settings

from orders.reading.base import LineReader, Narrative
from orders.reading.dates import Form, Mention, find_mentions
from rulebook.engine.facts import Kind
from rulebook.engine.readings import Doubt, KindStatement, NarrativeReading, Stance, StartStatement


@dataclass(frozen=True, slots=True)
class Cue:
    means: Kind | None  # None: the add-on was made available
    pattern: re.Pattern[str]


def _cues(means: Kind | None, *patterns: str) -> list[Cue]:
    return [Cue(means, re.compile(rf"\b(?:{pattern})\b".replace(" ", r"\s+"), re.IGNORECASE)) for pattern in patterns]


CUES = (
    *_cues(
        Kind.NEW_PRODUCT,
        r"net[-\s]new",
        r"(?:cross|x)[-\s]?(?:sell|sold)",
        r"new (?:product|module|sku)",
        r"new (?:to|for) (?:them|the (?:account|customer)|this (?:account|customer|subscription))",
        r"first[-\s]time",
        r"(?:first|initial) (?:purchase|licen[cs]e|order|deployment)",
        r"never (?:been )?(?:had|held|licen[cs]ed|owned|bought|used|run)",
        r"not (?:previously|currently|yet) (?:held|licen[cs]ed|owned|entitled|deployed)",
        r"(?:do not|don't|does not|doesn't) (?:have|own|hold|run|licen[cs]e) (?:it|this)",
        r"nothing of (?:this|the) kind",
        r"no (?:prior|previous|existing) (?:licen[cs]e|entitlement|deployment)s?",
        r"trial[-\s]to[-\s]paid",
        r"lapsed",
        r"greenfield",
    ),
    *_cues(
        Kind.EXPANSION,
        r"top(?:ping)?[-\s]?up",
        r"true[-\s]?up",
        r"on top of (?:their|the)",
        r"more of (?:the same|what they)",
        r"(?:more|extra|additional|addl|further) (?:seats|users|licen[cs]es|agents|capacity)",
        r"already (?:runs?|ha(?:ve|s)|holds?|owns?|licen[cs]e[ds]?|uses?|pays? for)",
        r"existing (?:deployment|seats|licen[cs]es|pool|entitlement)",
        r"(?:seat|user|quantity|count) (?:increase|uplift)",
        r"same (?:sku|product)",
        r"seat (?:ceiling|cap|limit)",
    ),
    *_cues(
        None,
        r"provisioned",
        r"activated",
        r"enabled",
        r"made available",
        r"(?:switched|turned) on",
        r"went live",
        r"access (?:was )?(?:opened|granted|given|began)",
        r"(?:available|usable|live) (?:from|since|as of)",
        r"handed over",
        r"unlocked",
    ),
)
PLAIN_FORMS = (Form.CALENDAR, Form.BARE_DAY)
MAX_CHARACTERS = 4000
_NEGATED = re.compile(r"(?:\b(?:not|no|never|nothing|than)|n't)\s+(?:\w+\s+)?$", re.IGNORECASE)
_LEADS_TO_A_DATE = re.compile(r"[^.;,]{0,30}")


class PhraseReader(LineReader):
    name = "phrase"
    version = "2"
    cues: Sequence[Cue] = CUES

    def read(self, narratives: Sequence[Narrative]) -> list[NarrativeReading]:
        return [
            NarrativeReading.unread(Doubt.TOO_LONG)
            if len(each.text) > MAX_CHARACTERS
            else NarrativeReading(self._kind(each.text), self._start(each))
            for each in narratives
        ]

    def _kind(self, text: str) -> KindStatement:
        quotes: dict[Kind, str] = {}
        for cue in self.cues:
            for match in cue.pattern.finditer(text) if cue.means else ():
                if cue.means and not _NEGATED.search(text[max(0, match.start() - 30) : match.start()]):
                    quotes.setdefault(cue.means, match[0])
        if not quotes:
            return KindStatement()
        kind, quote = next(iter(quotes.items()))
        if len(quotes) > 1:
            return KindStatement(stance=Stance.DOUBTFUL, doubt=Doubt.CONFLICT, quote=quote)
        return KindStatement(stance=Stance.STATED, value=kind, quote=quote)

    def _start(self, narrative: Narrative) -> StartStatement:
        text = narrative.text
        cue_ends = [match.end() for cue in self.cues if not cue.means for match in cue.pattern.finditer(text)]
        if not cue_ends:
            return StartStatement()
        mentions = find_mentions(text, narrative.order_date, narrative.service_start)
        cued: list[Mention] = []
        for end in sorted(cue_ends):
            following = next((mention for mention in mentions if mention.start >= end), None)
            if following and _LEADS_TO_A_DATE.fullmatch(text, end, following.start):
                cued.append(following)
        if not cued:
            return StartStatement()
        for mention in cued:
            if mention.doubt:
                return StartStatement(stance=Stance.DOUBTFUL, doubt=mention.doubt, quote=mention.text)
            if mention.form not in PLAIN_FORMS and mention.day != narrative.service_start:
                detail = "this reader takes only plain dates"
                return StartStatement(stance=Stance.DOUBTFUL, doubt=Doubt.VAGUE, quote=mention.text, detail=detail)
        days = tuple(sorted({mention.candidates[0] for mention in cued}))
        if len(days) > 1:
            return StartStatement(stance=Stance.DOUBTFUL, doubt=Doubt.CONFLICT, quote=cued[0].text, candidates=days)
        return StartStatement(stance=Stance.STATED, value=days[0], quote=cued[0].text)


class GenericPhraseReader(PhraseReader):
    """The phrase reader without the cues that could have been written for one narrative.

    `corpus` is the narratives to judge that by; the training narratives, unless given.
    """

    name = "phrase-generic"

    def __init__(self, corpus: Iterable[str] | None = None) -> None:
        self.cues = _generic_to_training() if corpus is None else _generic_to(corpus)
        kept = "\n".join(cue.pattern.pattern for cue in self.cues)
        self.version = f"{PhraseReader.version}-{hashlib.sha256(kept.encode()).hexdigest()[:8]}"


def _generic_to(corpus: Iterable[str]) -> tuple[Cue, ...]:
    narratives = set(corpus)
    return tuple(cue for cue in CUES if len(list(islice(filter(cue.pattern.search, narratives), 2))) != 1)


@cache
def _generic_to_training() -> tuple[Cue, ...]:
    files = (settings.COTERM_FIXTURES / "narratives" / "train").glob("*.jsonl")
    return _generic_to(json.loads(row)["narrative"] for file in files for row in file.read_bytes().splitlines())
