"""django-allauth speaks the protocol. Who gets an account, and with which roles, is decided here."""

import logging
from typing import Any, NoReturn

import requests
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialApp, SocialLogin, SocialToken
from allauth.socialaccount.providers.openid_connect import views
from allauth.utils import generate_unique_username
from django.conf import settings
from django.contrib import admin, auth
from django.contrib.auth.models import Group, User
from django.http import HttpRequest, HttpResponse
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
    claim = (answers.get("id_token", {}) | answers.get("userinfo", {})).get(settings.COTERM_OIDC_GROUPS_CLAIM)
    groups = claim if isinstance(claim, list) else [claim]
    due = {role for group, role in settings.COTERM_OIDC_ROLES if group in groups}
    not_due = {role for _, role in settings.COTERM_OIDC_ROLES} - due
    user.groups.remove(*user.groups.filter(name__in=not_due))
    user.groups.add(*Group.objects.filter(name__in=due))


def _refusal(request: HttpRequest, reason: str, status: int) -> HttpResponse:
    context = {"site_header": admin.site.site_header, "site_title": admin.site.site_title, "title": "Not signed in"}
    return render(request, "oidc/refused.html", context | {"reason": reason}, status=status)


def _asking_provider(request: HttpRequest, view: Any, provider_id: str) -> HttpResponse:
    try:
        response: HttpResponse = view(request, provider_id)
    except requests.RequestException as error:
        logger.error("The sign-in provider failed: %s", error)
        return _refusal(request, "The sign-in provider cannot be reached.", 502)
    return response


def install() -> list[URLPattern]:
    admin.site.login_template = "oidc/login.html"
    # The provider comes from settings alone, and its tokens are not kept.
    admin.site.unregister([model for model in (SocialApp, SocialToken) if admin.site.is_registered(model)])
    return [
        path(
            "sign-in/<provider_id>/",
            require_POST(_asking_provider),
            {"view": views.login},
            name="openid_connect_login",
        ),
        path(
            "sign-in/<provider_id>/callback/",
            _asking_provider,
            {"view": views.callback},
            name="openid_connect_callback",
        ),
    ]
