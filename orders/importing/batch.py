"""One batch of drafts: planned, read, and then either only judged or stored with its checks."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from orders.checking.checks import Checked, ReadRevision, judge_revisions, store_checks
from orders.importing.history import History, Intent
from orders.importing.outcomes import Imported, outcomes, standing_findings
from orders.importing.readings import Readings
from orders.importing.receiving import Plan, plan_drafts, store_plan
from orders.importing.run import Run
from orders.intake.drafts import Draft, Notice, Rejection
from orders.jobs import model_readings
from orders.models import Check
from orders.reading.base import Reader
from orders.reading.model.buying import Buy, buying
from rulebook.engine.findings import OrderFinding
from rulebook.lookup import records_stamp
from rulebook.trail.chain import last_seq, writing

_NOT_KEPT = "the file changed or went while it was being read, so its original is not kept"
_FRESH_STARTS = 2


class _Overtaken(Exception):
    """Another writer has changed what there is to read."""


class Batch(NamedTuple):
    imported: list[Imported]
    messages: Sequence[Rejection | Notice]
    read: Sequence[ReadRevision] = ()
    jobs: Sequence[int] = ()  # each will bring a model's readings


@dataclass(frozen=True, slots=True)
class Importer:
    reader: Reader
    actor: str
    run: Run
    intent: Intent
    new_check: bool

    def store(self, drafts: Sequence[Draft]) -> Batch:
        for _ in range(_FRESH_STARTS):
            with suppress(_Overtaken):
                return self._store(drafts, may_start_again=True)
        return self._store(drafts, may_start_again=False)

    def _store(self, drafts: Sequence[Draft], *, may_start_again: bool) -> Batch:
        seq, stamp = last_seq(), records_stamp()
        plan = plan_drafts(drafts, self.intent, self.run)
        with buying(Buy.NEVER):
            readings = Readings(self.reader, plan, self._due(plan))  # before the lock, since reading may be slow
        jobs: list[int] = []
        with writing() as head:
            if head.seq != seq:  # another writer got in, so the plan may be stale
                plan = plan_drafts(drafts, self.intent, self.run)
                if may_start_again and not readings.cover(plan, self._due(plan)):
                    raise _Overtaken
            read = readings.subjects(plan, self._due(plan))
            lost = store_plan(plan, actor=self.actor)
            if self.reader.calls_a_model:
                read, jobs = model_readings.queue_pending(read, actor=self.actor)
            records = readings.records_of(read) if records_stamp() == stamp else None
            checked = store_checks(read, cause=Check.Cause.IMPORT, actor=self.actor, records=records)
        self.run.add(plan.sightings)
        earlier = self._given_before(plan, checked)
        findings = {each.finding.number: each.finding for each in checked}
        imported = outcomes(plan, findings, {each.finding.number for each in checked if each.check}, earlier)
        messages: list[Rejection | Notice] = [*plan.rejections, *(Notice(each.source_name, _NOT_KEPT) for each in lost)]
        return Batch(list(imported), messages, read, jobs)

    def _given_before(self, plan: Plan, checked: Sequence[Checked]) -> dict[str, OrderFinding]:
        """What the run last gave for these orders, which another writer may have replaced since."""
        checks = {each.number: each.state.current_check_id for each in plan.histories.values() if each.state}
        checks |= {each.finding.number: each.check.id for each in checked if each.check}
        if self.reader.calls_a_model:  # what is given is a job's later check
            checks = {}
        given = self.run.give({number: checks.get(number) for number in plan.numbers})
        return standing_findings([plan.histories[number] for number in given], plan, given)

    def judge(self, drafts: Sequence[Draft]) -> Batch:
        """Stores nothing, and gives what `store` would. Earlier drafts of the run stand in for stored ones."""
        rehearsed = self.run.rehearse(drafts)
        plan, findings, anew = self._judge(drafts, rehearsed)
        plan, earlier = plan.of_last(len(drafts)), {}
        if again := self.run.give(dict.fromkeys(plan.numbers)):
            before = (
                standing_findings([plan.histories[number] for number in again], plan) | self._judge((), rehearsed)[1]
            )
            earlier = {number: before[number] for number in again}
        return Batch(list(outcomes(plan, findings, anew, earlier)), plan.rejections)

    def _judge(self, drafts: Sequence[Draft], after: Sequence[Draft]) -> tuple[Plan, dict[str, OrderFinding], set[str]]:
        """The plan, the findings by number, and the decided orders that would get a new check."""
        plan = plan_drafts(drafts, self.intent, after=after)
        due = self._due(plan)
        with buying(Buy.IF_NEW):
            readings = Readings(self.reader, plan, due)
        read = readings.subjects(plan, due)
        judged = judge_revisions(read, readings.records_of(read), [each.source for each in plan.taken if each.source])
        anew = {
            history.number
            for history, subject, (inputs, _) in zip(due, read, judged, strict=True)
            if history.is_decided
            and history.check
            and history.check.inputs_digest != inputs.as_texts(subject.read_by).digest
        }
        return plan, {each.finding.number: each.finding for each in judged}, anew

    def _due(self, plan: Plan) -> list[History]:
        """The orders to check. One that a person has decided is left alone, unless it is revised or that is asked."""
        named = map(plan.histories.__getitem__, plan.numbers)
        return [each for each in named if each.new or self.new_check or not each.is_decided]
