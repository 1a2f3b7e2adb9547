"""Links that let one person in. There is no other way to sign up."""

import secrets
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from annotator.teams.accounts import digest
from annotator.teams.members import role_of, set_role
from annotator.teams.models import Invitation, Role
from corpus.errors import Refusal
from corpus.models import Project
from corpus.projects import locked, log_change

USUAL_DAYS = 7
LONGEST_DAYS = 90


def invite(days: int = USUAL_DAYS, **fields: Any) -> tuple[Invitation, str]:
    """Also returns the link's path, which cannot be had again."""
    secret, expires_at = secrets.token_urlsafe(24), timezone.now() + timedelta(days=days)
    invitation = Invitation.objects.create(digest=digest(secret), expires_at=expires_at, **fields)
    return invitation, reverse("join", args=[secret])


def invite_to_project(
    project: Project, actor: User, role: Role, days: int = USUAL_DAYS, note: str = ""
) -> tuple[Invitation, str]:
    with locked(project.pk):
        Invitation.forget_void(project=project)
        invitation, path = invite(days, project=project, role=role, made_by=actor, note=note)
        log_change(project, actor, f"Made {describe(invitation)}")
        return invitation, path


def open_invitations(project: Project) -> QuerySet[Invitation]:
    return Invitation.valid().filter(project=project).order_by("pk")


def revoke(project: Project, actor: User, invitation_id: int) -> None:
    with locked(project.pk):
        invitation = project.invitations.filter(pk=invitation_id).first()
        if invitation is None:
            raise Refusal("That link has already been used or revoked.")
        log_change(project, actor, f"Revoked {describe(invitation)}")
        invitation.delete()


def describe(invitation: Invitation) -> str:
    whom = f" for {invitation.note}" if invitation.note else ""
    return f"an invitation link{whom} with the role {invitation.role}"


def invite_first_admin() -> str | None:
    """A new link in place of any earlier one, for as long as the server has no admin."""
    Invitation.objects.filter(project=None).delete()
    return None if has_site_admin() else invite(role=Role.ADMIN)[1]


def has_site_admin() -> bool:
    return User.objects.filter(is_superuser=True, is_active=True).exists()


def find_invitation(secret: str) -> Invitation | None:
    """Takes its project's lock, or else its own, so call this in a transaction."""
    found = Invitation.valid().filter(digest=digest(secret))
    if project_id := found.values_list("project", flat=True).first():
        with locked(project_id):
            return found.first()
    return None if has_site_admin() else found.select_for_update(of=["self"]).first()


def gains_from(invitation: Invitation, user: User) -> bool:
    """False for its maker, and for a member who has the role: they must not use it up."""
    role = role_of(invitation.project, user) if invitation.project else ""
    return user != invitation.made_by and not (role and Role(role).includes(Role(invitation.role)))


def accept(invitation: Invitation, user: User) -> None:
    invitation.delete()
    if invitation.project:
        set_role(invitation.project, user, Role(invitation.role), actor=user)
    else:
        User.objects.filter(pk=user.pk).update(is_superuser=True)
