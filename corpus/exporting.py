"""Every document with its final labels and their source, and every review."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any, Protocol

import orjson
from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast

from corpus.catalog import Catalog
from corpus.fields import LabelIds
from corpus.formats import ExportRow
from corpus.models import Import, Project, Review
from corpus.sources import Suggestion, imported_suggestions


class Suggester(Protocol):
    """The machine's answers, by a document's primary key."""

    def of(self, document_id: int) -> Suggestion | None: ...
    def is_accepted(self, document_id: int) -> bool | None: ...


ROWS_AT_ONCE = 500
SCOPES = {
    "all": ("All documents", Q()),
    "trusted": ("Examples and reviewed documents", Q(labels__isnull=False)),
    "waiting": ("Documents not reviewed", Q(labels__isnull=True)),
}
HISTORY_COLUMNS = (
    *("review", "id", "labels", "suggestion", "reviewer", "kind", "batch", "blind", "seconds"),
    *("reviewed_at", "withdrawn_at", "note"),
)


def row_counts(project: Project) -> dict[str, int]:
    total, waiting = project.document_count, project.waiting_count
    return {"all": total, "trusted": total - waiting, "waiting": waiting}


def finished_imports(project: Project) -> QuerySet[Import]:
    return project.imports.filter(state=Import.State.DONE).order_by("pk")


def metadata_columns(project: Project) -> list[str]:
    by_import = finished_imports(project).values_list("metadata_columns", flat=True)
    return list(dict.fromkeys(name for names in by_import for name in names))


def export_rows(
    project: Project, suggested: Suggester, visible: QuerySet[Review], scope: str = "all"
) -> Iterator[ExportRow]:
    """In the order of the files. Only `visible` reviews give a row its reviewer, time and note."""
    catalog = Catalog(project)
    names = lru_cache(maxsize=10_000)(catalog.names)
    name_of = {pk: catalog.labels[heir].name for pk, heir in catalog.heirs.items()}
    for batch in document_batches(project, scope):
        answered = [row[5] or row[0] for row in batch if row[4] == "review"]
        reviews = deciding_reviews(visible, answered) if answered else {}
        imported = imported_suggestions(catalog, [row[0] for row in batch])
        for pk, key, text, labels, source, original, metadata in batch:
            row = ExportRow(key, text, None, None, metadata=read_metadata(metadata))
            if labels is not None:
                row.labels, row.source = names(labels), source
                if source == "review" and (review := reviews.get(original or pk)):
                    row.reviewer, row.reviewed_at, row.note = review
            elif suggestion := suggested.of(pk) or imported.get(pk):
                row.labels, row.source = names(suggestion[0]), "suggestion"
                row.probabilities = {
                    name_of[label]: p for label, p in suggestion[1].items() if label in name_of
                }
                row.accepted = suggested.is_accepted(pk)
            yield row


def read_metadata(stored: str) -> dict[str, Any]:
    """Nested keys are sorted, as PostgreSQL reorders them and an export must not depend on the database."""
    found = orjson.loads(stored)
    return orjson.loads(orjson.dumps(found, option=orjson.OPT_SORT_KEYS)) if stored.count("{") > 1 else found


def document_batches(project: Project, scope: str) -> Iterator[list[tuple[Any, ...]]]:
    # An import at a time: its index is already in order, so the database sorts no texts.
    for upload in finished_imports(project).only("pk", "project"):
        documents = upload.documents.filter(SCOPES[scope][1]).order_by("pk")
        fields = ("pk", "key", "text", "labels", "source", "original")
        rows = documents.values_list(*fields, Cast("metadata", TextField())).iterator(ROWS_AT_ONCE)
        while batch := list(islice(rows, ROWS_AT_ONCE)):
            yield batch


def deciding_reviews(visible: QuerySet[Review], document_ids: list[int]) -> dict[int, tuple[Any, ...]]:
    """Who gave each document its labels and when, with the notes of all its reviews."""
    # Asked in one step, SQLite would go through all the project's reviews for each batch.
    standing = Review.objects.filter(document__in=document_ids, withdrawn_at=None)
    reviews = visible.filter(pk__in=standing).order_by("pk")
    found: dict[int, tuple[Any, ...]] = {}
    for pk, reviewer, time, note in reviews.values_list(
        "document", "reviewer__username", "created_at", "note"
    ):
        earlier = found[pk][2] if pk in found else ""
        found[pk] = reviewer, time, "\n".join(filter(None, (earlier, note if note != earlier else "")))
    return found


def history_rows(project: Project, visible: QuerySet[Review]) -> Iterator[dict[str, Any]]:
    """Each review as it was given, with labels that were later merged or retired."""
    name_of = {label.pk: label.full_name for label in project.labels.select_related("group")}

    def names(ids: LabelIds | None) -> list[str] | None:
        return None if ids is None else sorted(name_of[pk] for pk in ids if pk in name_of)

    fields = "pk document__key labels suggestion reviewer__username kind batch blind seconds"
    reviews = visible.order_by("pk").values_list(*fields.split(), "created_at", "withdrawn_at", "note")
    for pk, key, labels, suggestion, *facts, created_at, withdrawn_at, note in reviews.iterator(ROWS_AT_ONCE):
        times = [time and time.isoformat(timespec="seconds") for time in (created_at, withdrawn_at)]
        cells = (pk, key, names(labels), names(suggestion), *facts, *times, note)
        yield dict(zip(HISTORY_COLUMNS, cells, strict=True))
