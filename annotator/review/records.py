"""Reviews in words, for the pages and calls on which people read them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db.models import F, QuerySet
from django.db.models.functions import Left

from annotator.purposes.lookup import purpose_of
from annotator.visibility import own_reviews
from corpus.catalog import Catalog
from corpus.fields import LabelIds
from corpus.models import Project, Review
from corpus.reviews import LISTED, REREAD, SECOND_REVIEW, latest_among

EXCERPT = 160
KINDS = {SECOND_REVIEW: "second review", LISTED: "review in a list", REREAD: "rereading"}


@dataclass(frozen=True)
class ReviewRecord:
    """Labels are as they were given, even if they have since been merged or retired."""

    id: int
    document_pk: int
    document: str
    reviewer: str
    kind: str
    labels: list[str]
    suggestion: list[str] | None
    blind: bool
    note: str
    reason: str
    seconds: float | None
    at: datetime
    withdrawn_at: datetime | None
    fate: str

    @property
    def added(self) -> list[str]:
        return [] if self.suggestion is None else [n for n in self.labels if n not in self.suggestion]

    @property
    def removed(self) -> list[str]:
        return [name for name in self.suggestion or () if name not in self.labels]


def review_records(project: Project, reviews: QuerySet[Review]) -> list[ReviewRecord]:
    """Pass reviews that come from `visibility.visible_reviews`."""
    rows = list(reviews.annotate(key=F("document__key"), name=F("reviewer__username")))
    fate = fates(rows)
    used = {pk for review in rows for pk in (*review.labels, *(review.suggestion or ()))}
    name_of = {each.pk: each.full_name for each in project.labels.filter(pk__in=used).select_related("group")}

    def names(ids: LabelIds) -> list[str]:
        return sorted(name_of[pk] for pk in ids if pk in name_of)

    return [
        ReviewRecord(
            id=review.pk,
            document_pk=review.document_id,
            document=review.key,
            reviewer=review.name,
            kind=KINDS.get(review.batch, "review") if review.kind == Review.Kind.REVIEW else review.kind,
            labels=names(review.labels),
            suggestion=None if review.suggestion is None else names(review.suggestion),
            blind=review.blind,
            note=review.note,
            reason=review.reason,
            seconds=review.seconds,
            at=review.created_at,
            withdrawn_at=review.withdrawn_at,
            fate=fate[review.pk],
        )
        for review in rows
    ]


def fates(reviews: Iterable[Review]) -> dict[int, str]:
    """By id: "undone", "replaced" by its author or a rereading, "overruled", or empty for one that stands."""
    by_document = defaultdict(list)
    related = Review.objects.filter(document__in={review.document_id for review in reviews})
    for review in related.only("document", "reviewer", "kind", "batch", "withdrawn_at").order_by("pk"):
        by_document[review.document_id].append(review)
    found = {}
    for history in by_document.values():
        valid = latest_among(history)
        for review in history:
            if review.withdrawn_at or review in valid:
                found[review.pk] = "undone" if review.withdrawn_at else ""
            else:
                is_overruled = valid[0].is_ruling and valid[0].pk > review.pk
                found[review.pk] = "overruled" if is_overruled else "replaced"
    return found


@dataclass(frozen=True)
class OwnAnswer:
    review: Review  # With its document's `key` and an `excerpt`.
    names: list[str]
    fate: str
    flagged: bool


def own_answers(project: Project, user: User, before: int | None, count: int) -> list[OwnAnswer]:
    """Newest first."""
    own = own_reviews(project, user).order_by("-pk")
    own = own.annotate(key=F("document__key"), excerpt=Left("document__text", EXCERPT))
    rows = list((own.filter(pk__lt=before) if before else own)[:count])
    flags = project.flags.filter(user=user, document__in=[review.document_id for review in rows])
    catalog, fate, flagged = Catalog(project), fates(rows), set(flags.values_list("document", flat=True))
    in_words = purpose_of(project).cards.in_words
    return [
        OwnAnswer(each, in_words(each, catalog), fate[each.pk], each.document_id in flagged) for each in rows
    ]


def own_maybes(project: Project, user: User, count: int) -> QuerySet[Any]:
    """Each with its document's `key` and an `excerpt`."""
    maybes = purpose_of(project).cards.maybes(project, user)
    return maybes.annotate(key=F("document__key"), excerpt=Left("document__text", EXCERPT))[:count]
