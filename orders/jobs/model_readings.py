"""A stored order is held as pending until a job brings the model's readings."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from orders.checking.checks import ReadBy, ReadRevision, store_checks
from orders.jobs import queue
from orders.models import Check, Job, OrderState, Revision
from orders.reading.base import OrderToRead
from orders.reading.desk import desk_reader
from orders.reading.model.ledger import cap_is_reached, next_opening
from rulebook.engine.findings import OrderFinding
from rulebook.engine.judge import judge_order
from rulebook.engine.readings import Doubt, NarrativeReading
from rulebook.lookup import stored_records
from rulebook.trail.chain import writing

_WAITING_FOR_THE_CAP = "Waiting for the daily cap"
_GIVEN_UP = NarrativeReading.unread(Doubt.MODEL_FAILED, detail="its job was given up")


def _is_pending(readings: Iterable[NarrativeReading]) -> bool:
    return any(Doubt.MODEL_PENDING in (each.kind.doubt, each.start.doubt) for each in readings)


def _states(numbers: Iterable[str], *, lines: bool = True) -> dict[str, OrderState]:
    states = OrderState.objects.filter(number__in=list(numbers)).select_related("current_check")
    return {state.number: state for state in (states.prefetch_related("current_check__lines") if lines else states)}


def _readings(check: Check) -> list[NarrativeReading]:
    return [line.narrative_reading for line in check.lines.all()]


def queue_pending(subjects: Sequence[ReadRevision], *, actor: str) -> tuple[list[ReadRevision], list[int]]:
    """Call it in the import's transaction. Gives the readings to store now, and the jobs that will bring the rest."""
    pending = {each.order.number: each for each in subjects if _is_pending(each.narratives)}
    states, jobs = _states(pending), []
    for number, subject in pending.items():
        state, revision, (reader, version, _) = states.get(number), subject.revision, subject.read_by
        if state and state.revision_id > revision.id:
            continue
        check = state.current_check if state and state.revision_id == revision.id else None
        if state and check and ReadBy(check.reader, check.reader_version, check.recognizer_set) == subject.read_by:
            pending[number] = replace(subject, narratives=_readings(check))  # so a retry stores no new check
            if state.outcome:
                continue
        key = f"read {revision.id} {reader} {version}"
        jobs.append(
            Job(key=key, kind=Job.Kind.READ, revision=revision, reader=reader, reader_version=version, actor=actor)
        )
    return [pending.get(each.order.number, each) for each in subjects], queue.enqueue(jobs)


def findings_now(subjects: Sequence[ReadRevision], earlier: Sequence[OrderFinding]) -> list[OrderFinding]:
    """Each revision's current result, citing the rows as they were just read. A superseded one keeps `earlier`."""
    states, findings = _states(each.order.number for each in subjects), []
    for subject, finding in zip(subjects, earlier, strict=True):
        check = states[subject.order.number].current_check
        if check and check.revision_id == subject.revision.id:
            corrections = [line.correction for line in check.lines.all()]
            finding = judge_order(
                subject.order, check.stored_record, _readings(check), corrections, version=check.rulebook_version
            )
        findings.append(finding)
    return findings


def _awaited(jobs: Sequence[Job]) -> dict[int, Check]:
    """The current check, by job id, where no revision, other reader or sign-off has overtaken the job."""
    numbers = dict(queue.held(jobs).values_list("id", "revision__order"))
    states, awaited = _states(numbers.values(), lines=False), {}
    for job in jobs:
        state = states.get(numbers.get(job.id, ""))
        check = state.current_check if state and not state.outcome else None
        wanted = (job.revision_id, job.reader, job.reader_version)
        if check and (check.revision_id, check.reader, check.reader_version) == wanted:
            awaited[job.id] = check
    return awaited


def read(jobs: Sequence[Job]) -> None:
    """For claimed jobs of one reader and actor."""
    reader, wanted = desk_reader(jobs[0].reader), _awaited(jobs)
    revisions = Revision.objects.prefetch_related("lines").in_bulk([check.revision_id for check in wanted.values()])
    unread = [ReadRevision.of(revisions[check.revision_id], (), ReadBy.reader(reader)) for check in wanted.values()]
    records = stored_records([each.order for each in unread])
    narratives = reader.read_orders(
        [
            OrderToRead(each.order, record, each.revision.source_text)
            for each, record in zip(unread, records, strict=True)
        ]
    )
    read_now = {id: replace(each, narratives=said) for id, each, said in zip(wanted, unread, narratives, strict=True)}
    with writing():
        still_wanted = read_now.keys() & _awaited(jobs)
        subjects = [subject for id, subject in read_now.items() if id in still_wanted]
        store_checks(subjects, cause=Check.Cause.MODEL_REPLY, actor=jobs[0].actor)
        if waiting := [job for job in jobs if job.id in still_wanted and _is_pending(read_now[job.id].narratives)]:
            # The check now names this process's reader, which its settings may have made another version.
            queue.held(waiting).update(attempts=0, reader_version=reader.version)
            problem = _WAITING_FOR_THE_CAP if cap_is_reached() else "Waiting for the provider"
            queue.release(waiting, due_at=next_opening(), problem=f"{problem}.")
        queue.finish(jobs)


def resume_under_the_cap() -> None:
    """A cap that was raised today lets the orders that wait for it go on."""
    if not cap_is_reached():
        queue.make_due(Job.objects.filter(problem__startswith=_WAITING_FOR_THE_CAP, attempts=0))


def give_up(job: Job) -> None:
    """The order must not go on saying that an answer is coming."""
    for check in _awaited([job]).values():
        readings = [_GIVEN_UP if _is_pending([each]) else each for each in _readings(check)]
        subject = replace(ReadRevision.as_in(check), narratives=readings)
        store_checks([subject], cause=Check.Cause.MODEL_REPLY, actor=job.actor)
