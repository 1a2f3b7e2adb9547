from django.template import Library

from annotator.projects.checklist import Checklist, checklist
from annotator.projects.navigation import Navigation, navigation
from annotator.teams.access import Request

register = Library()


@register.filter
def is_step(url_name: str) -> bool:
    """Whether a step of the checklist is done on this page, which has no room for the whole list."""
    return url_name in ("review", "labels", "themes", "settings")


@register.simple_tag
def project_navigation(request: Request) -> Navigation:
    url_name = request.resolver_match and request.resolver_match.url_name
    return navigation(request.project, request.role, url_name or "", request.path)


@register.simple_tag
def project_checklist(request: Request) -> Checklist | None:
    return checklist(request.project, request.role)
