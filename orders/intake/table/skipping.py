"""The three kinds of line that are skipped and counted, because they add nothing to any agreement."""

from orders.intake.accounting.fees import fees_in
from orders.intake.accounting.mentions import lone_figure
from orders.intake.errors import quoted
from orders.intake.table.cells import is_unchanged_cpq_line, truth
from orders.intake.table.headers import Header
from orders.intake.table.layouts import CPQ
from orders.intake.values.text import is_blank, squash

NEW_BUSINESS, NOT_TAKEN, UNCHANGED = "new-business line", "optional line", "unchanged line"
NO_LINE = "no line changes anything"

_NEW_BUSINESS_TYPES = {"quote", "new", "newbusiness", "newlogo", "newsale"}


def reason_to_skip(cells: dict[str, str], header: Header) -> str:
    if is_blank(cells["agreement"]):
        order_type = cells.get("order_type") or (cells.get("type", "") if header.profile == CPQ else "")
        if squash(order_type) in _NEW_BUSINESS_TYPES:
            return NEW_BUSINESS
    if truth(cells.get("optional", "")):
        return NOT_TAKEN
    return UNCHANGED if is_unchanged_cpq_line(cells, header) else ""


def charge_beside(cells: dict[str, str]) -> str:
    """The order's total or notes on an unchanged line, if they charge something that another line must account for."""
    if (total := lone_figure("", cells.get("order_total", ""))) and total.value:
        return f"its total is {quoted(cells['order_total'])}"
    notes = cells.get("sales_notes", "")
    return f"its notes say {quoted(notes)}" if notes and fees_in(notes) else ""
