"""Labels and their groups."""

from typing import Any

from ninja import Field, Router, Schema

from annotator.api.base import Cursor, Text
from annotator.documents.labels import editing, usage
from annotator.teams.access import Request, open_project
from annotator.teams.models import Role
from corpus.models import Label

router = Router(tags=["labels"])


class NewLabel(Schema):
    name: Text = Field(description="`Name`, or `Group/Name`.")
    description: Text = ""


class NewLabels(Schema):
    labels: list[NewLabel]


class LabelChange(Schema):
    name: Text | None = None
    description: Text | None = None


class LabelEntry(Schema):
    id: int
    name: str = Field(alias="full_name")
    description: str
    group: str = Field(alias="group.name")
    single_choice: bool = Field(alias="group.single_choice")
    retired: bool


class Merge(Schema):
    into: Cursor = Field(description="The id of the label that stays.")


class Retirement(Schema):
    retired: bool = True


class GroupKind(Schema):
    name: Text = Field("", description="Empty for the labels that have no group in their name.")
    single_choice: bool


@router.get("/projects/{int:project_id}/labels", response=list[LabelEntry])
def list_labels(request: Request, project_id: int) -> Any:
    return editing.editable_labels(open_project(request, project_id, Role.ANNOTATOR))


@router.post("/projects/{int:project_id}/labels", response=list[LabelEntry])
def add_labels(request: Request, project_id: int, body: NewLabels) -> list[Label]:
    """All of them, or none. Earlier answers do not count as a "no" for them."""
    project = open_project(request, project_id, Role.LEAD)
    return editing.add_labels(project, request.user, [(each.name, each.description) for each in body.labels])


@router.patch("/projects/{int:project_id}/labels/{int:label_id}", response=LabelEntry)
def edit_label(request: Request, project_id: int, label_id: int, body: LabelChange) -> Label:
    project = open_project(request, project_id, Role.LEAD)
    return editing.edit_label(project, request.user, label_id, **body.dict())


@router.get("/projects/{int:project_id}/labels/{int:label_id}/usage", response=usage.Usage)
def read_usage(request: Request, project_id: int, label_id: int) -> usage.Usage:
    """How many documents would be affected if the label were renamed, merged or retired."""
    project = open_project(request, project_id, Role.LEAD)
    return usage.usage_of(project, editing.find_label(project, label_id))


@router.post("/projects/{int:project_id}/labels/{int:label_id}/merge", response=LabelEntry)
def merge_label(request: Request, project_id: int, label_id: int, body: Merge) -> Label:
    """Answers with the label that stays. A merge cannot be undone."""
    project = open_project(request, project_id, Role.LEAD)
    return editing.merge_label(project, request.user, label_id, body.into)


@router.post("/projects/{int:project_id}/labels/{int:label_id}/retirement", response=LabelEntry)
def retire_label(request: Request, project_id: int, label_id: int, body: Retirement) -> Label:
    """Retires the label or, with `retired` false, brings it back with its earlier answers."""
    project = open_project(request, project_id, Role.LEAD)
    return editing.set_retired(project, request.user, label_id, retired=body.retired)


@router.patch("/projects/{int:project_id}/groups", response=GroupKind)
def change_group(request: Request, project_id: int, body: GroupKind) -> Any:
    project = open_project(request, project_id, Role.LEAD)
    return editing.set_single_choice(project, request.user, body.name, single=body.single_choice)
