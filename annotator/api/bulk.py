"""Giving labels to many documents at once."""

from datetime import datetime
from typing import Annotated, Any

from ninja import Field, Query, Schema

from annotator.api.base import AsLead, ProjectRouter
from annotator.api.documents import Matching
from annotator.api.reviews import DocumentId, Labels
from annotator.documents.searching import find_documents
from annotator.review import bulk_acts
from annotator.teams.access import Request
from corpus.catalog import Catalog
from corpus.errors import Refusal
from corpus.models import BulkAct, Document, Project
from corpus.projects import documents_of

router = ProjectRouter(tags=["documents"])


class Matches(Schema):
    count: int
    ids: list[str]
    after: int | None = Field(description="Pass it on for more, even after an empty page. Null at the end.")


class NewAct(Schema):
    ids: Annotated[list[DocumentId], Field(max_length=bulk_acts.MOST_AT_ONCE, fail_fast=True)]
    labels: Labels
    after_act: int | None = Field(
        None,
        ge=0,
        le=2**62,
        description="The newest act that you know of, or 0. A later one on any of `ids` refuses this.",
    )


class Act(Schema):
    id: int
    user: str
    labels: list[str]
    documents: int = Field(description="With their duplicates.")
    at: datetime
    undone_at: datetime | None


class DoneAct(Act):
    left_alone: int = Field(description="Examples, and those answered, under audit or delivered.")


def entry(project: Project, act: BulkAct) -> dict[str, Any]:
    return {
        "id": act.pk,
        "user": act.actor.username,
        "labels": bulk_acts.names_given(project, act),
        "documents": act.document_count,
        "at": act.created_at,
        "undone_at": act.undone_at,
    }


@router.get("/matches", response=Matches)
def list_matches(request: Request, project: AsLead, query: Query[Matching]) -> dict[str, Any]:
    """The ids of the documents that pass the filters, as many at a time as one bulk act takes."""
    found = find_documents(project, query.filters(project), query.after, bulk_acts.MOST_AT_ONCE)
    ids = list(Document.objects.filter(pk__in=found.ids).order_by("pk").values_list("key", flat=True))
    return {"count": len(ids), "ids": ids, "after": found.after}


@router.post("/bulk", response=DoneAct)
def give_labels(request: Request, project: AsLead, body: NewAct) -> dict[str, Any]:
    """They replace the suggestion, or add to earlier bulk labels. It is no evidence of quality."""
    found = dict(documents_of(project).filter(key__in=body.ids).values_list("key", "pk"))
    for key in body.ids:
        if key not in found:
            raise Refusal(f"This project has no document “{key[:200]}”.")
    labels = Catalog(project).ids(body.labels)
    act, left = bulk_acts.give_labels(project, request.user, list(found.values()), labels, body.after_act)
    return entry(project, act) | {"left_alone": left}


@router.get("/bulk", response=list[Act])
def list_acts(request: Request, project: AsLead) -> list[dict[str, Any]]:
    """Newest first."""
    return [entry(project, act) for act in bulk_acts.recent_acts(project)]


@router.delete("/bulk/{int:act_id}", response={204: None})
def undo_act(request: Request, project: AsLead, act_id: int) -> None:
    """Answers that people have given since stay."""
    bulk_acts.undo_act(project, request.user, act_id)
