"""The three kinds of line that are skipped and counted, because they add nothing to any agreement."""

from orders.intake.table.cells import is_unchanged_cpq_line, truth
from orders.intake.table.headers import Header
from orders.intake.table.layouts import CPQ
from orders.intake.values.text import is_blank, squash

NEW_BUSINESS, NOT_TAKEN, UNCHANGED = "new-business line", "optional line", "unchanged line"

_NEW_BUSINESS_TYPES = {"quote", "new", "newbusiness", "newlogo", "newsale"}


def reason_to_skip(cells: dict[str, str], header: Header) -> str:
    if is_blank(cells["agreement"]):
        order_type = cells.get("order_type") or (cells.get("type", "") if header.profile == CPQ else "")
        if squash(order_type) in _NEW_BUSINESS_TYPES:
            return NEW_BUSINESS
    if truth(cells.get("optional", "")):
        return NOT_TAKEN
    return UNCHANGED if is_unchanged_cpq_line(cells, header) else ""
