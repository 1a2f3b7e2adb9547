"""What all of the API's routers share."""

import inspect
from functools import wraps
from typing import Annotated, Any, get_args

from ninja import Field, Router
from pydantic import AfterValidator

from annotator.teams.access import Request, open_project
from annotator.teams.models import Role
from corpus.models import Project

AsAnnotator = Annotated[Project, Role.ANNOTATOR]
AsLead = Annotated[Project, Role.LEAD]
AsAdmin = Annotated[Project, Role.ADMIN]


class ProjectRouter(Router):
    """A call's path lies under its project's. It takes `project: AsLead`, or another role that it needs."""

    def add_api_operation(self, path: str, methods: list[str], view_func: Any, **options: Any) -> None:
        declared = inspect.signature(view_func)
        request, project, *others = declared.parameters.values()
        needs = get_args(project.annotation)[1]

        @wraps(view_func)
        def call(request: Request, project_id: int, **arguments: Any) -> Any:
            return view_func(request, open_project(request, project_id, needs), **arguments)

        # Ninja reads a call's parameters from its signature.
        parameters = [request, project.replace(name="project_id", annotation=int), *others]
        call.__signature__ = declared.replace(parameters=parameters)  # type: ignore[attr-defined]
        super().add_api_operation(f"/projects/{{int:project_id}}{path}", methods, call, **options)


def storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("Text cannot hold the NUL character.")
    return text


Text = Annotated[str, AfterValidator(storable)]
Name = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(storable)]
Cursor = Annotated[int, Field(ge=0, le=2**62)]
