"""A lead's say on single documents: the last word on their labels, their flags and their duplicates."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotator.review.lifecycle import Seen, answer, require_document, withdraw
from annotator.review.marks import SEALED, read_duplicates_separately
from annotator.review.models import Flag
from annotator.visibility import hidden_among, visible_documents
from corpus.bulk_answers import acts_on
from corpus.catalog import Catalog
from corpus.errors import Refusal, require_current, version_of
from corpus.fields import LabelIds
from corpus.models import Document, Project, Review
from corpus.projects import locked, log_change
from corpus.reviews import contested_labels, in_force, reviews_of


@dataclass(frozen=True)
class Side:
    reviewer: str
    label_ids: LabelIds
    contested: list[str]  # The names of the labels in dispute that this side gives.
    note: str
    is_ruling: bool
    reason: str


@dataclass(frozen=True)
class Dispute:
    document: Document
    sides: list[Side]
    contested: set[int]
    agreed: set[int]


def disputes(project: Project) -> QuerySet[Document]:
    return visible_documents(project).filter(disputed=True).order_by("pk")


def dispute_over(document: Document, catalog: Catalog) -> Dispute:
    """For a document from `disputes`."""
    reviews = in_force(reviews_of(document), catalog)
    contested = contested_labels(reviews, catalog)
    # A label that only one of them was asked about is not in dispute, and belongs to either side.
    agreed = {pk for review in reviews for pk in catalog.current(review.labels)} - contested
    sides = []
    for review in reviews:
        ids = catalog.current([*review.labels, *agreed])
        names = catalog.names(contested & set(ids))
        sides.append(Side(review.reviewer.username, ids, names, review.note, review.is_ruling, review.reason))
    return Dispute(document, sides, contested, agreed)


def version(document: Document) -> str:
    """Names the state that a ruling is made from. A copy's is that of the document that stands for it."""
    read = document.original_id or document.pk
    given = sorted(Review.objects.filter(document=read, withdrawn_at=None).values_list("pk", flat=True))
    return version_of(given or [-act.pk for act in acts_on([read])[read]])


def rule(
    project: Project,
    lead: User,
    document_id: int,
    labels: Iterable[int],
    *,
    note: str = "",
    reason: str = "",
    newest_label: int | None = None,
    seen: str | None = None,
) -> Review:
    """`newest_label` is the newest that the lead's page offered, and `seen` its `version`."""
    with locked(project.pk) as project:
        document, catalog = unsealed_document(project, document_id), Catalog(project)
        changed = f"The document {document.key} was answered or ruled on after you opened it."
        require_current(seen, version(document), changed)
        # The page's choice of reason is sent whichever button was pressed.
        labels = tuple(labels)
        reason = "" if labels else reason
        shown = Seen.unserved(project, document, catalog)
        shown = replace(shown, newest_label=min(newest_label or catalog.newest_label, catalog.newest_label))
        return answer(
            project,
            lead,
            document,
            labels,
            catalog,
            seen=shown,
            kind=Review.Kind.RULING,
            note=note,
            reason=reason,
        ).review


def undo(project: Project, user: User, review_id: int) -> Review:
    """One's own answer or ruling."""
    with locked(project.pk) as project:
        if not (review := project.reviews.filter(pk=review_id, reviewer=user).first()):
            raise Refusal("You have no such review in this project.")
        withdraw(project, user, review, Catalog(project))
        return review


def flags_version(document_id: int) -> str:
    return version_of(
        list(Flag.objects.filter(document=document_id).order_by("pk").values_list("user", "note"))
    )


def resolve_flags(project: Project, lead: User, document_id: int, seen: str | None = None) -> None:
    """Their notes go to the log, so that what was raised is not lost."""
    with locked(project.pk):
        document = unsealed_document(project, document_id)
        require_current(seen, flags_version(document.pk), "The flags changed after you opened this page.")
        for flag in document.flags.select_related("user"):
            note = f": “{flag.note}”" if flag.note else ""
            log_change(project, lead, f"Resolved the flag of {flag.user.username} on {document.key}{note}")
        document.flags.all().delete()


def separate_duplicates(project: Project, lead: User, document_id: int) -> None:
    """Undo the group that the document is in, whichever of them it is."""
    with locked(project.pk):
        document = unsealed_document(project, document_id)
        read_duplicates_separately(project, lead, document.original or document)


def unsealed_document(project: Project, document_id: int) -> Document:
    document = require_document(project, document_id)
    if hidden_among(project, [document.pk]):
        raise Refusal(SEALED)
    return document
