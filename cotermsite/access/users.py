"""Making users."""

import secrets
from collections.abc import Sequence

from django.contrib.auth.models import Group, User

from rulebook.trail.chain import writing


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
