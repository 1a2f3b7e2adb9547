"""Accounts, and the secrets that open them: passwords, links to set one, and API tokens."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.db.models import F, QuerySet
from django.db.models.functions import Lower
from django.urls import get_script_prefix
from django.utils import timezone

from annotator.teams.models import PasswordLink, Token
from corpus.errors import Refusal

PASSWORD_LINK_LASTS = timedelta(days=3)
TOKEN_OWNER = """
    SELECT auth_user.* FROM auth_user JOIN teams_token ON user_id = auth_user.id
    WHERE digest = %s AND is_active
"""


def digest(secret: str) -> str:
    """Secrets are long and random, so a fast hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()


def add_user(name: str, password: str | None, *, admin: bool = False) -> User:
    if User.objects.filter(username__iexact=name).exists():
        raise Refusal(f"There is already an account named “{name}”.")
    user = User(username=name, is_superuser=admin)
    user.set_password(password)
    try:
        user.full_clean()
    except ValidationError as error:
        raise Refusal(" ".join(error.messages)) from error
    user.save()
    return user


def find_user(name: str) -> User:
    if user := User.objects.filter(username=name, is_active=True).first():
        return user
    raise Refusal(f"There is no account named “{name}”.")


def people() -> QuerySet[User]:
    """Without the simulated annotator, whose name is the only one that holds a space."""
    return User.objects.exclude(username__contains=" ").order_by("-is_active", Lower("username"))


def password_path(user: User, made_by: User | None = None, *, is_reset: bool = True) -> str:
    """A link in place of any earlier one. It works until the user signs in, or for three days."""
    secret = secrets.token_urlsafe(24)
    link = {"digest": digest(secret), "made_by": made_by, "is_reset": is_reset, "made_at": timezone.now()}
    PasswordLink.objects.update_or_create(user=user, defaults=link)
    return f"{get_script_prefix()}password/{secret}"  # `reverse` would have a command load every page.


def find_password_link(secret: str) -> PasswordLink | None:
    """Locks it, so call this in a transaction."""
    fresh = PasswordLink.objects.filter(
        digest=digest(secret), made_at__gt=timezone.now() - PASSWORD_LINK_LASTS
    )
    return fresh.exclude(user__last_login__gt=F("made_at")).select_for_update(of=["self"]).first()


def revoke_secrets(user: User) -> None:
    """Whoever knew the old password could have made a token with it."""
    Token.objects.filter(user=user).delete()
    PasswordLink.objects.filter(user=user).delete()


def shut_out(user: User) -> None:
    """Ends all that lets the user in but their password."""
    revoke_secrets(user)
    for session in Session.objects.filter(expire_date__gt=timezone.now()):
        if session.get_decoded().get(SESSION_KEY) == str(user.pk):
            session.delete()


def create_token(user: User) -> str:
    secret = f"gs_{secrets.token_urlsafe(32)}"
    Token.objects.create(user=user, digest=digest(secret), hint=secret[:8])
    return secret


def token_owner(secret: str) -> User | None:
    return next(iter(User.objects.raw(TOKEN_OWNER, [digest(secret)])), None)
