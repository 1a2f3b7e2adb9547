"""Each person's pace, and how the suggestions that they accept hold up when someone else reads them."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import fmean, median

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef
from django.utils import timezone

from annotator.visibility import visible_reviews
from corpus.catalog import Catalog
from corpus.models import Project, Review
from corpus.reviews import REREAD, disagree

RECENT_REVIEWS = 200
RECENT_CHECKS = 2_000


@dataclass(frozen=True)
class Performance:
    user: str
    is_member: bool
    reviews: int
    last_week: int
    last_review_at: datetime
    median_seconds: float | None
    accepted_share: float | None  # Of recent reviews that showed a suggestion, those that left it as it was.
    blind_reviews: int  # The recent ones that hid it.
    blind_agreed_share: float | None  # Of those, the answers that were the suggestion all the same.
    accepts_checked: int  # Accepted suggestions whose document another person has also read.
    accepts_corrected: int  # Those of them that the other person changed.


def measure_performance(project: Project) -> list[Performance]:
    """Everyone who has reviewed, former members included, busiest first."""
    catalog, week_ago = Catalog(project), timezone.now() - timedelta(days=7)
    members = set(project.members.values_list("user", flat=True))
    checked, corrected = count_checked_accepts(project, catalog)
    valid = project.reviews.filter(withdrawn_at=None)
    # Only answers that are out in the open, or a change in the share would give a sealed one away.
    hinted = visible_reviews(project).filter(withdrawn_at=None, suggestion__isnull=False)
    found = []
    for user in User.objects.filter(Exists(valid.filter(reviewer=OuterRef("pk")))):
        own = valid.filter(reviewer=user).order_by("-pk")
        seconds = [each for each in own.values_list("seconds", flat=True)[:RECENT_REVIEWS] if each]
        recent = hinted.filter(reviewer=user).exclude(kind=Review.Kind.RULING).order_by("-pk")
        agreed: dict[bool, list[bool]] = {False: [], True: []}
        for review in recent.exclude(batch=REREAD).defer("note")[:RECENT_REVIEWS]:
            agreed[review.blind].append(is_as_suggested(review, catalog))
        found.append(
            Performance(
                user=user.username,
                is_member=user.pk in members,
                reviews=own.count(),
                last_week=own.filter(created_at__gte=week_ago).count(),
                last_review_at=own.values_list("created_at", flat=True)[0],
                median_seconds=median(seconds) if seconds else None,
                accepted_share=fmean(agreed[False]) if agreed[False] else None,
                blind_reviews=len(agreed[True]),
                blind_agreed_share=fmean(agreed[True]) if agreed[True] else None,
                accepts_checked=checked[user.pk],
                accepts_corrected=corrected[user.pk],
            )
        )
    return sorted(found, key=lambda each: (-each.reviews, each.user))


def is_as_suggested(review: Review, catalog: Catalog) -> bool:
    return review.suggestion is not None and catalog.current(review.suggestion) == catalog.current(
        review.labels
    )


def count_checked_accepts(project: Project, catalog: Catalog) -> tuple[Counter[int], Counter[int]]:
    """By person. An accepted suggestion is judged by the latest answer of anyone else, such as a ruling."""
    reviews = visible_reviews(project).filter(withdrawn_at=None)
    others = Review.objects.filter(document=OuterRef("document"), pk__lt=OuterRef("pk")).exclude(
        reviewer=OuterRef("reviewer")
    )
    checks = project.reviews.filter(Exists(others)).order_by("-pk").values_list("document", flat=True)
    latest: dict[int, dict[int, Review]] = defaultdict(dict)
    for review in reviews.filter(document__in=list(checks[:RECENT_CHECKS])).defer("note").order_by("pk"):
        latest[review.document_id][review.reviewer_id] = review
    checked: Counter[int] = Counter()
    corrected: Counter[int] = Counter()
    for by_person in latest.values():
        newest_first = sorted(by_person.values(), key=lambda review: -review.pk)
        for review in newest_first:
            judge = next((other for other in newest_first if other is not review), None)
            if judge and not (review.is_ruling or review.blind) and is_as_suggested(review, catalog):
                checked[review.reviewer_id] += 1
                corrected[review.reviewer_id] += disagree([review, judge], catalog)
    return checked, corrected
