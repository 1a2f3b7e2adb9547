"""Labels and their groups."""

from typing import Any

from ninja import Field, Schema

from annotator.api.base import AsAnnotator, AsLead, Cursor, ProjectRouter, Text
from annotator.documents.labels import editing, usage
from annotator.teams.access import Request
from corpus.models import Label

router = ProjectRouter(tags=["labels"])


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


@router.get("/labels", response=list[LabelEntry])
def list_labels(request: Request, project: AsAnnotator) -> Any:
    return editing.editable_labels(project)


@router.post("/labels", response=list[LabelEntry])
def add_labels(request: Request, project: AsLead, body: NewLabels) -> list[Label]:
    """All of them, or none. Earlier answers do not count as a "no" for them."""
    return editing.add_labels(project, request.user, [(each.name, each.description) for each in body.labels])


@router.patch("/labels/{int:label_id}", response=LabelEntry)
def edit_label(request: Request, project: AsLead, label_id: int, body: LabelChange) -> Label:
    return editing.edit_label(project, request.user, label_id, **body.dict())


@router.get("/labels/{int:label_id}/usage", response=usage.Usage)
def read_usage(request: Request, project: AsLead, label_id: int) -> usage.Usage:
    """How many documents would be affected if the label were renamed, merged or retired."""
    return usage.usage_of(project, editing.find_label(project, label_id))


@router.post("/labels/{int:label_id}/merge", response=LabelEntry)
def merge_label(request: Request, project: AsLead, label_id: int, body: Merge) -> Label:
    """Answers with the label that stays. A merge cannot be undone."""
    return editing.merge_label(project, request.user, label_id, body.into)


@router.post("/labels/{int:label_id}/retirement", response=LabelEntry)
def retire_label(request: Request, project: AsLead, label_id: int, body: Retirement) -> Label:
    """Retires the label or, with `retired` false, brings it back with its earlier answers."""
    return editing.set_retired(project, request.user, label_id, retired=body.retired)


@router.patch("/groups", response=GroupKind)
def change_group(request: Request, project: AsLead, body: GroupKind) -> Any:
    return editing.set_single_choice(project, request.user, body.name, single=body.single_choice)
