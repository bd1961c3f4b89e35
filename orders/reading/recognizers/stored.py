"""Stored proposals as the recognizers that they describe."""

from pydantic import TypeAdapter

from orders.models import LineCheck, Proposal, Ratification
from orders.reading.recognizers.applying import without_withdrawn
from orders.reading.recognizers.recognizer import BY_RECOGNIZER, Cue, Recognizer

CUES = TypeAdapter(tuple[Cue, ...])


def recognizer_of(proposal: Proposal) -> Recognizer:
    return Recognizer(f"{proposal.shape}@{proposal.digest[:12]}", CUES.validate_json(proposal.cues_json))


def recognizers_in_force() -> list[Recognizer]:
    latest = Ratification.objects.last()
    return [recognizer_of(each) for each in latest.proposals()] if latest else []


def rests_on_withdrawn(check_id: int) -> bool:
    """True of a check whose reader was already at work when a recognizer was withdrawn."""
    taught = list(LineCheck.objects.filter(order_check=check_id, reading_json__contains=BY_RECOGNIZER))
    recognizers = recognizers_in_force() if taught else []
    return any(without_withdrawn(line.narrative_reading, recognizers) != line.narrative_reading for line in taught)
