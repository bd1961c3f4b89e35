"""API tokens. Each belongs to a role, and only its digest is kept."""

import hashlib
import re
import secrets

from django.contrib.auth.models import Group
from django.utils import timezone

from orders.models import ApiToken
from rulebook.errors import CotermError
from rulebook.trail.actions import TOKEN_CREATED, TOKEN_REVOKED
from rulebook.trail.chain import record, writing

PREFIX = "coterm_"  # so that a scanner of secrets can be taught to find one
_NAME = re.compile(r"\w[\w .@+-]{0,99}")


class TokenRefused(CotermError):
    pass


def _digest(token: str) -> str:
    """A token is 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode()).hexdigest()


def create_token(name: str, role: str, *, actor: str) -> str:
    """Returns the token, which cannot be shown again."""
    if not _NAME.fullmatch(name):
        raise TokenRefused("Name the token with up to 100 letters, digits, spaces and . @ + - _ marks.")
    token = PREFIX + secrets.token_hex(32)
    with writing():
        if role not in (roles := sorted(Group.objects.values_list("name", flat=True))):
            raise TokenRefused(f'There is no role "{role}". Choose from: {", ".join(roles)}.')
        if ApiToken.objects.filter(name=name).exists():
            raise TokenRefused(f'There is already a token named "{name}". Names are not reused, even once revoked.')
        stored = ApiToken.objects.create(name=name, role=role, digest=_digest(token))
        record(TOKEN_CREATED, actor=actor, subject=str(stored), data={"role": role})
    return token


def revoke_token(name: str, *, actor: str) -> None:
    with writing():
        stored = ApiToken.objects.filter(name=name, revoked_at=None).first()
        if stored is None:
            raise TokenRefused(f'No token in use is named "{name}". `list_tokens` shows them.')
        stored.revoked_at = timezone.now()
        stored.save(update_fields=["revoked_at"])
        record(TOKEN_REVOKED, actor=actor, subject=str(stored))


def token_in_use(token: str) -> ApiToken | None:
    return ApiToken.objects.filter(digest=_digest(token), revoked_at=None).first()
