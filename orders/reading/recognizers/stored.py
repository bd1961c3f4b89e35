"""A stored proposal as the recognizer that it describes."""

from pydantic import TypeAdapter

from orders.models import Proposal
from orders.reading.recognizers.recognizer import Cue, Recognizer

CUES = TypeAdapter(tuple[Cue, ...])


def recognizer_of(proposal: Proposal) -> Recognizer:
    return Recognizer(f"{proposal.shape}@{proposal.digest[:12]}", CUES.validate_json(proposal.cues_json))
