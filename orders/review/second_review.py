"""Whose corrections cleared a finding, and so need another reviewer's eyes."""

from collections.abc import Sequence

from orders.models import Check, Correction, LineCheck
from rulebook.engine import readings
from rulebook.engine.facts import Kind
from rulebook.engine.findings import LineFinding
from rulebook.engine.judge import judge_order
from rulebook.engine.rules import Verdict


def clearing_authors(check: Check) -> set[str]:
    """Each correction is judged twice: against the check that it replaced, and against what today's record and
    readings would give without it. So no recheck lifts the need, and one may bring it."""
    corrections = list(Correction.objects.filter(line__revision=check.revision_id).select_related("line"))
    if not corrections:
        return set()
    lines = list(check.lines.select_related("line"))
    order = check.revision.as_facts([each.line for each in lines])
    narratives = [each.narrative_reading for each in lines]
    so_far = {each.line_id: readings.NO_CORRECTION for each in lines}
    authors = set()
    for correction in corrections:
        without = judge_order(
            order, check.stored_record, narratives, list(so_far.values()), version=check.rulebook_version
        ).lines
        replaced = Check.objects.filter(revision=check.revision_id, event_seq__lt=correction.event_seq).latest("id")
        shown = replaced.lines.select_related("line")
        for now, then, otherwise in zip(lines, shown, without, strict=True):
            # The kind of one line can settle another with the same SKU.
            same_sku = correction.kind and now.line.sku.casefold() == correction.line.sku.casefold()
            if (now.line_id == correction.line_id or same_sku) and _is_cleared(now, then, otherwise):
                authors.add(correction.recorded_by)
        before = so_far[correction.line_id]
        so_far[correction.line_id] = readings.Correction(
            Kind(correction.kind) if correction.kind else before.kind, correction.effective_start or before.start
        )
    return authors


def _is_cleared(now: LineCheck, then: LineCheck, otherwise: LineFinding) -> bool:
    earlier: Sequence[LineFinding] = (then.as_finding(), otherwise)
    if now.as_finding().fails:
        return False
    if any(each.fails for each in earlier):
        return True
    doubts = {note.code for each in earlier for note in each.notes}
    said = then.narrative_reading
    return now.verdict == Verdict.TIES and (
        ("held-kind" in doubts and said.kind.value != now.kind)
        or ("held-start" in doubts and said.start.value != now.effective_start)
    )
