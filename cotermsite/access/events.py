"""Sign-ins and changes of access, written to the trail as they happen."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from django.contrib.auth import signals as auth_signals
from django.contrib.auth.models import Group, Permission, User
from django.db.models import Model, signals
from django.http import HttpRequest, HttpResponse

from rulebook.trail.actions import (
    ROLE_DELETED,
    ROLE_GRANTED,
    ROLE_RENAMED,
    ROLE_REVOKED,
    USER_CHANGED,
    USER_CREATED,
    USER_DELETED,
    USER_PASSWORD_CHANGED,
    USER_SIGN_IN_FAILED,
    USER_SIGNED_IN,
    USER_SIGNED_OUT,
)
from rulebook.trail.chain import command_actor, record

# Names and email count as access, since they decide who is taken to have raised an order.
WATCHED = ("username", "first_name", "last_name", "email", "is_active", "is_staff", "is_superuser")

_request: ContextVar[HttpRequest | None] = ContextVar("request", default=None)


def acting_user_middleware(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    """Lets a model signal name the person behind it."""

    def middleware(request: HttpRequest) -> HttpResponse:
        token = _request.set(request)
        try:
            return get_response(request)
        finally:
            _request.reset(token)

    return middleware


def _actor() -> str:
    request = _request.get()
    return command_actor() if request is None else request.user.get_username() or "system:sign-in"


def _subject(of: Model) -> str:
    return f"{'user' if isinstance(of, User) else 'role'}:{of}"


def _address(request: HttpRequest | None) -> dict[str, str]:
    return {"address": request.META.get("REMOTE_ADDR", "")} if request else {}


def _signed_in(request: HttpRequest | None, user: User, **kwargs: Any) -> None:
    record(USER_SIGNED_IN, actor=user.get_username(), subject=_subject(user), data=_address(request))


def _signed_out(user: User | None, **kwargs: Any) -> None:
    if user:
        record(USER_SIGNED_OUT, actor=user.get_username(), subject=_subject(user))


def _sign_in_failed(credentials: dict[str, Any], request: HttpRequest | None = None, **kwargs: Any) -> None:
    # An unknown name may be a mistyped password, and tries during a lock-out could fill a trail that never shrinks.
    user = User.objects.filter(username=credentials.get("username") or "").first()
    if user and not getattr(request, "axes_locked_out", False):
        record(USER_SIGN_IN_FAILED, actor="system:sign-in", subject=_subject(user), data=_address(request))


def _before_saving_user(instance: Any, **kwargs: Any) -> None:
    instance._access_before = User.objects.filter(pk=instance.pk).values(*WATCHED, "password").first()


def _saved_user(instance: Any, **kwargs: Any) -> None:
    before, after = instance._access_before, User.objects.values(*WATCHED, "password").get(pk=instance.pk)
    changed = [name for name in WATCHED if before is None or before[name] != after[name]]
    if changed:
        data = {
            "before": before and {name: before[name] for name in changed},
            "after": {name: after[name] for name in changed},
        }
        record(USER_CHANGED if before else USER_CREATED, actor=_actor(), subject=_subject(instance), data=data)
    if before and before["password"] != after["password"]:
        record(USER_PASSWORD_CHANGED, actor=_actor(), subject=_subject(instance))


def _before_saving_group(instance: Group, **kwargs: Any) -> None:
    if renamed := Group.objects.filter(pk=instance.pk).exclude(name=instance.name).first():
        record(ROLE_RENAMED, actor=_actor(), subject=_subject(renamed), data={"after": instance.name})


def _deleting(instance: User | Group, **kwargs: Any) -> None:
    if isinstance(instance, User):
        record(USER_DELETED, actor=_actor(), subject=_subject(instance))
    else:
        members = sorted(map(str, instance.user_set.all()))
        record(ROLE_DELETED, actor=_actor(), subject=_subject(instance), data={"members": members})


def _membership_changed(
    sender: type[Model], instance: Model, action: str, model: type[Model], pk_set: set[int] | None, **kwargs: Any
) -> None:
    if action not in ("post_add", "pre_remove", "pre_clear"):
        return
    links = sender._default_manager.filter(**{str(instance._meta.model_name): instance})
    others = model._default_manager.filter(pk__in=links.values(str(model._meta.model_name)))
    for other in others if pk_set is None else others.filter(pk__in=pk_set):
        holder, held = (
            (other, instance) if isinstance(other, User) or isinstance(instance, Permission) else (instance, other)
        )
        data = {"permission": held.codename} if isinstance(held, Permission) else {"role": str(held)}
        record(
            ROLE_GRANTED if action == "post_add" else ROLE_REVOKED,
            actor=_actor(),
            subject=_subject(holder),
            data=data,
        )


def connect() -> None:
    auth_signals.user_logged_in.connect(_signed_in)
    auth_signals.user_logged_out.connect(_signed_out)
    auth_signals.user_login_failed.connect(_sign_in_failed)
    signals.pre_save.connect(_before_saving_user, sender=User)
    signals.post_save.connect(_saved_user, sender=User)
    signals.pre_save.connect(_before_saving_group, sender=Group)
    for model in (User, Group):
        signals.pre_delete.connect(_deleting, sender=model)
    for link in (User.groups.through, User.user_permissions.through, Group.permissions.through):
        signals.m2m_changed.connect(_membership_changed, sender=link)
