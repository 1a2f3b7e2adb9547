"""Signing in through an OpenID Connect provider. It is imported only when one is set."""

from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialAccount, SocialLogin
from allauth.socialaccount.providers.openid_connect import views
from django.contrib import messages
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.shortcuts import redirect
from django.urls import path, reverse

from annotator.teams.claims import verified_address

NOT_VERIFIED = (
    "The provider did not confirm your e-mail address, so no account here could be matched to it. "
    "Sign in with a password and link the provider under Your account, or tell an admin. "
    "Microsoft Entra confirms it once the app has the optional claims email and xms_edov."
)

urlpatterns = [
    path("openid/<slug:provider_id>/start", views.login, name="openid_connect_login"),
    path("openid/<slug:provider_id>/callback", views.callback, name="openid_connect_callback"),
]


class ExistingAccountsOnly(DefaultSocialAccountAdapter):
    """The provider says who someone is. Only an admin or an invitation gives them an account."""

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        if sociallogin.state.get("process") == "connect":
            return
        address = verified_address(sociallogin.account.extra_data)
        if not sociallogin.is_existing and not address:
            turn_back(request, NOT_VERIFIED)
        if not sociallogin.is_existing and (user := awaiting_account(address)):
            sociallogin.connect(request, user)
        if not sociallogin.is_existing or not sociallogin.user.is_active:
            turn_back(request, "There is no account here for you. Ask an admin for one.")

    def is_open_for_signup(self, request: HttpRequest, sociallogin: SocialLogin) -> bool:
        return False

    def get_connect_redirect_url(self, request: HttpRequest, socialaccount: SocialAccount) -> str:
        return reverse("account")

    def on_authentication_error(self, request: HttpRequest, *_: Any, **__: Any) -> NoReturn:
        turn_back(request, "The provider did not sign you in. If this goes on, tell an admin.")


def awaiting_account(address: str) -> User | None:
    """One that an admin has named after this verified address, and that nobody has used.

    An account with a password is never matched, as whoever chose its name would share it.
    """
    unused = User.objects.filter(
        password__startswith=UNUSABLE_PASSWORD_PREFIX, last_login=None, is_active=True
    )
    return unused.filter(username__iexact=address).first()


def turn_back(request: HttpRequest, cause: str) -> NoReturn:
    messages.error(request, cause)
    raise ImmediateHttpResponse(redirect("account" if request.user.is_authenticated else "sign-in"))
