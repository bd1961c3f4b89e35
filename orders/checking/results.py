"""Whether two findings give the same result, and what a new check with the same result keeps."""

from django.db.models import F, QuerySet

from orders.models import Check, DisputeStep, OrderState
from rulebook.engine.findings import OrderFinding


def same_result(one: OrderFinding, other: OrderFinding) -> bool:
    """Readings and notes may differ."""

    def result(finding: OrderFinding) -> tuple[object, ...]:
        return finding.held, finding.currency, [(line.verdict, line.at_issue) for line in finding.lines]

    return result(one) == result(other)


def carried_dispute(state: OrderState | None, check: Check, finding: OrderFinding) -> list[DisputeStep]:
    """The step that keeps a dispute and its reference on the new check. Another result needs a fresh review."""
    if not (state and state.dispute and state.revision_id == check.revision.id):
        return []
    before = Check.objects.prefetch_related("lines__line").get(pk=state.current_check_id or 0)
    if not same_result(before.as_finding(), finding):
        return []
    references = before.dispute_steps.exclude(reference="").values_list("reference", flat=True)
    return [DisputeStep(order_check=check, stage=state.dispute, reference=references.last() or "")]


def steps_of_dispute(state: OrderState) -> QuerySet[DisputeStep]:
    """Those on the current check and on the checks that it was carried from, but none of a dispute that has ended."""
    checks = Check.objects.filter(revision=state.revision_id)
    carried_to = checks.filter(dispute_steps__event_seq=F("event_seq"))
    first = checks.exclude(id__in=carried_to).latest("id")
    return DisputeStep.objects.filter(order_check__in=checks.filter(id__gte=first.id))
