"""What a change of recognizers would fix and break, on labelled lines and past checks. Never on the test split."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain
from typing import Any, NamedTuple

from django.conf import settings
from django.db.models import QuerySet

from evaluations.models import GoldLabel
from evaluations.narratives.scoring import Outcome, score_reader
from evaluations.narratives.trials import Setting
from evaluations.teaching.splits import training_rows
from orders.checking.checks import corrections_of
from orders.models import Line, OrderState, Revision, SignOff
from orders.reading import get_reader
from orders.reading.base import OrderToRead, Reader
from orders.reading.recognizers.applying import TaughtReader
from orders.reading.recognizers.recognizer import Recognizer
from orders.support.batching import ORDERS_PER_BATCH
from rulebook.engine.findings import LineFinding
from rulebook.engine.judge import judge_order
from rulebook.engine.readings import NO_CORRECTION, Correction, NarrativeReading
from rulebook.engine.rules import Verdict
from rulebook.lookup import stored_records

CASES_KEPT = 25  # of each effect
FREE_READERS = ("phrase", "phrase-generic", "embedded")


class Effect(StrEnum):
    FALSE_PASS = "false PASS"
    BROKEN = "broken"
    HELD = "newly held"
    UNCONFIRMED = "changed, with no label"
    FIXED = "fixed"


class Change(NamedTuple):
    effect: Effect
    source: str
    where: str
    narrative: str
    before: str
    after: str


@dataclass(frozen=True, slots=True)
class Replay:
    reader: str
    training_rows: int
    orders: int
    changes: list[Change]

    @property
    def false_passes(self) -> int:
        return sum(each.effect is Effect.FALSE_PASS for each in self.changes)

    def as_json(self) -> dict[str, Any]:
        counts = Counter((each.effect, each.source) for each in self.changes)
        by_effect = [[each for each in self.changes if each.effect is effect] for effect in Effect]
        return {
            "reader": self.reader,
            "training_rows": self.training_rows,
            "orders": self.orders,
            "false_passes": self.false_passes,
            "counts": [[effect, counts[effect, "training"], counts[effect, "orders"]] for effect in Effect],
            "cases": [each._asdict() for changes in by_effect for each in changes[:CASES_KEPT]],
        }


def replay(before: Sequence[Recognizer], after: Sequence[Recognizer], changed: Sequence[Recognizer]) -> Replay:
    """Only narratives that hold a phrase of `changed` can differ, so only those are read. No model is called."""
    reader = get_reader(settings.COTERM_READER if settings.COTERM_READER in FREE_READERS else "embedded")
    old, new = TaughtReader(reader, before, ""), TaughtReader(reader, after, "")
    changes = list(_on_training_rows(old, new, changed))
    for states in orders_holding(changed, OrderState.objects.all()):
        changes += _on_orders(reader, old, new, states)
    return Replay(f"{reader.name} {reader.version}", len(training_rows()), OrderState.objects.count(), changes)


def orders_holding(recognizers: Sequence[Recognizer], states: QuerySet[OrderState]) -> Iterator[list[OrderState]]:
    """In batches, the orders whose current revision holds a phrase of theirs, on a line or in its notes."""
    lines = Line.objects.filter(revision__in=states.values("revision")).values_list(
        "revision_id", "narrative", "item", "group"
    )
    notes = states.exclude(revision__sales_notes="").values_list("revision_id", "revision__sales_notes")
    said = ((revision, text) for revision, *texts in lines.iterator() for text in texts if text)
    texts = chain(said, notes.iterator())
    ids = sorted({revision for revision, text in texts if any(each.occurs_in(text) for each in recognizers)})
    for at in range(0, len(ids), ORDERS_PER_BATCH):
        batch = states.filter(revision__in=ids[at : at + ORDERS_PER_BATCH]).order_by("id")
        yield list(batch.select_related("revision", "current_check").prefetch_related("revision__lines"))


def to_read(revisions: Sequence[Revision]) -> list[OrderToRead]:
    orders = [revision.as_facts() for revision in revisions]
    return [OrderToRead(order, stored) for order, stored in zip(orders, stored_records(orders), strict=True)]


def _on_training_rows(old: Reader, new: Reader, changed: Sequence[Recognizer]) -> Iterator[Change]:
    """Each row is set on a sound line and on the faulty lines that only it reveals."""
    rows = [row for row in training_rows() if any(each.occurs_in(row.narrative.text) for each in changed)]
    for was, now in zip(score_reader(old, rows).results, score_reader(new, rows).results, strict=True):
        if was.outcome is not now.outcome:
            row = now.trial.row
            is_unclear = now.trial.setting is Setting.UNCLEAR
            effects = {
                Outcome.RIGHT: Effect.FIXED,
                Outcome.LET_THROUGH: Effect.FALSE_PASS,
                Outcome.WRONG: Effect.BROKEN,
            }
            effect = effects.get(now.outcome, Effect.HELD)
            if now.outcome is Outcome.HELD and (is_unclear or was.outcome is Outcome.LET_THROUGH):
                effect = Effect.FIXED
            yield Change(
                effect, "training", f"{row.id}, {now.trial.setting}", row.narrative.text, was.outcome, now.outcome
            )


def _on_orders(reader: Reader, old: TaughtReader, new: TaughtReader, states: list[OrderState]) -> Iterator[Change]:
    """Judged as if nobody had corrected them, and compared with what people or labels say is right."""
    revisions = [state.revision for state in states]
    subjects, corrections = to_read(revisions), corrections_of(revisions)
    labels = GoldLabel.in_force().filter(order__in=[state.number for state in states])
    gold = {(each.order, each.line): (each.addon_kind, each.effective_start, each.verdict) for each in labels}
    agreed = SignOff.objects.filter(order_check__in=[state.current_check_id for state in states], agrees=True)
    signed = {
        line_id: known
        for line_id, *known in agreed.filter(order_check__lines__verdict__isnull=False).values_list(
            *(f"order_check__lines__{name}" for name in ("line", "kind", "effective_start", "verdict"))
        )
    }
    for revision, subject, read in zip(revisions, subjects, reader.read_orders(subjects), strict=True):
        lines, order, stored = list(revision.lines.all()), subject.order, subject.stored
        corrected = [corrections.get(line.id, NO_CORRECTION) for line in lines]
        earlier, readings = old.apply(subject, read), new.apply(subject, read)
        for line, is_covered, was, now, as_corrected in zip(
            lines,
            map(_covers, corrected, earlier, readings),
            judge_order(order, stored, earlier).lines,
            judge_order(order, stored, readings).lines,
            judge_order(order, stored, readings, corrected).lines,
            strict=True,
        ):
            if (was.verdict, was.at_issue) != (now.verdict, now.at_issue):
                known = gold.get((order.number, line.number)) or signed.get(line.id)
                if not known and (is_covered or as_corrected.verdict != now.verdict):
                    known = (as_corrected.kind, as_corrected.effective_start, as_corrected.verdict)
                where = f"{order.number}, line {line.number}"
                yield Change(_effect(now, known), "orders", where, line.narrative, _shown(was), _shown(now))


def _covers(correction: Correction, was: NarrativeReading, now: NarrativeReading) -> bool:
    """Whether a reviewer settled every point that is now read differently."""
    kind_covered, start_covered = correction.kind or was.kind == now.kind, correction.start or was.start == now.start
    return bool(kind_covered and start_covered) and correction != NO_CORRECTION


def _effect(now: LineFinding, known: Sequence[Any] | None) -> Effect:
    if now.held:
        return Effect.HELD
    if not known or known[2] is None:
        return Effect.UNCONFIRMED
    kind, start, verdict = known
    if now.verdict is Verdict.TIES:
        return Effect.FIXED if verdict == Verdict.TIES else Effect.FALSE_PASS
    return Effect.FIXED if (now.kind, now.effective_start, now.verdict) == (kind, start, verdict) else Effect.BROKEN


def _shown(found: LineFinding) -> str:
    return f"{found.verdict}, as {found.kind} from {found.effective_start}" if found.verdict else "held"
