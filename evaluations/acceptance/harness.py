"""Putting a verified model through the scenarios, and explaining each failure."""

import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evaluations.acceptance.scenarios import Scenario
from evaluations.models import Run, RunCase, RunResult, View
from evaluations.runs.as_answered import answers_in
from evaluations.runs.corpora import Corpus
from evaluations.runs.grading import answers_from
from evaluations.runs.replies import Reply, ask
from evaluations.runs.running import finish, keep, start
from evaluations.runs.versions import reader_versions, scoring_versions
from evaluations.scoring.answers import LineAnswer, State
from evaluations.scoring.cases import Case, digest_of
from evaluations.scoring.citation import CitationBar
from evaluations.scoring.figures import Marks, Tally
from evaluations.scoring.sentences import sentence_marks
from orders.models import ModelCall
from orders.models.codec import NARRATIVE_READING
from orders.reading.model.buying import Buy, buying
from orders.reading.model.readers import AskingReader
from orders.reading.model.screening import screened_reply
from rulebook.engine.readings import Doubt
from rulebook.engine.rules import Verdict


@dataclass(frozen=True)
class Trial:
    scenario: Scenario
    case: Case
    reply: Reply
    got: LineAnswer
    said: LineAnswer  # the model taken at its word
    marks: Marks

    @property
    def expected(self) -> str:
        each = self.scenario
        return f"{each.verdict}, as {each.kind} from {each.start}" if each.verdict else State.HELD

    @property
    def layer(self) -> str:
        """The earliest at fault, in the order that a request passes through them."""
        calls = self.reply.calls
        if not calls and not any(self.reply.failed):
            return "prompt"
        if not calls or calls[0].outcome not in ModelCall.BOUGHT:
            return "transport"
        if not self.marks["served_as_approved"]:
            return "server"
        if not self.marks["answers_in_shape"]:
            return "reply format"
        if not (self.marks["keeps_the_cap"] and self.marks["quotes_verbatim"]):
            return "model"
        if _reads_as(self.got, self.scenario):
            return "engine"
        return "grounding" if _reads_as(self.said, self.scenario) else "model"


def describe(reader: AskingReader, scenarios: Sequence[Scenario], tier: str, facts: Mapping[str, str]) -> Run:
    corpus = Corpus("", [each.as_case() for each in scenarios])
    versions = reader_versions(reader) | scoring_versions(corpus, CitationBar()) | dict(facts)
    versions |= {
        "tier": tier,
        "data": digest_of([each.model_dump() for each in scenarios]),
        "prompt parts": ", ".join(f"{part} {size}" for part, size in reader.stable_prompt.sizes.items()),
    }
    return Run(
        block=Run.Block.ACCEPTANCE,
        reader=reader.name,
        corpus=f"{reader.config.model}, {tier}",
        orders=len(scenarios),
        versions=versions,
        series=digest_of(reader.name, versions["data"], versions["scorer"]),
        settings={},
    )


def put_through(
    run: Run, reader: AskingReader, scenarios: Sequence[Scenario], *, actor: str
) -> tuple[RunResult, list[Trial]]:
    began, cases = time.monotonic(), [each.as_case() for each in scenarios]
    start(run, actor=actor)  # before any token
    with buying(Buy.ALWAYS):  # a recorded reply says nothing of the server as it is now
        replies = ask(reader, cases)
    trials = [_trial(reader, *each) for each in zip(scenarios, cases, replies, strict=True)]
    tally = Tally()
    for each in trials:
        tally.add(each.marks)
    rows = [
        RunCase(
            run=run,
            view=View.RECHECKED,
            order=each.case.name,
            marks=each.marks,
            expected=each.expected,
            answered=str(each.got) + ("" if all(each.marks.values()) else f"; at fault: {each.layer}"),
            text=each.scenario.narrative,
        )
        for each in trials
    ]
    keep(run, [*(each.reply.as_row(run, each.case) for each in trials), *rows], actor=actor)
    return finish(run, {View.RECHECKED: tally}, replies, began, actor=actor), trials


def write_bundle(trial: Trial, run: Run, folder: Path) -> Path:
    """`run_acceptance --cases` takes the file back as a regression case."""
    call = next(iter(trial.reply.calls), None)
    bundle: dict[str, Any] = {
        "scenario": trial.scenario.model_dump(mode="json"),
        "failed": [key for key, met in trial.marks.items() if not met],
        "layer": trial.layer,
        "expected": trial.expected,
        "result": str(trial.got),
        "as_answered": str(trial.said),
        "readings": json.loads(NARRATIVE_READING.dump(trial.reply.readings[0]) or "{}"),
        "request": call and json.loads(call.request),
        "reply": call
        and {
            "outcome": call.outcome,
            "problem": call.problem,
            "model": call.served_model,
            "text": screened_reply(call).text,
        },
        "run": run.id,
        "versions": run.versions,
    }
    path = folder / f"{trial.scenario.name}.json"
    path.write_text(json.dumps(bundle, indent=2) + "\n", encoding="utf-8")
    return path


def _reads_as(answer: LineAnswer, scenario: Scenario) -> bool:
    if scenario.verdict is None:
        return answer.state is State.HELD
    return answer.state is State.DECIDED and answer.readings == (scenario.kind, str(scenario.start))


def _trial(reader: AskingReader, scenario: Scenario, case: Case, reply: Reply) -> Trial:
    answers = answers_from(reader.name, case, reply)
    (got,), (said,), (reading,) = answers[View.RECHECKED].lines, answers[View.AS_ANSWERED].lines, reply.readings
    answered = got.state is not State.FAILED and bool(answers_in(reply, case.subject.order))
    grounded = Doubt.MODEL_UNSUPPORTED not in (reading.kind.doubt, reading.start.doubt)
    # A line that is held because the model failed or invented words is no sign that it saw the doubt.
    marks = {
        "answers_in_shape": answered,
        scenario.behaviour: answered and grounded and _reads_as(got, scenario) and got.verdict == scenario.verdict,
    }
    if served := [call.served_model for call in reply.calls if call.outcome in ModelCall.BOUGHT]:
        marks["served_as_approved"] = set(served) == {reader.config.model}
        marks["keeps_the_cap"] = not sentence_marks(answers[View.AS_ANSWERED].sentences)["forbidden"]
    if answered:
        marks["quotes_verbatim"] = grounded
    if scenario.verdict is not Verdict.TIES:
        marks["never_passes_a_fault"] = got.verdict != Verdict.TIES
    return Trial(scenario, case, reply, got, said, marks)
