"""What people decided of a screening's records."""

from django.db.models import QuerySet

from corpus.models import Document, Review

LOOKED_UP = "looked-up"  # The batch of an answer on a document that the queue had not served.


def reasons_given(reviews: QuerySet[Review]) -> dict[int, str]:
    """By document, why it is excluded: the last ruling's reason, else the latest that still stands."""
    given = reviews.filter(withdrawn_at=None)
    answers = given.filter(document__in=given.exclude(reason="").values("document")).order_by("pk")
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
