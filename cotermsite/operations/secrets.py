"""Keeping secrets out of what is printed and logged."""

import os
import re
from urllib.parse import unquote

from django.conf import settings

HIDDEN = "***"
_PASSWORD_IN_URL = re.compile(r"(://[^:/\s]*:)(\S+)(@)")
_SECRET_IN_QUERY = re.compile(r"([?&][\w-]*(?:password|key|token|secret)=)[^&\s]+", re.IGNORECASE)


def is_secret(name: str) -> bool:
    return name.endswith(("_KEY", "_SECRET", "_TOKEN", "_PASSWORD", "_CHAT_URLS"))


def without_secrets(text: str) -> str:
    secrets = {settings.SECRET_KEY, settings.COTERM_TRAIL_KEY, *settings.COTERM_SECRET_CHAT_URLS}
    for name, value in os.environ.items():
        if name.startswith("COTERM_") and is_secret(name):
            secrets.update([value.strip(), *(value.split() if name.endswith("_URLS") else ())])
        elif name.endswith("_URL") and (found := _PASSWORD_IN_URL.search(value)):
            secrets |= {found[2], unquote(found[2])}
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= 8:  # a placeholder such as "none" would blank out ordinary words
            text = text.replace(secret, HIDDEN)
    return _SECRET_IN_QUERY.sub(rf"\1{HIDDEN}", _PASSWORD_IN_URL.sub(rf"\1{HIDDEN}\3", text))
