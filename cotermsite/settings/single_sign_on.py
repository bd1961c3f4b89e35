"""Signing in through an OpenID Connect provider, when one is named."""

from importlib.util import find_spec
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from cotermsite.environment import text
from cotermsite.settings.base import INSTALLED_APPS, MIDDLEWARE

COTERM_OIDC_ISSUER = text("COTERM_OIDC_ISSUER").rstrip("/")
COTERM_OIDC_GROUPS_CLAIM = text("COTERM_OIDC_GROUPS_CLAIM", "groups")
COTERM_OIDC_SCOPES = text("COTERM_OIDC_SCOPES").replace(",", " ").split()
_client = {"client_id": text("COTERM_OIDC_CLIENT_ID"), "secret": text("COTERM_OIDC_CLIENT_SECRET")}


def _roles_of_groups() -> list[tuple[str, str]]:
    pairs = [pair.rpartition("=") for pair in text("COTERM_OIDC_ROLES").split(",") if pair.strip()]
    if not all(group.strip() and role.strip() for group, _, role in pairs):
        raise ImproperlyConfigured(
            "COTERM_OIDC_ROLES takes group=role pairs, such as deal-desk=reviewer,audit=auditor."
        )
    return [(group.strip(), role.strip()) for group, _, role in pairs]


COTERM_OIDC_ROLES = _roles_of_groups()

if COTERM_OIDC_ISSUER:
    if not find_spec("allauth"):
        raise ImproperlyConfigured('COTERM_OIDC_ISSUER needs the oidc extra. In a checkout: pip install ".[oidc]"')
    if not all(_client.values()):
        raise ImproperlyConfigured("COTERM_OIDC_ISSUER needs COTERM_OIDC_CLIENT_ID and COTERM_OIDC_CLIENT_SECRET.")
    # The ID token is trusted because it comes straight from the provider over TLS.
    _issuer = urlsplit(COTERM_OIDC_ISSUER)
    if _issuer.scheme != "https" and not (_issuer.scheme == "http" and _issuer.hostname in ("127.0.0.1", "localhost")):
        raise ImproperlyConfigured("COTERM_OIDC_ISSUER must begin with https://.")

    INSTALLED_APPS += [
        "allauth",
        "allauth.account",
        "allauth.socialaccount",
        "allauth.socialaccount.providers.openid_connect",
    ]
    MIDDLEWARE += ["allauth.account.middleware.AccountMiddleware"]
    SOCIALACCOUNT_ADAPTER = "cotermsite.single_sign_on.Adapter"
    SOCIALACCOUNT_PROVIDERS = {
        "openid_connect": {
            "APP": {
                **_client,
                "provider_id": "oidc",
                "name": "Single sign-on",
                "settings": {"server_url": COTERM_OIDC_ISSUER, "oauth_pkce_enabled": True},
            }
        }
    }
