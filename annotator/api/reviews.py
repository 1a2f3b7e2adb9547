"""The review loop."""

from typing import Annotated, Any
from uuid import UUID

from django.http import Http404
from ninja import Field, Schema, Status
from pydantic import BeforeValidator

from annotator.api.base import AsAnnotator, ProjectRouter, Text
from annotator.purposes.lookup import purpose_of
from annotator.review import cards, leasing, lifecycle, marks, rulings
from annotator.review.blind import Draw
from annotator.teams.access import Request
from corpus.catalog import Catalog
from corpus.errors import Refusal
from corpus.formats import limits
from corpus.models import Document, Project
from corpus.projects import locked

router = ProjectRouter(tags=["reviews"])

# Ids are kept as text, and a file may have given them as numbers.
DocumentId = Annotated[Text, BeforeValidator(lambda value: str(value) if type(value) is int else value)]
Labels = Annotated[list[Text], Field(max_length=limits.LABELS, fail_fast=True)]


class Served(Schema):
    id: str
    text: str
    labels: list[str] = Field(description="The suggestion. Empty for a blind reading, and in screening.")
    probabilities: dict[str, float]
    blind: bool
    duplicates: int = Field(description="How many other documents take this one's review.")


class Named(Schema):
    id: DocumentId


class Answer(Named):
    labels: Labels
    note: Text = ""
    reason: Text = Field("", description="In screening, why it is excluded: one of the project's reasons.")
    seconds: float | None = Field(None, ge=0, le=86_400)
    request_key: UUID | None = Field(
        None, description="A review sent again with the same key is stored once."
    )


class Saved(Schema):
    review: int
    notice: str = Field("", description="Not empty if the answer differs from someone else's.")
    sources: dict[str, list[str]] = Field(
        default={}, description="What each source said, if the document came blind."
    )


class Flagged(Named):
    flagged: bool = True
    note: Text = ""


@router.post("/next", response={200: Served, 204: None})
def next_document(request: Request, project: AsAnnotator) -> Any:
    """Leases the most useful document to the caller. It is served again until it is answered or skipped."""
    with locked(project.pk) as project:
        catalog, offer = Catalog(project), purpose_of(project).cards
        draw = Draw(project, request.user.pk) if offer.blind_for_programs else None
        leases = leasing.lease_documents(project, request.user, catalog, draw=draw)
    for lease in leases:
        document = cards.to_read(request.user.pk, lease.document_id)
        seen = offer.shown(lifecycle.Seen.from_lease(lease))
        suggestion, chances = ((), []) if seen.is_blind else (seen.suggestion or (), seen.chances)
        return {
            "id": document.key,
            "text": document.text,
            "labels": catalog.names(suggestion),
            "probabilities": {catalog.labels[pk].name: p for pk, p in chances if pk in catalog.labels},
            "blind": lease.is_for_audit or lease.drawn_blind,
            "duplicates": document.duplicates,
        }
    return Status(204, None)


@router.get("/remaining", response=leasing.EmptyQueue)
def remaining(request: Request, project: AsAnnotator) -> leasing.EmptyQueue:
    """Why `next` has nothing for the caller."""
    return leasing.remaining(project, request.user)


@router.post("/reviews", response=Saved)
def submit_review(request: Request, project: AsAnnotator, body: Answer) -> Saved:
    """Answers once the review is durable. Refused if a lead has ruled on the document."""
    with locked(project.pk) as project:
        catalog = Catalog(project)
        # A slip in a program's spelling would otherwise be a reason of its own in the report.
        if body.reason and (known := project.exclusion_reasons) and body.reason not in known:
            raise Refusal(f"The project has no reason “{body.reason[:200]}”. It has: {'; '.join(known)}.")
        saved = lifecycle.answer(
            project,
            request.user,
            named_document(project, body.id),
            catalog.ids(body.labels),
            catalog,
            note=body.note,
            reason=body.reason,
            seconds=body.seconds,
            request_key=body.request_key,
        )
    sources = {name: catalog.names(labels) for name, labels in cards.revealed(saved.review, catalog)}
    return Saved(review=saved.review.pk, notice=saved.notice, sources=sources)


@router.delete("/reviews/{int:review_id}", response={204: None})
def undo_review(request: Request, project: AsAnnotator, review_id: int) -> None:
    """Withdraws one of the caller's own reviews. It stays in the history."""
    rulings.undo(project, request.user, review_id)


@router.post("/skips", response={204: None})
def skip(request: Request, project: AsAnnotator, body: Named) -> None:
    with locked(project.pk) as project:
        marks.skip(project, request.user, named_document(project, body.id))


@router.delete("/skips", response={204: None})
def restore_skipped(request: Request, project: AsAnnotator) -> None:
    """Lets the documents that the caller skipped be served to them again."""
    with locked(project.pk) as project:
        marks.restore_skipped(project, request.user)


@router.post("/flags", response={204: None})
def flag(request: Request, project: AsAnnotator, body: Flagged) -> None:
    with locked(project.pk) as project:
        if body.flagged:
            marks.raise_flag(project, request.user, named_document(project, body.id), body.note)
        else:
            marks.set_flag(project, request.user, named_document(project, body.id), None)


def named_document(project: Project, key: str) -> Document:
    if document := lifecycle.find_document(project, key):
        return document
    raise Http404(f"The project has no document with the id “{key[:255]}”.")
