"""The two things that a reader or a reviewer may say about a line.

Checks keep these as JSON, so a new field needs a default and no field may be renamed.
"""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from rulebook.engine.facts import Kind


class Stance(StrEnum):
    SILENT = "silent"  # the narrative leaves the column standing
    STATED = "stated"
    DOUBTFUL = "doubtful"


class Doubt(StrEnum):
    """Why a point cannot be pinned. notes.py words each one for the reviewer."""

    VAGUE = "vague"
    AMBIGUOUS_DATE = "ambiguous-date"
    CONFLICT = "conflict"
    WEAK_EVIDENCE = "weak-evidence"
    OTHER_LANGUAGE = "other-language"
    TOO_LONG = "too-long"
    BY_DESIGN = "by-design"
    MODEL_PENDING = "model-pending"
    MODEL_FAILED = "model-failed"
    MODEL_UNSUPPORTED = "model-unsupported"
    TYPE_NOT_UNDERSTOOD = "type-not-understood"
    SAME_SKU = "same-sku"
    ORDER_NOTES = "order-notes"
    SHORTHAND = "shorthand"
    WITHDRAWN = "withdrawn"


@dataclass(frozen=True, slots=True, kw_only=True)
class Statement:
    stance: Stance = Stance.SILENT
    doubt: Doubt | None = None
    quote: str = ""  # the words it rests on, verbatim from the narrative
    confidence: int | None = None  # percent
    by: str = ""  # what read it, where that is not simply the check's reader
    detail: str = ""  # a fixed phrase of the reader's own for the reviewer, never a model's words


@dataclass(frozen=True, slots=True, kw_only=True)
class KindStatement(Statement):
    value: Kind | None = None  # when doubtful, a suggestion that decides nothing


@dataclass(frozen=True, slots=True, kw_only=True)
class StartStatement(Statement):
    value: date | None = None  # when doubtful, a suggestion that decides nothing
    # When doubtful: every day it could be (for a stretch, its two ends), with the printed
    # start among them if that may stand. Empty means that it could be any day.
    candidates: tuple[date, ...] = ()


@dataclass(frozen=True, slots=True)
class NarrativeReading:
    kind: KindStatement = KindStatement()
    start: StartStatement = StartStatement()

    @classmethod
    def unread(cls, doubt: Doubt, *, by: str = "", detail: str = "") -> "NarrativeReading":
        """For text that was not judged at all, which must never pass for silence."""
        return cls(
            KindStatement(stance=Stance.DOUBTFUL, doubt=doubt, by=by, detail=detail),
            StartStatement(stance=Stance.DOUBTFUL, doubt=doubt, by=by, detail=detail),
        )


SILENCE = NarrativeReading()


@dataclass(frozen=True, slots=True)
class Correction:
    kind: Kind | None = None
    start: date | None = None


NO_CORRECTION = Correction()


class Source(StrEnum):
    """Where a reading came from, highest first."""

    CORRECTION = "correction"
    RECORD = "record"
    NARRATIVE = "narrative"
    COLUMN = "column"
