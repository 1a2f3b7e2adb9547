"""Finding documents, in the order of their files.

There is no text index to slow an import or to fall behind. One call scans for a moment and says where it
got to, so it takes no longer in a million documents than in ten thousand, and the caller carries on.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Max, Min, Q, QuerySet

from annotator.documents.query import Query, fold, has_value
from annotator.results.segments import NO_IDS, file_ids, split
from annotator.review.rulings import disputes
from annotator.training.models import live_shards
from annotator.training.suggestions import published_suggestions
from annotator.visibility import visible_documents, visible_reviews
from corpus.fields import holds_any
from corpus.models import Document, Label, Project
from corpus.projects import documents_of

PAGE = 50
SCAN_SECONDS = 0.25
ROWS_AT_ONCE = 1_000
IDS_AT_ONCE = 10_000


@dataclass(frozen=True)
class Filters:
    """A document must pass all that are set."""

    search: str = ""
    label: Label | None = None  # Among its trusted labels or, without any, its suggestion.
    source: str = ""
    reviewer: str = ""
    flagged: bool = False
    disputed: bool = False
    column: str = ""
    value: str = ""
    upload: int | None = None
    by: str = ""  # With `segment`, as results are split.
    segment: str = ""


@dataclass(frozen=True)
class Found:
    ids: list[int]
    after: int | None  # Where to carry on; None at the end.
    scanned: float  # The share of the project's documents up to there, roughly.


class Stretch(NamedTuple):
    first_id: int
    last_id: int
    size: int


def find_documents(project: Project, filters: Filters, after: int = 0, count: int = PAGE) -> Found:
    deadline = time.monotonic() + SCAN_SECONDS
    ids: list[int] = []
    for matches, reached, scanned in scan(project, filters, after, count):
        ids += matches
        if len(ids) > count:
            return Found(ids[:count], ids[count - 1], scanned)
        if scanned < 1 and time.monotonic() > deadline:
            return Found(ids, reached, scanned)
    return Found(ids, None, 1.0)


def scan(
    project: Project, filters: Filters, after: int, count: int
) -> Iterator[tuple[list[int], int, float]]:
    """Step by step: the matches, the last id looked at, and the share of the project behind."""
    query, value = Query(filters.search), fold(filters.value).strip()
    fields = ["pk", *["text"] * bool(query.words), *["metadata"] * bool(filters.column or value)]
    step = ROWS_AT_ONCE if len(fields) > 1 else count + 1
    narrow = Narrowing(project, filters)
    stretches = stretches_of(project)
    total, behind = sum(stretch.size for stretch in stretches), 0
    for stretch in stretches:
        while after < stretch.last_id:
            candidates = narrow(max(after + 1, stretch.first_id), stretch.last_id)
            rows = list(candidates.order_by("pk").values_list(*fields)[:step])
            after = rows[-1][0] if len(rows) == step else stretch.last_id
            if query.words:
                rows = [row for row in rows if query.matches(row[1])]
            if filters.column:
                rows = [row for row in rows if has_value(row[-1].get(filters.column), value)]
            elif value:
                rows = [row for row in rows if has_value(list(row[-1].values()), value)]
            within = (after - stretch.first_id + 1) / (stretch.last_id - stretch.first_id + 1)
            yield [row[0] for row in rows], after, (behind + within * stretch.size) / total
        behind += stretch.size


def stretches_of(project: Project) -> list[Stretch]:
    """Runs of ids that are short enough for one query: the shards, then what is not yet cut into them."""
    stretches = [Stretch(shard.first_id, shard.last_id, shard.size) for shard in live_shards(project)]
    if (uncut := project.document_count - sum(stretch.size for stretch in stretches)) > 0:
        later = documents_of(project).filter(pk__gt=stretches[-1].last_id if stretches else 0)
        if (ends := later.aggregate(first_id=Min("pk"), last_id=Max("pk")))["last_id"]:
            starts = range(ends["first_id"], ends["last_id"] + 1, IDS_AT_ONCE)
            stretches += [Stretch(at, at + IDS_AT_ONCE - 1, -(-uncut // len(starts))) for at in starts]
    return stretches


class Narrowing:
    """The filters that the database applies, to one run of ids at a time."""

    def __init__(self, project: Project, filters: Filters) -> None:
        self.project, self.filters = project, filters
        self.label_ids = filters.label.ids_with_merged() if filters.label else []
        self.suggested = (
            published_suggestions(project).documents_with(self.label_ids) if self.label_ids else np.zeros(0)
        )
        self.among = [file_ids(project, filters.upload)] if filters.upload else []
        if filters.by:
            self.among.append(split(project, filters.by).segments.get(filters.segment, NO_IDS))

    def __call__(self, first_id: int, last_id: int) -> QuerySet[Document, Any]:
        project, filters, ends = self.project, self.filters, (first_id, last_id)
        # A match would give a hidden document's label away.
        documents = (visible_documents if self.label_ids else documents_of)(project).filter(pk__range=ends)
        if filters.source:
            # As subqueries, these are answered from an index, without reading any document.
            by_source = Document.objects.filter(project=project, source=filters.source, pk__range=ends)
            documents = documents.filter(pk__in=by_source.values("pk"))
        if filters.flagged:
            documents = documents.filter(
                pk__in=project.flags.filter(document__pk__range=ends).values("document")
            )
        if filters.reviewer:
            reviews = visible_reviews(project).filter(
                reviewer__username=filters.reviewer, withdrawn_at=None, document__pk__range=ends
            )
            documents = documents.filter(pk__in=reviews.values("document"))
        if filters.disputed:
            documents = documents.filter(pk__in=disputes(project).values("pk"))
        for ids in self.among:
            documents = documents.filter(pk__in=ids[(ids >= first_id) & (ids <= last_id)].tolist())
        if self.label_ids:
            suggested = self.suggested[(self.suggested >= first_id) & (self.suggested <= last_id)].tolist()
            has_label = holds_any("labels", self.label_ids) | Q(labels__isnull=True, pk__in=suggested)
            documents = documents.filter(has_label)
        return documents
