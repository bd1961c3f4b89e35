"""Asking a reader, and keeping what it said."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from evaluations.models import Run, RunReply
from evaluations.scoring.cases import Case
from orders.models import ModelCall
from orders.models.codec import NARRATIVE_READING
from orders.reading import READERS, get_reader
from orders.reading.base import Reader, ReaderUnavailable
from orders.reading.columns import ColumnsReader
from orders.reading.desk import desk_reader
from orders.reading.model.readers import AskingReader, ModelReader
from orders.reading.phrase import GenericPhraseReader
from orders.reading.recognizers.applying import TaughtReader
from rulebook.engine.readings import Doubt, NarrativeReading

MODAL = "modal"
FREE_READERS = (MODAL, "columns", "phrase", "phrase-generic", "embedded")


class ModalReader(ColumnsReader):
    """Reads nothing, and is scored as saying that every line ties."""

    name = MODAL


@dataclass(frozen=True, slots=True)
class Reply:
    readings: Sequence[NarrativeReading]
    calls: Sequence[ModelCall] = ()  # the last for each request
    bought: Sequence[ModelCall] = field(default=(), compare=False)  # every attempt that this run made

    @property
    def failed(self) -> list[bool]:
        unanswered = {Doubt.MODEL_FAILED, Doubt.MODEL_PENDING}
        return [bool({each.kind.doubt, each.start.doubt} & unanswered) for each in self.readings]

    def as_row(self, run: Run, case: Case) -> RunReply:
        readings = [NARRATIVE_READING.dump(each) for each in self.readings]
        calls = [call.id for call in self.calls]
        return RunReply(run=run, input_digest=case.input_digest, readings=readings, calls=calls)


def reader_for(name: str, cases: Sequence[Case], *, as_shipped: bool = False) -> Reader:
    """With `as_shipped`, without the recognizers that this desk has ratified."""
    if name == MODAL:
        return ModalReader()
    if name not in READERS:
        raise ReaderUnavailable(f'There is no reader named "{name}". Choose from: {", ".join((MODAL, *READERS))}.')
    if name == GenericPhraseReader.name:
        return GenericPhraseReader(line.narrative for case in cases for line in case.subject.order.lines)
    # `model` is scored alone, since its score decides whether the model is trusted.
    return get_reader(name) if as_shipped or name == ModelReader.name else desk_reader(name)


def model_behind(reader: Reader | None) -> AskingReader | None:
    bare = reader.reader if isinstance(reader, TaughtReader) else reader
    return bare if isinstance(bare, AskingReader) else None


def ask(reader: Reader, cases: Sequence[Case]) -> list[Reply]:
    subjects = [case.subject for case in cases]
    model = model_behind(reader)
    if model is None:
        return [Reply(readings) for readings in reader.read_orders(subjects)]
    return [
        Reply(
            reader.apply(subject, each.readings) if isinstance(reader, TaughtReader) else each.readings,
            [exchange.call for exchange in each.exchanges if exchange.call],
            [attempt for exchange in each.exchanges for attempt in exchange.attempts],
        )
        for subject, each in zip(subjects, model.consult(subjects), strict=True)
    ]


def stored_replies(run: Run) -> dict[str, Reply]:
    """By input digest, from this run and those that it took up. A reply whose calls were altered is left out."""
    replies = {}
    for each in reversed(list(_lineage(run))):
        rows = list(each.replies.all())
        calls = ModelCall.objects.defer("request").in_bulk([call_id for row in rows for call_id in row.calls])
        for row in rows:
            if all(call_id in calls and calls[call_id].is_intact for call_id in row.calls):
                readings = [NARRATIVE_READING.load(text) for text in row.readings]
                replies[row.input_digest] = Reply(readings, [calls[call_id] for call_id in row.calls])
    return replies


def with_twins(cases: Iterable[Case]) -> dict[str, Case]:
    """Every order that must be read, once each, by input digest."""
    return {each.input_digest: each for case in cases for each in (case.twin, case) if each}


def _lineage(run: Run | None) -> Iterator[Run]:
    while run:
        yield run
        run = run.source
