"""How amounts, results and statuses look on the desk's pages."""

from decimal import Decimal

from django import template
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from orders.models import FINISHED, WITH_SELLER, Check, Disposition, OrderState, Outcome, Status
from orders.reporting import holds
from orders.reporting.agreements import agreement_url
from orders.reporting.caveats import caveats
from orders.reporting.cited_rows import SourceTable
from rulebook.engine.money import display_amount

register = template.Library()
register.filter(agreement_url)

_STATUS_TONES = {
    Status.OPEN: "info",
    Status.HELD: "warn",
    Status.RETURNED: "bad",
    Status.CONTESTED: "bad",
    Status.RESOLVED: "info",
    Status.SIGNED: "good",
}


def _badges(badges: list[tuple[str, str]]) -> SafeString:
    return format_html_join(" ", '<span class="badge {}">{}</span>', badges)


@register.filter
def amount(minor: int, currency: str) -> str:
    return display_amount(minor, currency)


@register.filter
def printed(figure: Decimal | None) -> str:
    """With the places that were printed."""
    return f"{figure:,f}" if isinstance(figure, Decimal) else "–"


@register.filter
def count(quantity: Decimal | None) -> str:
    """A stored quantity has no printed places."""
    return printed(quantity.normalize() if isinstance(quantity, Decimal) else None)


@register.filter
def result_badges(result: OrderState | Check) -> SafeString:
    badges = []
    if result.recommendation:
        badges.append(("good" if result.recommendation == "PASS" else "bad", result.recommendation))
    if result.held:
        badges.append(("warn", "HELD"))
    return _badges(badges + _caveats(result))


@register.filter
def caveat_badges(result: OrderState | Check) -> SafeString:
    return _badges(_caveats(result))


def _caveats(result: OrderState | Check) -> list[tuple[str, str]]:
    return [("warn", words) for words in caveats(result)] if result.recommendation == "PASS" else []


@register.filter
def cells_of(table: SourceTable, citation: str) -> list[tuple[str, str]]:
    return table.cells_of(citation)


@register.filter
def next_step(code: str) -> str:
    return holds.cause_of(code).next_step


@register.inclusion_tag("admin/orders/holds_by_cause.html")
def holds_by_cause() -> dict[str, object]:
    return {"causes": holds.holds_by_cause()}


@register.filter
def status_badges(state: OrderState) -> SafeString:
    status = Status(state.status)
    badges = [(_STATUS_TONES.get(status, "muted"), "Signed off" if status is Status.SIGNED else str(status.label))]
    if state.outcome == Outcome.DISAGREED:
        badges.append(("warn", "Disagreed"))
    if state.outcome and status in WITH_SELLER:
        badges.append(("muted", "Closed" if state.outcome == Outcome.CLOSED else "Signed off"))
    if state.conclusion:
        badges.append(("muted" if state.conclusion == "right" else "bad", f"Found {state.conclusion}"))
    if state.disposition == Disposition.PUT_RIGHT:
        badges.append(("good", "Put right"))
    if state.marked:
        badges.append(("warn", "Marked"))
    if state.dispute and status in FINISHED:
        badges.append(("muted", "Resolved"))
    if state.corrected:
        badges.append(("muted", "Corrected"))
    return _badges(badges)
