"""The pages on which a superuser manages people."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest

admin.site.unregister(User)


@admin.register(User)
class DeskUserAdmin(UserAdmin):
    """Evidence names people by username, so one can be deactivated but never renamed or deleted."""

    list_display = ("username", "first_name", "last_name", "email", "roles", "is_active", "is_superuser")
    add_fieldsets = (
        *(UserAdmin.add_fieldsets or ()),
        (
            "Role",
            {
                "fields": ("first_name", "last_name", "email", "groups"),
                "description": "Give the name as it appears on orders, so that nobody signs an order that they raised.",
            },
        ),
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).prefetch_related("groups")

    def roles(self, user: User) -> str:
        return ", ".join(group.name for group in user.groups.all())

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return ("username", "last_login", "date_joined") if obj else ()

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        if not change:
            obj.is_staff = True  # the admin is the whole product
        super().save_model(request, obj, form, change)
