"""A person's own account, and a site admin's page of all accounts."""

from typing import Any

from csp.decorators import csp_replace
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.server.addresses import absolute
from annotator.teams import accounts
from annotator.teams.access import Request, require_site_admin, signed_in

# Browsers hold a form's redirects to the same rule, and a provider may pass people on to any other.
may_lead_to_provider = csp_replace({"form-action": None} if settings.OPENID else {})


class NewAccountForm(forms.Form):
    name = forms.CharField(max_length=150, help_text="Letters, digits and @ . + - _")
    admin = forms.BooleanField(required=False, label="An admin of the whole server")


@may_lead_to_provider
@signed_in
def account(request: Request) -> HttpResponse:
    form = PasswordChangeForm(request.user, request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is changed, and your other windows are signed out.")
        return redirect("account")
    return account_page(request, form)


@signed_in
@require_POST
def new_token(request: Request) -> HttpResponse:
    return account_page(request, PasswordChangeForm(request.user), secret=accounts.create_token(request.user))


def account_page(request: Request, form: PasswordChangeForm, secret: str = "") -> HttpResponse:
    form.fields["old_password"].widget.attrs["autofocus"] = False
    context = {"form": form, "secret": secret, "tokens": request.user.tokens.order_by("pk")}
    return render(request, "teams/account.html", {**context, "provider": settings.OPENID})


@signed_in
@require_POST
def revoke_token(request: Request, token_id: int) -> HttpResponse:
    get_object_or_404(request.user.tokens, pk=token_id).delete()
    messages.success(request, "The token no longer works.")
    return redirect("account")


@signed_in
def all_accounts(request: Request) -> HttpResponse:
    require_site_admin(request.user)
    form = NewAccountForm(request.POST or None)
    if form.is_valid():
        added = accounts.add_user(form.cleaned_data["name"], None, admin=form.cleaned_data["admin"])
        return accounts_page(request, NewAccountForm(), link_for=added)
    return accounts_page(request, form)


@signed_in
@require_POST
def change_account(request: Request, user_id: int) -> HttpResponse:
    require_site_admin(request.user)
    user = get_object_or_404(accounts.people(), pk=user_id)
    match request.POST.get("change"):
        case "link":
            return accounts_page(request, NewAccountForm(), link_for=accounts.find_user(user.username))
        case "activate" | "deactivate" as change:
            accounts.set_standing(user, request.user, is_active=change == "activate")
        case "promote" | "demote" as change:
            accounts.set_standing(user, request.user, is_superuser=change == "promote")
    return redirect("accounts")


def accounts_page(request: Request, form: NewAccountForm, link_for: Any = None) -> HttpResponse:
    link = link_for and absolute(request, accounts.password_path(link_for))
    context = {"form": form, "people": accounts.people(), "link_for": link_for, "link": link}
    return render(request, "teams/accounts.html", context)
