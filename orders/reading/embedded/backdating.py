"""A line that is said to be backdated. That may or may not be when it was made available, so a person decides."""

import re
from collections.abc import Sequence

from orders.reading.base import Narrative
from orders.reading.dates import Mention
from orders.reading.sentences import sentence_spans
from rulebook.engine.readings import Doubt, Stance, StartStatement

_BACKDATED_TO = re.compile(
    r"(?i)\b(?:back[- ]?dat(?:ed|e|ing)(?: it| this| (?:the )?start)?|retroactive(?:ly)?|retrospectively)"
    r" (?:to|from|as of) (?:the )?$"
)
_AVAILABLE = re.compile(
    r"(?i)\b(?:live|access|availab|activ|enabl|switch|turn|provision|deploy|open|grant|us(?:e|ing|age)|log|sign|since|"
    r"when|had|got|gave|given|start|began|effective)"
)
_NOT_THIS_START = re.compile(
    r"(?i)\b(?:not?|never|cannot|refus\w+|denied|declin\w+|reject\w+|turned down|ask\w*|want\w*|request\w*|please|"
    r"if|can|could|invoices?|credits?|po|signatures?|original\w*|previous\w*|last)\b|n['’]t\b"
)


def minding_backdating(said: StartStatement, narrative: Narrative, mentions: Sequence[Mention]) -> StartStatement:
    """`said`, unless it is silence on such a line, or takes that day with no word of availability."""
    text = narrative.text
    if said.stance is Stance.STATED and not _AVAILABLE.search(text):
        mentions = [each for each in mentions if each.day == said.value]
    elif said.stance is not Stance.SILENT:
        return said
    for mention in mentions:
        if mention.day != narrative.service_start and (cue := _BACKDATED_TO.search(text, 0, mention.start)):
            sentence = next(text[start:end] for start, end in sentence_spans(text) if end > cue.start())
            if not _NOT_THIS_START.search(sentence):
                quote = text[cue.start() : mention.end]
                return StartStatement(stance=Stance.DOUBTFUL, doubt=Doubt.WEAK_EVIDENCE, quote=quote, value=mention.day)
    return said
