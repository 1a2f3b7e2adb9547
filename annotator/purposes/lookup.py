"""The way from a project to its purpose, for code and for templates."""

from functools import cache
from typing import TYPE_CHECKING, Any

from django.http import HttpRequest
from django.template import Library
from django.utils.module_loading import import_string

if TYPE_CHECKING:
    from annotator.purposes.base import Purpose
    from corpus.models import Project

# Named, not imported: a purpose is built on all the packages that call it.
CLASSES = {
    "label": "annotator.purposes.label.Labelling",
    "check": "annotator.purposes.check.Checking",
    "find": "annotator.purposes.find.purpose.Finding",
}

register = Library()


@cache
def purposes() -> "dict[str, Purpose]":
    return {name: import_string(path)() for name, path in CLASSES.items()}


@register.filter
def purpose_of(project: "Project") -> "Purpose":
    return purposes()[project.purpose]


def in_templates(request: HttpRequest) -> dict[str, Any]:
    """A project's pages have its `purpose`."""
    project = getattr(request, "project", None)
    return {"purpose": purpose_of(project)} if project else {}


@register.filter
def part(purpose: "Purpose", name: str) -> list[str]:
    """The purpose's own template of that name, or else the usual one."""
    return [f"purposes/{purpose.name}/{name}.html", f"purposes/{name}.html"]
