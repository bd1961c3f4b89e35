"""How amounts, results and statuses look on the desk's pages."""

from decimal import Decimal

from django import template
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from orders.models import FINISHED, Check, OrderState, Outcome, Status
from rulebook.engine.money import display_amount

register = template.Library()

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
def result_badges(result: OrderState | Check) -> SafeString:
    badges = []
    if result.recommendation:
        badges.append(("good" if result.recommendation == "PASS" else "bad", result.recommendation))
    return _badges([*badges, ("warn", "HELD")] if result.held else badges)


@register.filter
def status_badges(state: OrderState) -> SafeString:
    status = Status(state.status)
    badges = [(_STATUS_TONES.get(status, "muted"), "Signed off" if status is Status.SIGNED else str(status.label))]
    if state.outcome == Outcome.DISAGREED:
        badges.append(("warn", "Disagreed"))
    if state.dispute and status in FINISHED:
        badges.append(("muted", "Resolved"))
    if state.corrected:
        badges.append(("muted", "Corrected"))
    return _badges(badges)
