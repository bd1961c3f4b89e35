"""Making users."""

import secrets
from collections.abc import Sequence

from django.contrib.auth.models import Group, User
from django.core.exceptions import ValidationError

from rulebook.trail.chain import writing


def refuse_namesake(username: str) -> None:
    """The trail names people by username, and a reader would take Ana for ana."""
    for other in User.objects.exclude(username=username).values_list("username", flat=True):
        if User.normalize_username(other).casefold() == User.normalize_username(username).casefold():
            raise ValidationError(f"The user {other} already exists, and a username must differ by more than case.")


def create_user(
    username: str, *, roles: Sequence[str] = (), superuser: bool = False, name: str = "", email: str = ""
) -> str:
    """Returns the generated password. Raises Django's ValidationError."""
    password = secrets.token_urlsafe(15)
    first_name, _, last_name = name.strip().rpartition(" ")
    user = User(
        username=username,
        first_name=first_name,
        last_name=last_name,
        email=email,
        is_staff=True,
        is_superuser=superuser,
    )
    user.set_password(password)
    with writing():
        user.full_clean()
        user.save()
        user.groups.set(Group.objects.filter(name__in=roles))
    return password
