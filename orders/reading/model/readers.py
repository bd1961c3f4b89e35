"""`model` asks for two readings a line, `cascade` only where doubt matters, and `whole-order` for everything."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel

from orders.models import ModelCall
from orders.reading import get_reader
from orders.reading.base import Narrative, OrderToRead, Reader, narrative_of
from orders.reading.embedded import EmbeddedReader
from orders.reading.model import questions
from orders.reading.model.approvals import may_clear_holds
from orders.reading.model.calls import Exchange, ask
from orders.reading.model.config import Usage, model_config
from orders.reading.model.grounding import quoted_reading, unquoted_reading
from orders.reading.model.ledger import record_shares, recorded_replies
from orders.reading.model.prompt import Prompt
from orders.reading.model.questions import Question
from orders.reading.model.replies import find_answer, lines_of
from orders.reading.model.schemas import LineReading, TwoReadings
from orders.reading.model.transport import Request
from orders.reading.order_notes import with_notes
from rulebook.engine.judge import judge_order
from rulebook.engine.notes import READING_HOLDS
from rulebook.engine.readings import SILENCE, Doubt, KindStatement, NarrativeReading, Stance, StartStatement

_GROUNDING_VERSION = "2"  # raise it when the same reply could give another reading
_TOO_LONG = NarrativeReading.unread(Doubt.TOO_LONG, detail="it does not fit COTERM_CONTEXT_TOKENS")
_CLOSED_DOUBTS = (Doubt.BY_DESIGN, Doubt.ORDER_NOTES, Doubt.SHORTHAND)
_NO_ANSWER = "the reply holds no answer"
_PROBLEMS: dict[str, str] = {
    ModelCall.Outcome.CUT_OFF: "the reply was cut off",
    ModelCall.Outcome.REFUSED: "the model refused",
}

Point = TypeVar("Point", KindStatement, StartStatement)


@dataclass(frozen=True, slots=True)
class Consultation:
    """One order's readings, with what lies behind them."""

    readings: list[NarrativeReading]
    exchanges: list[Exchange]
    answers: list[dict[str, Any] | None]  # for each exchange, the answer as given: unchecked, and never for display


class Estimate(NamedTuple):
    """Generous, and without retries. `cost` is None without a rate card."""

    calls: int
    input_tokens: int
    output_tokens: int
    cost: Decimal | None


class _Plan(NamedTuple):
    readings: list[NarrativeReading]  # what stands for each line unless a question covers it
    questions: list[Question]


class AskingReader(Reader):
    """Raises ReaderUnavailable unless a model is configured."""

    calls_a_model = True
    stable_prompt: Prompt = questions.READINGS_PROMPT
    _tokens_per_line = questions.READING_TOKENS
    _shape: type[BaseModel] = LineReading
    _ground: Callable[[Any, Narrative], NarrativeReading] = staticmethod(quoted_reading)

    def __init__(self) -> None:
        self.config = model_config()
        self.prompt_version = self.stable_prompt.version
        self.version = f"{_GROUNDING_VERSION} {self.config.model} prompt {self.prompt_version}"

    def read_orders(self, subjects: Sequence[OrderToRead]) -> list[list[NarrativeReading]]:
        return [each.readings for each in self.consult(subjects)]

    def consult(self, subjects: Sequence[OrderToRead]) -> list[Consultation]:
        """`read_orders`, with the calls. `buying` says whether recorded replies are used."""
        plans = self._plans(subjects)
        requests = [
            [self._request(subject, question) for question in plan.questions]
            for subject, plan in zip(subjects, plans, strict=True)
        ]
        exchanges = ask((request for each in requests for request in each), self.config)
        record_shares(
            (call, request.order) for each in requests for request in each if (call := exchanges[request.digest].call)
        )
        return [
            self._consultation(subject, plan, [exchanges[request.digest] for request in asked])
            for subject, plan, asked in zip(subjects, plans, requests, strict=True)
        ]

    def estimate(self, subjects: Sequence[OrderToRead], *, fresh: bool = False) -> Estimate:
        """What reading these would buy. It makes no call. With `fresh`, recorded replies save nothing."""
        requests, wanted = {}, {}
        for subject, plan in zip(subjects, self._plans(subjects), strict=True):
            for question in plan.questions:
                request = self._request(subject, question)
                requests[request.digest], wanted[request.digest] = request, question
        recorded = (
            {} if fresh else recorded_replies(wanted, lambda call: not requests[call.digest].fault_in(call.reply))
        )
        new = [question for digest, question in wanted.items() if digest not in recorded]
        usage = Usage(
            sum(question.prompt.estimated_tokens for question in new),
            sum(min(self.config.output_tokens, len(question.labels) * self._tokens_per_line) for question in new),
        )
        return Estimate(len(new), usage.input_tokens, usage.output_tokens, self.config.cost(usage))

    @abstractmethod
    def _plans(self, subjects: Sequence[OrderToRead]) -> list[_Plan]: ...

    def _combined(self, standing: NarrativeReading, from_model: NarrativeReading) -> NarrativeReading:
        return from_model

    def _request(self, subject: OrderToRead, question: Question) -> Request:
        def fault_in(reply: str) -> str:
            if not (answer := _answer_in(reply, subject)):
                return _NO_ANSWER
            given = lines_of(answer, list(question.labels.values()), self._shape)
            return next((each for each in given.values() if isinstance(each, str)), "")

        return replace(Request.of(question.prompt, self.config, subject.order.number), fault_in=fault_in)

    def _consultation(self, subject: OrderToRead, plan: _Plan, exchanges: list[Exchange]) -> Consultation:
        lines, readings, answers = subject.order.lines, list(plan.readings), []
        for question, exchange in zip(plan.questions, exchanges, strict=True):
            call = exchange.call
            answer = _answer_in(call.reply, subject) if call and call.outcome in ModelCall.COMPLETE else None
            answers.append(answer)
            given = lines_of(answer, list(question.labels.values()), self._shape) if answer else {}
            for position, label in question.labels.items():
                if isinstance(line := given.get(label), BaseModel):
                    reading = self._ground(line, narrative_of(lines[position], subject))
                elif call:
                    problem = line or call.problem or _PROBLEMS.get(call.outcome, _NO_ANSWER)
                    reading = NarrativeReading.unread(Doubt.MODEL_FAILED, detail=problem)
                else:
                    reading = NarrativeReading.unread(Doubt.MODEL_PENDING, detail=exchange.waiting_for)
                readings[position] = self._combined(readings[position], reading)
        if subject.order.sales_notes:  # read here, so that a seller's notes give a model no instructions
            readings = with_notes(subject, readings, EmbeddedReader().read)
        return Consultation(readings, exchanges, answers)


