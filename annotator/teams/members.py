"""Who belongs to a project and in which role, and who may use the server at all."""

from django.contrib.auth.models import User
from django.db import transaction

from annotator.review.settling import readers_changed
from annotator.teams.access import require_site_admin, visible_projects
from annotator.teams.accounts import shut_out
from annotator.teams.models import Invitation, PasswordLink, Role
from corpus.errors import Refusal, require_current
from corpus.models import Project
from corpus.projects import locked, log_change


def role_of(project: Project, user: User) -> str:
    """Empty for someone who is not a member."""
    return project.members.filter(user=user).values_list("role", flat=True).first() or ""


def set_role(project: Project, user: User, role: Role, *, actor: User, seen: str | None = None) -> None:
    """`seen` is the role that the actor took them to have."""
    with locked(project.pk) as project:
        require_role(project, user, seen)
        if role != Role.ADMIN:
            refuse_last_admin(project, user)
        project.members.update_or_create(user=user, defaults={"role": role})
        Invitation.forget_void(made_by=user, project=project)
        readers_changed(project)
        log_change(project, actor, f"Gave {user.username} the role {role}")


def remove_member(project: Project, user: User, *, actor: User, seen: str | None = None) -> None:
    """Their reviews, notes and flags stay. Nothing goes on waiting for them."""
    with locked(project.pk) as project:
        require_role(project, user, seen)
        refuse_last_admin(project, user)
        if not project.members.filter(user=user).delete()[0]:
            raise Refusal(f"{user.username} is not a member of this project.")
        Invitation.forget_void(made_by=user, project=project)
        readers_changed(project)
        log_change(project, actor, f"Removed {user.username} from the project")


def require_role(project: Project, user: User, seen: str | None) -> None:
    role = role_of(project, user)
    stands = f"is already a member, with the role {role}" if role else "is no longer a member"
    require_current(seen, role, f"{user.username} {stands}.")


def refuse_last_admin(project: Project, user: User) -> None:
    admins = project.members.filter(role=Role.ADMIN, user__is_active=True)
    if list(admins.values_list("user", flat=True)) == [user.pk]:
        raise Refusal(f"{user.username} is the project's only admin. Make someone else an admin first.")


@transaction.atomic
def change_account(user: User, actor: User, **flags: bool) -> None:
    """`is_active` or `is_superuser`. Nobody changes their own, so the server always keeps an admin."""
    if user == actor:
        raise Refusal("Ask another admin to change your own account.")
    # Both as they are now, and held: two admins may be deactivating each other.
    now = User.objects.select_for_update(no_key=True).order_by("pk").in_bulk([user.pk, actor.pk])
    user = now[user.pk]
    require_site_admin(now[actor.pk])
    if not user.is_active and flags.get("is_superuser"):
        raise Refusal(f"{user.username} has been deactivated. Activate the account first.")
    projects = list(visible_projects(user).select_for_update(no_key=True, of=["self"]))
    Invitation.forget_void(made_by=user)  # Before too: what is void now must not come back.
    User.objects.filter(pk=user.pk).update(**flags)
    Invitation.forget_void(made_by=user)
    if False in flags.values():
        PasswordLink.objects.filter(made_by=user).delete()
    if flags.get("is_active", user.is_active) != user.is_active:
        shut_out(user)
        for project in projects:
            readers_changed(project)
