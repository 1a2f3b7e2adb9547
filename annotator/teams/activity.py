"""A project's changes and reviews, newest first, a page at a time."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import F, QuerySet

from annotator.review.records import ReviewRecord, review_records
from annotator.visibility import visible_reviews
from corpus.models import Project

PAGE = 100


@dataclass(frozen=True)
class Change:
    id: int
    at: datetime
    user: str
    change: str


def changes(project: Project, before: int | None = None) -> list[Change]:
    rows = project.log.values_list("pk", "at", F("actor__username"), "change")
    return [Change(*row) for row in page_of(rows, before)]


def reviews(project: Project, before: int | None = None, reviewer: str = "") -> list[ReviewRecord]:
    rows = visible_reviews(project)
    if reviewer:
        rows = rows.filter(reviewer__username=reviewer)
    return review_records(project, page_of(rows, before))


def page_of(rows: QuerySet[Any, Any], before: int | None) -> QuerySet[Any, Any]:
    return (rows.filter(pk__lt=before) if before else rows).order_by("-pk")[:PAGE]
