"""Getting in: by password, or by a link that works once."""

from typing import Any

from csp.decorators import csp_replace
from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.forms import AuthenticationForm, SetPasswordForm, UserCreationForm
from django.contrib.auth.views import LoginView
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from annotator.teams import accounts, invitations
from annotator.teams.access import Request

PASSWORD_BACKEND = "django.contrib.auth.backends.ModelBackend"

# Browsers hold a form's redirects to the same rule, and a provider may pass people on to any other.
may_lead_to_provider = csp_replace({"form-action": None} if settings.OPENID else {})


class SignInForm(AuthenticationForm):
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": "That name and password do not match.",
    }


sign_in = LoginView.as_view(
    template_name="teams/sign_in.html",
    form_class=SignInForm,
    extra_context={"has_admin": invitations.has_site_admin, "provider": settings.OPENID},
)


@never_cache
@transaction.atomic
def set_password(request: Request, password_secret: str) -> HttpResponse:
    if not (link := accounts.find_password_link(password_secret)):
        return render(request, "teams/dead_link.html", status=404)
    form = SetPasswordForm(link.user, request.POST or None)
    if not form.is_valid():
        return render(request, "teams/set_password.html", {"form": form, "link": link})
    link.delete()
    if link.is_reset:
        accounts.revoke_secrets(link.user)
    login(request, form.save(), PASSWORD_BACKEND)
    return redirect("home")


@never_cache
@transaction.atomic
def join(request: Request, secret: str) -> HttpResponse:
    if not (invitation := invitations.find_invitation(secret)):
        return render(request, "teams/dead_link.html", status=404)
    form: Any = None if request.user.is_authenticated else UserCreationForm(request.POST or None)
    if form is None and not invitations.gains_from(invitation, request.user):
        return render(request, "teams/needless_link.html", {"invitation": invitation})
    if request.method == "POST" and (form is None or form.is_valid()):
        if form:
            login(request, form.save(), PASSWORD_BACKEND)
        invitations.accept(invitation, request.user)
        return redirect("home")
    return render(request, "teams/join.html", {"invitation": invitation, "form": form})
