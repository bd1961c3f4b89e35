from django.contrib import admin
from django.utils.html import format_html, format_html_join

from rulebook.admin.base import ReadOnlyAdmin
from rulebook.models import HouseLimits


@admin.register(HouseLimits)
class HouseLimitsAdmin(ReadOnlyAdmin):
    list_display = ("__str__", "standing", "listed", "recorded_at", "recorded_by")
    fields = ("standing", "listed", "recorded_at", "recorded_by", "source_name", "as_loaded")
    ordering = ("-id",)

    def standing(self, row: HouseLimits) -> str:
        return "Replaced" if HouseLimits.objects.filter(id__gt=row.id).exists() else "In force"

    @admin.display(description="limits")
    def listed(self, row: HouseLimits) -> str:
        return format_html_join("", "<div>{}</div>", ([limit] for limit in row.limits)) or "None"

    @admin.display(description="file as loaded")
    def as_loaded(self, row: HouseLimits) -> str:
        return format_html("<pre>{}</pre>", row.source_text)
