"""Documents as a lead may see them. An answer key is never read, and a sealed answer never leaves here."""

from dataclasses import dataclass
from typing import Any

from annotator.purposes.lookup import purpose_of
from annotator.review.bulk_acts import names_given, recent_acts
from annotator.review.records import ReviewRecord, review_records
from annotator.review.rulings import flags_version, version
from annotator.training.suggestions import published_suggestions
from annotator.visibility import hidden_among, visible_reviews
from corpus.catalog import Catalog
from corpus.fields import LabelIds
from corpus.models import BulkAct, Document, Project
from corpus.sources import imported_suggestions

DUPLICATES_LISTED = 50


@dataclass(frozen=True)
class Listed:
    pk: int
    id: str
    text: str
    metadata: dict[str, Any]
    source: str
    sealed: bool
    label_ids: LabelIds | None  # None while it is sealed, or has no suggestion yet.
    labels: list[str] | None
    probabilities: dict[str, float]
    reviewers: list[str]
    flagged: bool
    disputed: bool
    is_duplicate: bool

    @property
    def is_unread(self) -> bool:
        return not self.sealed and self.source in (Document.Source.SUGGESTION, Document.Source.BULK)


@dataclass(frozen=True)
class FlagRecord:
    user: str
    note: str | None  # None while the document is sealed, as it may tell the answer.


@dataclass(frozen=True)
class Story:
    """All that has happened to one document."""

    file: str
    imported_labels: list[str] | None
    reviews: list[ReviewRecord]
    bulk_acts: list[tuple[BulkAct, list[str]]]  # With the names that each gave.
    flags: list[FlagRecord]
    original: tuple[int, str] | None  # The one that is read for the whole group of duplicates.
    duplicates: list[tuple[int, str]]
    duplicate_count: int
    version: str
    flags_version: str


def list_documents(project: Project, ids: list[int]) -> list[Listed]:
    catalog, suggested = Catalog(project), published_suggestions(project)
    documents = list(Document.objects.filter(project=project, pk__in=ids).defer("answer_key"))
    hidden, imported = hidden_among(project, ids), imported_suggestions(catalog, ids)
    flagged = set(project.flags.filter(document__in=ids).values_list("document", flat=True))
    reviewers: dict[int, dict[str, None]] = {pk: {} for pk in ids}
    reviews = visible_reviews(project).filter(document__in=ids, withdrawn_at=None).order_by("pk")
    for pk, name in reviews.values_list("document", "reviewer__username"):
        reviewers[pk][name] = None

    def listed(document: Document) -> Listed:
        labels: LabelIds | None = None
        chances: dict[int, float] = {}
        if document.pk not in hidden:
            if document.labels is None:
                labels, chances = suggested.of(document.pk) or imported.get(document.pk) or (None, {})
            labels = purpose_of(project).final_labels(document, labels)
        return Listed(
            pk=document.pk,
            id=document.key,
            text=document.text,
            metadata=document.metadata,
            source=document.source,
            sealed=document.pk in hidden,
            label_ids=None if labels is None else catalog.current(labels),
            labels=None if labels is None else catalog.names(labels),
            probabilities={
                catalog.labels[pk].name: round(chance, 3)
                for pk, chance in sorted(chances.items(), key=lambda item: -item[1])
                if pk in catalog.labels
            },
            reviewers=list(reviewers[document.pk]),
            flagged=document.pk in flagged,
            disputed=document.disputed and document.pk not in hidden,
            is_duplicate=document.original_id is not None,
        )

    return [listed(document) for document in sorted(documents, key=lambda each: each.pk)]


def story_of(project: Project, listed: Listed) -> Story:
    document = Document.objects.only("original", "example_labels", "upload").get(pk=listed.pk)
    imported = None if listed.sealed else document.example_labels
    flags = document.flags.order_by("pk").values_list("user__username", "note")
    copies = Document.objects.filter(original=document.original_id or document.pk).order_by("pk")
    acts = recent_acts(project).filter(marks__document=document.original_id or document.pk)
    return Story(
        file=document.upload.file_name,
        imported_labels=None if imported is None else Catalog(project).names(imported),
        reviews=review_records(project, visible_reviews(project).filter(document=document).order_by("-pk")),
        bulk_acts=[] if listed.sealed else [(act, names_given(project, act)) for act in acts],
        flags=[FlagRecord(user, None if listed.sealed else note) for user, note in flags],
        original=Document.objects.filter(pk=document.original_id or 0).values_list("pk", "key").first(),
        duplicates=list(copies.values_list("pk", "key")[:DUPLICATES_LISTED]),
        duplicate_count=copies.count(),
        version=version(document),
        flags_version=flags_version(document.pk),
    )
