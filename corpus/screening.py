"""What a screening project stores: one label, which an inclusion has and an exclusion has not."""

from django.db.models import QuerySet

from corpus.catalog import Catalog, Entry
from corpus.errors import Refusal
from corpus.models import Document, Project, Review

LOOKED_UP = "looked-up"  # The batch of an answer on a document that the queue had not served.


def sought(catalog: Catalog) -> Entry:
    return next(iter(catalog.labels.values()))


def require_free_labels(project: Project) -> None:
    if project.is_screening:
        raise Refusal(
            "A screening project has the one label “relevant”. "
            "Its criteria and its reasons for exclusion are in Settings."
        )


def refuse_in_screening(project: Project, what: str) -> None:
    """For what presumes that the machine's answers are kept."""
    if project.is_screening:
        raise Refusal(f"A screening project has no {what}: only what a person has read is decided.")


def reasons_given(reviews: QuerySet[Review]) -> dict[int, str]:
    """By document, why it is excluded: the last ruling's reason, else the latest that still stands."""
    standing = reviews.filter(withdrawn_at=None)
    answers = standing.filter(document__in=standing.exclude(reason="").values("document")).order_by("pk")
    latest: dict[tuple[int, int | None], str] = {}
    for document, reviewer, kind, reason in answers.values_list("document", "reviewer", "kind", "reason"):
        voice = document, None if kind == Review.Kind.RULING else reviewer
        latest.pop(voice, None)
        latest[voice] = reason
    rulings_last = sorted(latest.items(), key=lambda item: item[0][1] is None)
    return {document: reason for (document, _), reason in rulings_last if reason}


def included(documents: QuerySet[Document]) -> QuerySet[Document]:
    """Those that people included, each paper once."""
    return documents.filter(labels__isnull=False, disputed=False, original=None).exclude(labels=())
