"""The engine's values as stored text, and back."""

from typing import Generic, TypeVar

from pydantic import TypeAdapter

from rulebook.engine.facts import PrintedRecord, StoredRecord
from rulebook.engine.notes import Note
from rulebook.engine.readings import NO_CORRECTION, SILENCE, Correction, NarrativeReading

T = TypeVar("T")


class Codec(Generic[T]):
    """Defaults are left out, and the commonest value of all is stored as a blank."""

    def __init__(self, adapter: TypeAdapter[T], blank: T) -> None:
        self._adapter, self._blank = adapter, blank

    def dump(self, value: T) -> str:
        if value is self._blank or value == self._blank:
            return ""
        return self._adapter.dump_json(value, exclude_defaults=True).decode()

    def load(self, text: str) -> T:
        return self._adapter.validate_json(text) if text else self._blank


PRINTED_RECORD = Codec(TypeAdapter(PrintedRecord), PrintedRecord())
STORED_RECORD = Codec(TypeAdapter(StoredRecord), StoredRecord())
NARRATIVE_READING = Codec(TypeAdapter(NarrativeReading), SILENCE)
CORRECTION = Codec(TypeAdapter(Correction), NO_CORRECTION)
NOTES: Codec[tuple[Note, ...]] = Codec(TypeAdapter(tuple[Note, ...]), ())
