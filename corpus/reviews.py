"""What a document's reviews amount to. `annotator.review.lifecycle` applies these rules."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.db.models import Count, Q, QuerySet

from corpus import sql
from corpus.catalog import Catalog
from corpus.models import Document, Project, Review

SECOND_REVIEW = "second"  # The batch of a double review's second reading.
LISTED = "list"  # That of the reviews that were given in a list.
REREAD = "reread"  # That of the readings which replace an answer that may have been given unread.
ANSWER_FIELDS = ("source", "labels", "newest_label", "retired_labels", "answered_at")
UNANSWERED: dict[str, Any] = dict.fromkeys(ANSWER_FIELDS) | {"source": Document.Source.SUGGESTION}


def reviews_of(document: Document, or_key: UUID | None = None) -> list[Review]:
    """Oldest first, the withdrawn ones too. `or_key` adds any review that was sent with that key."""
    query = "SELECT * FROM corpus_review WHERE document_id = %s OR request_key = %s ORDER BY id"
    return list(Review.objects.raw(query, [document.pk, or_key and or_key.hex]))


def latest_among(reviews: Iterable[Review]) -> list[Review]:
    """The last ruling, then each person's latest answer since, oldest first. A rereading replaces those."""
    latest: dict[int | None, Review] = {}
    for review in reviews:
        if review.withdrawn_at:
            continue
        if review.is_ruling:
            latest = {None: review}
        else:
            if review.batch == REREAD:
                latest = {key: each for key, each in latest.items() if each.kind != Review.Kind.REVIEW}
            latest.pop(review.reviewer_id, None)
            latest[review.reviewer_id] = review
    return list(latest.values())


def in_force(reviews: Iterable[Review], catalog: Catalog) -> list[Review]:
    """Those that stand. One whose single choice was retired counts only for its other labels, if any,
    and only until the document is answered again."""
    valid = latest_among(reviews)
    whole = [review for review in valid if not catalog.has_lost_choice(review.labels)]
    return whole or [review for review in valid if catalog.current(review.labels)]


def deciding(valid: list[Review]) -> Review:
    """A ruling is final. Without one, the latest answer stands."""
    return valid[0] if valid[0].is_ruling else valid[-1]


def disagree(reviews: list[Review], catalog: Catalog) -> bool:
    return bool(contested_labels(reviews, catalog))


def contested_labels(reviews: list[Review], catalog: Catalog) -> set[int]:
    """Those that one review gives, and another leaves out although it was asked about them."""
    answers = [(review, set(catalog.current(review.labels))) for review in reviews]
    given = {pk for _, labels in answers for pk in labels}
    return {
        pk
        for review, labels in answers
        for pk in given - labels
        if pk not in catalog.unasked(review.newest_label, review.retired_labels)
    }


def is_reviewed_twice(project: Project, key: str) -> bool:
    """By a hash of the id, so that raising the share keeps the documents already chosen."""
    digest = hashlib.blake2b(f"{project.pk}:{key}".encode(), digest_size=4).digest()
    return int.from_bytes(digest) < project.double_review_share * 2**32


def tally(document: Document) -> Counter[str]:
    """What the document adds to each of the project's counts."""
    answered = document.source == Document.Source.REVIEW and not document.is_example
    is_decided = document.source in (Document.Source.REVIEW, Document.Source.EXAMPLE)
    return Counter(
        example_count=int(document.is_example and document.labels is not None),
        reviewed_count=int(answered and not document.original_id),
        copied_count=int(is_decided and not document.is_example and bool(document.original_id)),
        corrected_count=int(answered and document.corrected),
        bulk_count=int(document.source == Document.Source.BULK),
    )


def tally_copies(copies: QuerySet[Document]) -> Counter[str]:
    """The same for any number of duplicates."""
    is_decided = Q(source__in=[Document.Source.REVIEW, Document.Source.EXAMPLE])
    return Counter(
        copies.aggregate(
            example_count=Count("pk", filter=is_decided & ~Q(example_labels=None)),
            copied_count=Count("pk", filter=is_decided & Q(example_labels=None)),
            bulk_count=Count("pk", filter=Q(source=Document.Source.BULK)),
        )
    )


def take_from_counts(project: Project, change: Counter[str]) -> None:
    add_to_counts(project, Counter({name: -amount for name, amount in change.items()}))


def add_to_counts(project: Project, change: Counter[str]) -> None:
    """In the database, and in `project` itself."""
    if amounts := {name: amount for name, amount in change.items() if amount}:
        sums = ", ".join(f"{name} = {name} + %s" for name in amounts)
        sql.execute(f"UPDATE corpus_project SET {sums} WHERE id = %s", *amounts.values(), project.pk)
        for name, amount in amounts.items():
            setattr(project, name, getattr(project, name) + amount)


def independent_pairs(reviews: QuerySet[Review], most: int) -> list[list[Review]]:
    """The latest double reviews: the first answer as it stood when the second came, and the second.

    What either person changed later is left out, as they may by then have seen the other's answer.
    """
    reviews = reviews.filter(withdrawn_at=None).defer("note")
    seconds = reviews.filter(batch=SECOND_REVIEW).exclude(kind=Review.Kind.RULING).order_by("-pk")[:most]
    second_of = {review.document_id: review for review in seconds}
    first_of = {
        review.document_id: review
        for review in reviews.filter(document__in=second_of).order_by("pk")
        if review.pk < second_of[review.document_id].pk
        and review.reviewer_id != second_of[review.document_id].reviewer_id
    }
    return [[first, second_of[pk]] for pk, first in first_of.items()]
