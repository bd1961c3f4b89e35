from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString


def call_link(call_id: int) -> SafeString:
    url = reverse("admin:orders_modelcall_change", args=[call_id])
    return format_html('<a class="nowrap" href="{}">call {}</a>', url, call_id)
