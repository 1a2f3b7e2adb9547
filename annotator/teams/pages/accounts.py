"""A person's own account, and a site admin's page of all accounts."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from annotator.server.addresses import absolute
from annotator.teams import accounts, members
from annotator.teams.access import Request, require_site_admin
from annotator.teams.pages.steps import ask_first, render_with_secret, show_once

CHANGES = {
    "activate": {"is_active": True},
    "deactivate": {"is_active": False},
    "promote": {"is_superuser": True},
    "demote": {"is_superuser": False},
}
WARNINGS = {
    "deactivate": (
        "Deactivate {}?",
        "They are signed out, and their API tokens and the links that they made stop working for good. "
        "Their reviews stay.",
        "Deactivate",
    ),
    "demote": (
        "Remove {} as an admin of the server?",
        "They keep their roles in projects. Links that they could make only as an admin stop working.",
        "Remove as admin",
    ),
}


class NewAccountForm(forms.Form):
    name = forms.CharField(max_length=150, help_text="Letters, digits and @ . + - _")
    admin = forms.BooleanField(required=False, label="An admin of the whole server")


def account(request: Request) -> HttpResponse:
    form = PasswordChangeForm(request.user, request.POST or None)
    if form.is_valid():
        with transaction.atomic():
            accounts.revoke_secrets(form.save())
        update_session_auth_hash(request, request.user)
        messages.success(
            request, "Your password is changed. Your other windows are signed out, and your tokens revoked."
        )
        return redirect("account")
    form.fields["old_password"].widget.attrs["autofocus"] = False
    context = {"form": form, "tokens": request.user.tokens.order_by("pk"), "provider": settings.OPENID}
    return render_with_secret(request, "teams/account.html", context)


def new_token(request: Request) -> HttpResponse:
    return show_once(request, redirect("account"), token=accounts.create_token(request.user))


def revoke_token(request: Request, token_id: int) -> HttpResponse:
    get_object_or_404(request.user.tokens, pk=token_id).delete()
    messages.success(request, "The token no longer works.")
    return redirect("account")


def all_accounts(request: Request) -> HttpResponse:
    require_site_admin(request.user)
    form = NewAccountForm(request.POST or None)
    if form.is_valid():
        added = accounts.add_user(form.cleaned_data["name"], None, admin=form.cleaned_data["admin"])
        return show_password_link(request, added, is_reset=False)
    return render_with_secret(request, "teams/accounts.html", {"form": form, "people": accounts.people()})


def change_account(request: Request, user_id: int) -> HttpResponse:
    """A GET changes nothing: a refusal leads back here, to the address of the question."""
    require_site_admin(request.user)
    user = get_object_or_404(accounts.people(), pk=user_id)
    change = request.POST.get("change", "")
    if change == "link":
        return show_password_link(request, accounts.find_user(user.username), is_reset=True)
    if change in WARNINGS and "confirmed" not in request.POST:
        question, consequence, button = WARNINGS[change]
        return ask_first(request, question.format(user.username), consequence, button, reverse("accounts"))
    if change in CHANGES:
        members.change_account(user, request.user, **CHANGES[change])
    return redirect("accounts")


def show_password_link(request: Request, user: User, *, is_reset: bool) -> HttpResponse:
    link = absolute(request, accounts.password_path(user, request.user, is_reset=is_reset))
    return show_once(request, redirect("accounts"), link=link, name=user.username)
