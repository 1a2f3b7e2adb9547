"""A lead's calls on documents: finding them, ruling on them, and having doubtful examples read again."""

from typing import Annotated, Any, Literal

from ninja import Field, Query, Schema

from annotator.api.base import AsLead, Cursor, ProjectRouter, Text
from annotator.api.reviews import Labels, Named, Saved, named_document
from annotator.api.team import ReviewEntry
from annotator.documents.listing import FlagRecord, list_documents, story_of
from annotator.documents.searching import PAGE, Filters, find_documents
from annotator.review import doubtful, rulings
from annotator.teams.access import Request
from corpus.catalog import Catalog
from corpus.models import Project

router = ProjectRouter(tags=["documents"])


class Matching(Schema):
    search: Annotated[Text, Field(max_length=500)] = Field("", description='Words or "quoted phrases".')
    label: Text = ""
    source: Literal["", "example", "review", "bulk", "suggestion"] = ""
    reviewer: Text = ""
    flagged: bool = False
    disputed: bool = False
    column: Text = Field("", description="A metadata column that must hold `value`, or anything. Empty: any.")
    value: Text = ""
    after: Cursor = 0

    def filters(self, project: Project) -> Filters:
        label = project.labels.get(pk=Catalog(project).ids([self.label])[0]) if self.label else None
        return Filters(**self.dict(exclude={"label", "after", "count"}), label=label)


class DocumentSearch(Matching):
    count: int = Field(PAGE, ge=1, le=500)


class DocumentEntry(Schema):
    id: str
    text: str
    metadata: dict[str, Any]
    source: str
    sealed: bool = Field(description="It awaits a blind reading, so its labels and reviews are withheld.")
    labels: list[str] | None
    probabilities: dict[str, float]
    reviewers: list[str]
    flagged: bool
    disputed: bool


class DocumentPage(Schema):
    documents: list[DocumentEntry]
    after: int | None = Field(description="Pass it on for more, even after an empty page. Null at the end.")


class DocumentStory(DocumentEntry):
    file: str
    imported_labels: list[str] | None
    reviews: list[ReviewEntry]
    flags: list[FlagRecord]
    duplicate_of: str | None
    duplicate_count: int
    version: str


class Ruling(Named):
    labels: Labels
    note: Text = ""
    reason: Text = Field("", description="In screening, why it is excluded. Empty: the screener’s stands.")
    version: Text | None = Field(
        None, description="As read with the document. If it has changed, the ruling is refused."
    )


class DoubtfulRequest(Schema):
    count: int = Field(50, ge=1, le=doubtful.MOST_AT_ONCE)


@router.get("/documents", response=DocumentPage)
def search_documents(request: Request, project: AsLead, query: Query[DocumentSearch]) -> dict[str, Any]:
    """In the order of their files. With `disputed`, this is the adjudication queue."""
    found = find_documents(project, query.filters(project), query.after, query.count)
    return {"documents": list_documents(project, found.ids), "after": found.after}


@router.get("/document", response=DocumentStory)
def read_document(request: Request, project: AsLead, id: Text) -> dict[str, Any]:
    """One document with its reviews, newest first, and its flags."""
    [listed] = list_documents(project, [named_document(project, id).pk])
    story = story_of(project, listed)
    return {**vars(listed), **vars(story), "duplicate_of": story.original and story.original[1]}


@router.post("/rulings", response=Saved)
def rule(request: Request, project: AsLead, body: Ruling) -> Saved:
    """Sets a document's labels until a lead rules again. This is how a dispute is settled."""
    labels = Catalog(project).ids(body.labels)
    document = named_document(project, body.id)
    ruling = rulings.rule(
        project, request.user, document.pk, labels, note=body.note, reason=body.reason, seen=body.version
    )
    return Saved(review=ruling.pk, notice="")


@router.post("/flags/resolve", response={204: None})
def resolve_flags(request: Request, project: AsLead, body: Named) -> None:
    rulings.resolve_flags(project, request.user, named_document(project, body.id).pk)


@router.post("/duplicates/separate", response={204: None})
def separate_duplicates(request: Request, project: AsLead, body: Named) -> None:
    """Sends the duplicates in this document's group back to be read one by one."""
    rulings.separate_duplicates(project, request.user, named_document(project, body.id).pk)


@router.get("/doubtful", response=doubtful.DoubtfulCounts)
def read_doubtful(request: Request, project: AsLead) -> doubtful.DoubtfulCounts:
    return doubtful.doubtful_progress(project)


@router.post("/doubtful", response=doubtful.DoubtfulCounts)
def request_doubtful(request: Request, project: AsLead, body: DoubtfulRequest) -> doubtful.DoubtfulCounts:
    """Has a job put the examples that are most likely wrong at the front of the queue."""
    doubtful.request_doubtful(project, request.user, body.count)
    return doubtful.doubtful_progress(project)


@router.delete("/doubtful", response={204: None})
def cancel_doubtful(request: Request, project: AsLead) -> None:
    doubtful.cancel_doubtful(project, request.user)
