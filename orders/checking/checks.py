"""Facts and readings to a stored check: the only way that a verdict is made."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from orders.checking.conflicts import conflicts_of, conflicts_on_other_inputs
from orders.checking.results import carried_dispute
from orders.models import Check, Correction, LaterSource, Line, LineCheck, OrderState, Revision, order_subject
from orders.models.codec import NOTES
from orders.models.inputs import CheckInputs
from orders.reading.base import OrderToRead, Reader
from orders.reading.outdated import without_descriptions
from orders.state.saving import advance, save_states, states_of
from rulebook.engine import RULEBOOK_VERSION, readings
from rulebook.engine.facts import Conflict, Kind, Order, StoredRecord
from rulebook.engine.findings import OrderFinding
from rulebook.lookup import stored_records
from rulebook.trail.actions import ORDER_CHECKED
from rulebook.trail.chain import Entry, append, writing


class ReadBy(NamedTuple):
    name: str
    version: str
    recognizer_set: str = ""

    @classmethod
    def reader(cls, reader: Reader) -> "ReadBy":
        return cls(reader.name, reader.version, reader.recognizer_set)


@dataclass(frozen=True, slots=True)
class ReadRevision:
    """A revision with one narrative reading for each of its lines."""

    revision: Revision
    lines: Sequence[Line]
    order: Order
    narratives: Sequence[readings.NarrativeReading]
    read_by: ReadBy
    is_reused: bool = False  # the records may have changed since it was read

    @classmethod
    def of(cls, revision: Revision, narratives: Sequence[readings.NarrativeReading], read_by: ReadBy) -> "ReadRevision":
        lines = list(revision.lines.all())
        return cls(revision, lines, revision.as_facts(lines), narratives, read_by)

    @classmethod
    def as_in(cls, check: Check) -> "ReadRevision":
        """The readings that an earlier check used, so that checking again costs nothing."""
        narratives = [each.narrative_reading for each in check.lines.all()]
        read_by = ReadBy(check.reader, check.reader_version, check.recognizer_set)
        return replace(cls.of(check.revision, narratives, read_by), is_reused=True)


@dataclass(frozen=True, slots=True)
class Checked:
    """`check` is the new check. It is None if the current one had the same inputs, or the revision is superseded."""

    finding: OrderFinding
    check: Check | None
    superseded: bool = False


class Judged(NamedTuple):
    inputs: CheckInputs
    finding: OrderFinding


def judge_revisions(
    subjects: Sequence[ReadRevision], records: Sequence[StoredRecord] | None = None, unsaved: Sequence[LaterSource] = ()
) -> list[Judged]:
    """What each revision, stored or not, would be given now. It writes nothing: a dry run stops here."""
    inputs = _inputs(subjects, records)
    conflicts = conflicts_of([(each.revision, its) for each, its in zip(subjects, inputs, strict=True)], unsaved)
    return list(map(_judge, inputs, conflicts))


def judge_on_todays_records(checks: Sequence[Check]) -> list[Judged]:
    """As `judge_revisions`, but only the records have changed since each check was made."""
    inputs = _inputs([ReadRevision.as_in(check) for check in checks], None)
    return list(map(_judge, inputs, conflicts_on_other_inputs(checks, inputs)))


def _judge(inputs: CheckInputs, conflicts: Sequence[Conflict]) -> Judged:
    if conflicts:
        inputs = replace(inputs, record=replace(inputs.record, conflicts=(*inputs.record.conflicts, *conflicts)))
    return Judged(inputs, inputs.judge())


def _inputs(subjects: Sequence[ReadRevision], records: Sequence[StoredRecord] | None) -> list[CheckInputs]:
    if records is None:
        records = stored_records([each.order for each in subjects])
    corrections = corrections_of([each.revision for each in subjects if each.revision.id])
    inputs = []
    for subject, record in zip(subjects, records, strict=True):
        corrected = [corrections.get(line.id, readings.NO_CORRECTION) for line in subject.lines]
        narratives = subject.narratives
        if subject.is_reused:
            narratives = without_descriptions(OrderToRead(subject.order, record), narratives)
        inputs.append(CheckInputs(subject.order, record, narratives, corrected, RULEBOOK_VERSION))
    return inputs


def store_checks(
    subjects: Sequence[ReadRevision], *, cause: Check.Cause, actor: str, records: Sequence[StoredRecord] | None = None
) -> list[Checked]:
    """Checks a few hundred revisions at most, of distinct orders, in one transaction.

    Corrections, and records unless the caller holds the lock and passes them, are read under the lock.
    So a reading that arrives late cannot undo a correction, and loses to a later revision.
    """
    with writing():
        states = states_of([each.order.number for each in subjects])
        current = Check.objects.filter(id__in=[state.current_check_id for state in states.values()])
        current_inputs = dict(current.values_list("revision_id", "inputs_digest"))
        results, entries = [], []
        disputes: dict[str, str] = {}
        for subject, (inputs, finding) in zip(subjects, judge_revisions(subjects, records), strict=True):
            state = states.get(subject.order.number)
            if state and state.revision_id > subject.revision.id:
                results.append(Checked(finding, None, superseded=True))
                continue
            check, lines = _rows(subject, inputs, finding, cause)
            # A correction always gets its own check, so that the reviewer's name is on the result.
            if current_inputs.get(subject.revision.id) == check.inputs_digest and cause != Check.Cause.CORRECTION:
                results.append(Checked(finding, None))
                continue
            results.append(Checked(finding, check))
            data = {
                "revision": subject.revision.number,
                "cause": cause,
                "result": check.recommendation,
                "held": check.held,
            }
            carried = carried_dispute(state, check, finding)
            disputes.update((finding.number, step.stage) for step in carried)
            entries.append(Entry(ORDER_CHECKED, order_subject(finding.number), data, [check, *lines, *carried]))
        append(entries, actor=actor)
        changed: list[OrderState] = [
            advance(states.get(each.finding.number), each.check.revision, each.check, each.finding.lines)
            for each in results
            if each.check
        ]
        for each in changed:
            each.dispute = disputes.get(each.number, "")
        save_states(changed)
    return results


def corrections_of(revisions: Sequence[Revision]) -> dict[int, readings.Correction]:
    """What the corrections so far add up to, by line id."""
    settled: dict[int, readings.Correction] = {}
    for each in Correction.objects.filter(line__revision__id__among={revision.id for revision in revisions}):
        before = settled.get(each.line_id, readings.NO_CORRECTION)
        settled[each.line_id] = readings.Correction(
            Kind(each.kind) if each.kind else before.kind, each.effective_start or before.start
        )
    return settled


def _rows(
    subject: ReadRevision, inputs: CheckInputs, finding: OrderFinding, cause: Check.Cause
) -> tuple[Check, list[LineCheck]]:
    texts = inputs.as_texts(subject.read_by)
    check = Check.part_of(
        "revision",
        subject.revision,
        cause=cause,
        reader=subject.read_by.name,
        reader_version=subject.read_by.version,
        recognizer_set=subject.read_by.recognizer_set,
        rulebook_version=inputs.rulebook_version,
        record_json=texts.record,
        inputs_digest=texts.digest,
        recommendation=finding.recommendation,
        held=finding.held,
        currency=finding.currency,
        at_issue=finding.at_issue,
        overcharged=finding.overcharged,
        undercharged=finding.undercharged,
        in_full=finding.in_full,
        notes_json=NOTES.dump(finding.notes),
    )
    lines = [
        LineCheck.part_of(
            "order_check",
            check,
            line_id=line.id,
            reading_json=reading_text,
            correction_json=correction_text,
            kind=found.kind,
            kind_source=found.kind_source,
            effective_start=found.effective_start,
            start_source=found.start_source,
            verdict=found.verdict,
            at_issue=found.at_issue,
            notes_json=NOTES.dump(found.notes),
        )
        for line, found, reading_text, correction_text in zip(
            subject.lines, finding.lines, texts.readings, texts.corrections, strict=True
        )
    ]
    return check, lines
