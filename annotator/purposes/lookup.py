"""The way from a project to its purpose."""

from functools import cache
from typing import TYPE_CHECKING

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


@cache
def purposes() -> "dict[str, Purpose]":
    return {name: import_string(path)() for name, path in CLASSES.items()}


def purpose_of(project: "Project") -> "Purpose":
    return purposes()[project.purpose]


def part(purpose: "Purpose", name: str) -> list[str]:
    """The purpose's own template of that name, or else the usual one."""
    return [f"purposes/{purpose.name}/{name}.html", f"purposes/{name}.html"]
