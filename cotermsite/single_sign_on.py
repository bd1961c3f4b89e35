"""django-allauth speaks the protocol. Who gets an account, and with which roles, is decided here."""

import hashlib
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import requests
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialLogin, SocialToken
from allauth.socialaccount.providers.oauth2.client import OAuth2Error
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from allauth.utils import generate_unique_username
from django.conf import settings
from django.contrib import admin, auth
from django.contrib.auth.models import Group, User
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST

from rulebook.trail.chain import SYSTEM, writing

logger = logging.getLogger(__name__)


class Adapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> NoReturn:
        """Ends every sign-in here, so that none of allauth's sign-up and account-linking pages is needed."""
        with writing():
            user = sociallogin.user if sociallogin.is_existing else _new_account(sociallogin)
            _follow_groups(user, sociallogin.account.extra_data)
        if not (user.is_active and user.is_staff):
            raise ImmediateHttpResponse(_refusal(request, f"The account {user.username} is switched off.", 403))
        if not user.get_all_permissions():
            reason = f"Your account, {user.username}, has no role yet. Ask an administrator for one."
            raise ImmediateHttpResponse(_refusal(request, reason, 403))
        auth.login(request, user, backend="django.contrib.auth.backends.ModelBackend")
        raise ImmediateHttpResponse(redirect(sociallogin.get_redirect_url(request) or "admin:index"))

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, error: Any = None, exception: Any = None, extra_context: Any = None
    ) -> NoReturn:
        logger.warning("Single sign-on failed: %s", exception or error)
        raise ImmediateHttpResponse(_refusal(request, "The provider did not confirm who you are.", 401))


@contextmanager
def _reading(what: str) -> Iterator[None]:
    """allauth takes the shape of an answer on trust. A malformed one counts as a failed request."""
    try:
        yield
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise requests.RequestException(f"The provider's {what} cannot be read: {error!r}") from error


class _Provider(OpenIDConnectOAuth2Adapter):
    @property
    def openid_config(self) -> dict[str, Any]:
        with _reading("configuration"):
            config: dict[str, Any] = super().openid_config
            for name in ("issuer", "authorization_endpoint", "token_endpoint"):
                if not isinstance(config[name], str):
                    raise KeyError(name)
        return config

    def get_access_token_data(self, *args: Any, **kwargs: Any) -> Any:
        with _reading("token"):
            return super().get_access_token_data(*args, **kwargs)

    def parse_token(self, data: Any) -> SocialToken:
        with _reading("token"):
            return super().parse_token(data)

    def scopes(self) -> list[str]:
        """Okta sends groups only for the `groups` scope, and Entra refuses a scope that it does not list."""
        if settings.COTERM_OIDC_SCOPES:
            return list(dict.fromkeys(["openid", *settings.COTERM_OIDC_SCOPES]))
        offered = "groups" in (self.openid_config.get("scopes_supported") or ["groups"])
        return ["openid", "profile", "email", *(["groups"] if offered and settings.COTERM_OIDC_ROLES else [])]

    def complete_login(self, request: HttpRequest, app: SocialApp, token: SocialToken, **kwargs: Any) -> SocialLogin:
        with _reading("details of the user"):
            login = super().complete_login(request, app, token, **kwargs)
            subjects = [claims["sub"] for claims in login.account.extra_data.values()]
        if any(subject in (None, "") for subject in subjects):
            raise OAuth2Error("The provider's answer names nobody.")
        account, issuer = login.account, self.openid_config["issuer"]
        if any(str(subject) != account.uid for subject in subjects):
            raise OAuth2Error("The ID token and the user's details name different people.")
        subject, account.uid = account.uid, hashlib.sha256(f"{issuer}\n{account.uid}".encode()).hexdigest()
        _adopt_old_account(account, issuer, subject)
        return login


def _adopt_old_account(account: SocialAccount, issuer: str, subject: str) -> None:
    """0.1.0 keyed an account by `sub` alone. It gets its new key if its last sign-in was at this issuer."""
    for old in SocialAccount.objects.filter(provider=account.provider, uid=subject):
        claims = _claims_in(old.extra_data) or old.extra_data
        if (claims.get("iss", issuer), str(claims.get("sub"))) == (issuer, subject):
            SocialAccount.objects.filter(id=old.id).update(uid=account.uid)


def _claims_in(answers: dict[str, Any]) -> dict[str, Any]:
    token = answers.get("id_token", {})
    given = {name: value for name, value in answers.get("userinfo", {}).items() if value is not None and name != "iss"}
    return {**token, **given}


def _new_account(sociallogin: SocialLogin) -> User:
    """Never an existing account: a name or an address at the provider does not prove who owns it here."""
    user: User = sociallogin.user
    names = [name for name in (user.username, user.email) if name.casefold() != SYSTEM]
    user.username = generate_unique_username([*names, "user"])
    user.is_staff = True
    user.set_unusable_password()
    user.save()
    sociallogin.account.user = user
    sociallogin.account.save()
    return user


def _follow_groups(user: User, answers: dict[str, Any]) -> None:
    """Gives and takes the roles that COTERM_OIDC_ROLES names, and leaves the others to administrators."""
    claim = _claims_in(answers).get(settings.COTERM_OIDC_GROUPS_CLAIM)
    if claim is None:  # Entra leaves it out above 200 groups, which is not the same as none
        if settings.COTERM_OIDC_ROLES:
            logger.warning("The provider sent no groups for %s, so their roles stay as they are.", user.username)
        return
    groups = claim if isinstance(claim, list) else [claim]
    due = {role for group, role in settings.COTERM_OIDC_ROLES if group in groups}
    not_due = {role for _, role in settings.COTERM_OIDC_ROLES} - due
    user.groups.remove(*user.groups.filter(name__in=not_due))
    user.groups.add(*Group.objects.filter(name__in=due))


def _refusal(request: HttpRequest, reason: str, status: int) -> HttpResponse:
    context = {"site_header": admin.site.site_header, "site_title": admin.site.site_title, "title": "Not signed in"}
    return render(request, "oidc/refused.html", context | {"reason": reason}, status=status)


def _set_out(request: HttpRequest, provider: _Provider) -> HttpResponse:
    flow = provider.get_provider()
    flow.app.settings = flow.app.settings | {"scope": provider.scopes()}
    response: HttpResponse = flow.redirect_from_request(request)
    return response


def _come_back(request: HttpRequest, provider: _Provider) -> HttpResponse:
    response: HttpResponse = OAuth2CallbackView.adapter_view(provider)(request)
    return response


def _asking_provider(request: HttpRequest, view: Any, provider_id: str) -> HttpResponse:
    try:
        response: HttpResponse = view(request, _Provider(request, provider_id))
    except SocialApp.DoesNotExist:
        raise Http404 from None
    except requests.RequestException as error:
        logger.error("The sign-in provider failed: %s", error)
        return _refusal(request, "The sign-in provider cannot be reached, or gave an unusable answer.", 502)
    return response


def install() -> list[URLPattern]:
    admin.site.login_template = "oidc/login.html"
    # The provider comes from settings alone, and its tokens are not kept.
    admin.site.unregister([model for model in (SocialApp, SocialToken) if admin.site.is_registered(model)])
    return [
        path(
            "sign-in/<provider_id>/",
            require_POST(_asking_provider),
            {"view": _set_out},
            name="openid_connect_login",
        ),
        path(
            "sign-in/<provider_id>/callback/",
            _asking_provider,
            {"view": _come_back},
            name="openid_connect_callback",
        ),
    ]