class ModelReader(AskingReader):
    name = "model"

    def _plans(self, subjects: Sequence[OrderToRead]) -> list[_Plan]:
        plans = []
        for subject in subjects:
            texts = (narrative_of(line, subject).text for line in subject.order.lines)
            readings = [_TOO_LONG if text.strip() else SILENCE for text in texts]
            positions = [position for position, reading in enumerate(readings) if reading is not SILENCE]
            plans.append(_Plan(readings, questions.readings_questions(subject, positions, self.config)))
        return plans


class WholeOrderReader(AskingReader):
    name = "whole-order"
    stable_prompt = questions.WHOLE_ORDER_PROMPT
    _tokens_per_line = questions.ANSWER_TOKENS
    _shape = TwoReadings
    _ground = staticmethod(unquoted_reading)

    def _plans(self, subjects: Sequence[OrderToRead]) -> list[_Plan]:
        return [
            _Plan([_TOO_LONG] * len(subject.order.lines), questions.whole_order_questions(subject, self.config))
            for subject in subjects
        ]


class CascadeReader(AskingReader):
    name = "cascade"

    def __init__(self, first: Reader | None = None) -> None:
        super().__init__()
        self.first = first or get_reader("embedded")
        self.recognizer_set = self.first.recognizer_set
        self.clears_holds = may_clear_holds(self.config.model, self.prompt_version)
        standing = "deciding" if self.clears_holds else "suggesting"
        self.version = f"{self.first.name} {self.first.version}, then {self.version}, {standing}"

    def _plans(self, subjects: Sequence[OrderToRead]) -> list[_Plan]:
        plans = []
        for subject, readings in zip(subjects, self.first.read_orders(subjects), strict=True):
            positions = [
                position
                for position, found in enumerate(judge_order(subject.order, subject.stored, readings).lines)
                if any(note.code in READING_HOLDS for note in found.notes)
                and (_is_open(readings[position].kind) or _is_open(readings[position].start))
            ]
            plans.append(_Plan(readings, questions.readings_questions(subject, positions, self.config)))
        return plans

    def _combined(self, standing: NarrativeReading, from_model: NarrativeReading) -> NarrativeReading:
        return NarrativeReading(
            self._point(standing.kind, from_model.kind), self._point(standing.start, from_model.start)
        )

    def _point(self, standing: Point, said: Point) -> Point:
        if not _is_open(standing):
            return standing
        if said.doubt in (Doubt.MODEL_PENDING, Doubt.MODEL_FAILED):
            return replace(standing, doubt=said.doubt, detail=said.detail)
        if said.stance is Stance.DOUBTFUL:
            return replace(standing, detail="the model did not settle it either")
        if self.clears_holds:
            return replace(said, by="model")
        detail = f"the model suggests {said.value or 'that the column stands'}"
        return replace(standing, value=said.value, quote=said.quote or standing.quote, detail=detail)


def _answer_in(reply: str, subject: OrderToRead) -> dict[str, Any] | None:
    return find_answer(reply, [subject.order.sales_notes, *(line.narrative for line in subject.order.lines)])


def _is_open(point: KindStatement | StartStatement) -> bool:
    """In doubt, and not for a reason that the model cannot see: the desk's wording, or the order's notes."""
    return point.stance is Stance.DOUBTFUL and point.doubt not in _CLOSED_DOUBTS
