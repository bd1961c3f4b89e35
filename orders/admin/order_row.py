"""One row of the order list. It is formatted here because the admin's own cells took most of the page's time."""

from datetime import datetime

from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString

from orders.models import OrderState
from orders.reporting.holds import cause_of
from orders.reporting.workings import VERDICT_NAMES
from orders.templatetags.desk import result_badges, status_badges
from rulebook.engine.money import display_amount

# Each heading, with its first sort if it has an index.
COLUMNS = {
    "Order": "number",
    "Customer": "",
    "Seller": "",
    "Result": "",
    "At issue": "-gross",
    "Status": "",
    "Assignee": "",
    "Order date": "-order_date",
    "Received": "received_at",
}
_TICK = (
    '<td><input type="checkbox" class="action-select" name="_selected_action" value="{0}" aria-label="Tick {1}">'
    '<input type="hidden" name="check-{0}" value="{2}"></td>'
)
_ROW = (
    '<tr>{}<th scope="row" class="order"><a href="{}">{}</a></th>'
    '<td class="customer">{} <span class="hint">{}</span></td><td class="seller">{}</td>'
    '<td class="result">{} <span class="hint">{}</span></td><td class="at-issue">{} <span class="hint">{}</span></td>'
    '<td class="status">{}</td><td class="assignee">{}</td>'
    '<td class="order-date">{}</td><td class="received">{}</td></tr>'
)


def row_of(state: OrderState, url: str, may_tick: bool) -> SafeString:
    net = display_amount(state.at_issue, state.currency) if state.verdict_bits else ""
    gross = "" if state.gross == abs(state.at_issue) else f"{display_amount(state.gross, state.currency)} gross"
    causes = [*(VERDICT_NAMES[each] for each in state.failing_verdicts), *(cause_of(each).name for each in state.holds)]
    return format_html(
        _ROW,
        format_html(_TICK, state.id, state.number, state.current_check_id or "") if may_tick else "",
        *(url, state.number, state.customer, state.agreement, state.seller),
        *(result_badges(state), ", ".join(causes), net, gross),
        *(status_badges(state), state.assignee, state.order_date, _days_ago(state.received_at)),
    )


def _days_ago(moment: datetime) -> str:
    days = (timezone.now().date() - moment.date()).days
    return "today" if days < 1 else "yesterday" if days == 1 else f"{days:,} days ago"
