"""The filters and tags that every template has, and a project's pages' `purpose`."""

import re
from typing import Any
from unicodedata import bidirectional

from django.http import HttpRequest
from django.template import Library

from annotator.projects.checklist import Checklist, checklist
from annotator.projects.navigation import Navigation, navigation
from annotator.purposes.lookup import part, purpose_of
from annotator.quality.costs.forms import plainly
from annotator.quality.costs.showing import linked_labels, money
from annotator.quality.planner.headline import span
from annotator.quality.planner.wording import in_100
from annotator.review.guesses import open_questions
from annotator.teams.access import Request
from ranking.ranges import Estimate

register = Library()
for function in (linked_labels, money, open_questions, part, plainly, purpose_of):
    register.filter(function)
register.filter("margin_in_100", in_100)


def purpose_in_context(request: HttpRequest) -> dict[str, Any]:
    project = getattr(request, "project", None)
    return {"purpose": purpose_of(project)} if project else {}


@register.filter
def direction(text: str) -> str:
    """By most of its words. A browser goes by the first letter, which may be a Latin brand in Arabic.

    `static/review/text.js` has the same rule.
    """
    starts = [bidirectional(found[0]) for word in text.split() if (found := re.search(r"[^\W\d_]", word))]
    lead = sum(1 if kind in ("R", "AL") else -1 for kind in starts)
    return "auto" if not lead else "rtl" if lead > 0 else "ltr"


@register.filter
def of_100(interval: dict[str, float]) -> str:
    return f"{span(Estimate(interval['low'], interval['value'], interval['high']))} in 100"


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
