"""The pages on which a superuser manages people."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.admin import GroupAdmin, UserAdmin
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import Group, User
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from cotermsite.access.lock_outs import lift_lock_out, locked_until
from cotermsite.access.roles import ROLES

admin.site.unregister([User, Group])

_ADMINISTRATOR = {"is_superuser": True, "is_active": True, "is_staff": True}


class DeskUserForm(UserChangeForm):
    def clean(self) -> None:
        super().clean()
        administrators = list(User.objects.select_for_update().filter(**_ADMINISTRATOR))
        if administrators == [self.instance] and not all(map(self.cleaned_data.get, _ADMINISTRATOR)):
            raise ValidationError("This is the last superuser who can sign in. Make another one first.")


class RoleForm(forms.ModelForm):
    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if name != self.instance.name:
            if self.instance.name in ROLES:
                raise ValidationError(f"{self.instance.name} is one of Coterm's roles, which are found by name.")
            if name.casefold() in ROLES:
                raise ValidationError(f"{name.casefold()} is the name of one of Coterm's roles.")
        return name


@admin.register(Group)
class RoleAdmin(GroupAdmin):
    form = RoleForm
    actions = None

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return not (obj and obj.name in ROLES) and super().has_delete_permission(request, obj)


@admin.register(User)
class DeskUserAdmin(UserAdmin):
    """Evidence names people by username, so one can be deactivated but never renamed or deleted."""

    list_display = ("username", "first_name", "last_name", "email", "roles", "is_active", "is_superuser", "locked_out")
    form = DeskUserForm
    actions = ("lift_lock_outs",)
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

    def locked_out(self, user: User) -> str:
        until = locked_until(user.username)
        return f"until {timezone.localtime(until):%H:%M %Z}" if until else ""

    @admin.action(description="Lift the lock-out", permissions=["change"])
    def lift_lock_outs(self, request: HttpRequest, users: QuerySet[User]) -> None:
        for user in users:
            if lift_lock_out(user.username, actor=request.user.get_username()):
                messages.success(request, f"The user {user.username} can sign in again.")
            else:
                messages.info(request, f"The user {user.username} is not locked out.")

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return ("username", "last_login", "date_joined") if obj else ()

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        if not change:
            obj.is_staff = True  # the admin is the whole product
        super().save_model(request, obj, form, change)
