"""The one access check, for pages and API alike."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase
from django.views.decorators.cache import never_cache
from django_htmx.http import HttpResponseClientRefresh
from django_htmx.middleware import HtmxDetails

from annotator.teams.models import Role
from corpus.models import Project

View = Callable[..., HttpResponseBase]

# Every request asks this, and the ORM takes longer to write it than the database does to answer.
PROJECT_WITH_ROLE = """
    SELECT corpus_project.*, role FROM corpus_project
    LEFT JOIN teams_member ON project_id = corpus_project.id AND user_id = %s
    WHERE corpus_project.id = %s AND NOT is_deleted
"""


class Request(HttpRequest):
    """A request that has passed the check."""

    user: User
    htmx: HtmxDetails
    project: Project
    role: Role


def open_project(request: HttpRequest, project_id: int, needs: Role) -> Project:
    """The project, if the caller has that role or a higher one in it. Outsiders learn nothing of it."""
    request = cast(Request, request)
    found: list[Any] = list(Project.objects.raw(PROJECT_WITH_ROLE, [request.user.pk, min(project_id, 2**62)]))
    if not found or not (found[0].role or request.user.is_superuser):
        raise Http404("There is no such project, or you are not one of its members.")
    project, role = found[0], Role.ADMIN if request.user.is_superuser else Role(found[0].role)
    if not role.includes(needs):
        raise PermissionDenied(f"This needs the role {needs} in the project, and yours is {role}.")
    request.project, request.role = project, role
    return project


def visible_projects(user: User) -> QuerySet[Project]:
    projects = Project.objects.filter(is_deleted=False).order_by("-pk")
    return projects if user.is_superuser else projects.filter(members__user=user)


def require_site_admin(user: User) -> None:
    if not (user.is_superuser and user.is_active):
        raise PermissionDenied("Only an admin of the whole server may do this.")


def signed_in(view: View) -> View:
    @wraps(view)
    def checked(request: Request, **arguments: Any) -> HttpResponseBase:
        if request.user.is_authenticated:
            return view(request, **arguments)
        # A fragment must not be swapped for the sign-in page: reload its page, which then leads there.
        return HttpResponseClientRefresh() if request.htmx else redirect_to_login(request.get_full_path())

    return never_cache(checked)


def project_page(view: View, needs: Role) -> View:
    """Turns a URL's `project_id` into the view's second argument, the project."""

    @wraps(view)
    def checked(request: Request, project_id: int, **arguments: Any) -> HttpResponseBase:
        return view(request, open_project(request, project_id, needs), **arguments)

    return signed_in(checked)
