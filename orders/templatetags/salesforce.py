"""The sync on the desk's pages: `{% sync_status %}` and `{% quote_link NUMBER %}`."""

from typing import Any

from django import template

from orders.connectors.salesforce import status

register = template.Library()


@register.inclusion_tag("admin/orders/salesforce/status.html")
def sync_status() -> dict[str, Any]:
    return {"sync": status.sync_status()}


@register.inclusion_tag("admin/orders/salesforce/quote_link.html")
def quote_link(number: str) -> dict[str, Any]:
    return {"quote": status.quote_link(number)}
