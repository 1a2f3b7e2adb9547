"""What the reviews themselves show: who works at what pace, and what the suggestions get wrong."""

from collections import Counter
from itertools import product
from typing import Any

from django.db.models import Avg, Count, Max, Q, Sum, Value
from django.db.models.functions import Least, Length

from annotator.visibility import visible_reviews
from corpus.catalog import Catalog
from corpus.models import Project, Review
from corpus.reviews import LISTED
from ranking.joint.pace import at_work

NO_LABEL: list[str | None] = [None]
PACE_REVIEWS, FEWEST_TIMED, CONFUSION_REVIEWS, CONFUSIONS = 500, 5, 2_000, 8
TIMED = Q(seconds__gt=0) & ~Q(kind=Review.Kind.SIMULATED)
SECONDS = Least("seconds", Value(600.0))  # A page left open over lunch is not reading.


def people(project: Project) -> list[dict[str, Any]]:
    """Busiest first. `seconds_each` is None for someone whose reviews were not timed."""
    rows = (
        project.reviews.filter(withdrawn_at=None)
        .values_list("reviewer__username")
        .annotate(
            count=Count("pk"),
            spent=Sum(SECONDS, filter=TIMED, default=0.0),
            each=Avg(SECONDS, filter=TIMED),
            last=Max("created_at"),
        )
        .order_by("-count", "reviewer__username")
    )
    return [
        {"name": name, "reviews": count, "seconds": spent, "seconds_each": each, "last": str(last.date())}
        for name, count, spent, each, last in rows
    ]


def readings_since(project: Project, review_id: int) -> int:
    """Each time that someone answered a document, be it first, second or blind. Changing it is no more."""
    reviews = project.reviews.filter(withdrawn_at=None, pk__gt=review_id).exclude(kind=Review.Kind.RULING)
    return reviews.values("document", "reviewer", "kind").distinct().count()


def hours_since(project: Project, review_id: int) -> float:
    timed = project.reviews.filter(TIMED, withdrawn_at=None, pk__gt=review_id)
    return timed.aggregate(spent=Sum(SECONDS, default=0.0))["spent"] / 3600


def read_twice(project: Project) -> int:
    """The reviewed documents that two people have answered, audits and rulings apart."""
    reviews = project.reviews.filter(withdrawn_at=None, kind=Review.Kind.REVIEW, document__source="review")
    readers = reviews.values("document").annotate(count=Count("reviewer", distinct=True))
    return readers.filter(count__gt=1, document__example_labels=None).count()


def recent_times(project: Project, *, alone: bool = False) -> list[tuple[int, float]]:
    """The text's length and the seconds of the reviews that set the team's pace, for planner and costs."""
    timed = project.reviews.filter(TIMED, withdrawn_at=None).order_by("-pk")
    timed = timed.exclude(batch=LISTED) if alone else timed
    return list(timed.values_list(Length("document__text"), SECONDS)[:PACE_REVIEWS])


def seconds_each(project: Project, *, alone: bool = False) -> float | None:
    """None until a few reviews have been timed. `alone` leaves out the rows of lists, which are quicker."""
    recent = [seconds for _, seconds in recent_times(project, alone=alone)]
    return float(at_work(recent).mean()) if len(recent) >= FEWEST_TIMED else None


def confusions(project: Project, catalog: Catalog) -> list[dict[str, Any]]:
    """The commonest corrections in recent reviews. A side is None if a label was only added or removed."""
    shown = visible_reviews(project).filter(withdrawn_at=None, suggestion__isnull=False).order_by("-pk")
    counts: Counter[tuple[str | None, str | None]] = Counter()
    pairs = Counter(shown.values_list("suggestion", "labels")[:CONFUSION_REVIEWS])
    for (suggestion, answer), count in pairs.items():
        if suggestion == answer:
            continue
        before, after = set(catalog.current(suggestion or ())), set(catalog.current(answer))
        for group in sorted({catalog.labels[pk].group_id for pk in before ^ after}):
            removed, added = (
                [*catalog.names(pk for pk in ids if catalog.labels[pk].group_id == group)] or NO_LABEL
                for ids in (before - after, after - before)
            )
            counts.update(dict.fromkeys(product(removed, added), count))
    return [
        {"suggested": suggested, "answered": answered, "count": count}
        for (suggested, answered), count in counts.most_common(CONFUSIONS)
    ]
