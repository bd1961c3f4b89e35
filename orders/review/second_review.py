"""Whose corrections cleared or lessened a finding, and so need another reviewer's eyes."""

from dataclasses import replace

from orders.models import Check, Correction, LineCheck
from orders.models.inputs import CheckInputs
from rulebook.engine import readings
from rulebook.engine.facts import Kind
from rulebook.engine.findings import LineFinding
from rulebook.engine.rules import Verdict


def clearing_authors(check: Check) -> set[str]:
    """Each correction is judged twice: against the check that it replaced, and against what today's record and
    readings would give without it. So no recheck lifts the need, and one may bring it."""
    corrections = list(Correction.objects.filter(line__revision=check.revision_id).select_related("line"))
    if not corrections:
        return set()
    check = Check.objects.select_related("revision").prefetch_related("lines__line").get(id=check.id)
    inputs, lines = CheckInputs.of(check), list(check.lines.all())
    so_far = {each.line_id: readings.NO_CORRECTION for each in lines}
    without = replace(inputs, corrections=list(so_far.values())).judge().lines
    authors = set()
    for correction in corrections:
        before = so_far[correction.line_id]
        so_far[correction.line_id] = readings.Correction(
            Kind(correction.kind) if correction.kind else before.kind, correction.effective_start or before.start
        )
        with_it = replace(inputs, corrections=list(so_far.values())).judge().lines
        replaced = Check.objects.filter(revision=check.revision_id, event_seq__lt=correction.event_seq).latest("id")
        shown = replaced.lines.select_related("line")
        for now, then, otherwise, after in zip(lines, shown, without, with_it, strict=True):
            # One line's reading can settle another: the same SKU, the other half of a swap, a percentage of it.
            same_sku = correction.kind and now.line.sku.casefold() == correction.line.sku.casefold()
            moved = (otherwise.verdict, otherwise.at_issue) != (after.verdict, after.at_issue)
            if (now.line_id == correction.line_id or same_sku or moved) and _is_cleared(now, then, otherwise):
                authors.add(correction.recorded_by)
        without = with_it
    return authors


def _is_cleared(now: LineCheck, then: LineCheck, otherwise: LineFinding) -> bool:
    earlier, found = (then.as_finding(), otherwise), now.as_finding()
    if any(each.fails and _is_less(found, each) for each in earlier):
        return True
    doubts = {note.code for each in earlier for note in each.notes}
    said = then.narrative_reading
    return now.verdict == Verdict.TIES and (
        ("held-kind" in doubts and said.kind.value != now.kind)
        or ("held-start" in doubts and said.start.value != now.effective_start)
    )


def _is_less(found: LineFinding, failed: LineFinding) -> bool:
    """An overcharge that became an undercharge is gone, however large the undercharge."""
    gap, was = found.at_issue or 0, failed.at_issue or 0
    return not found.fails or abs(gap) < abs(was) or gap * was < 0
