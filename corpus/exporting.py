"""Every document with its final labels and their source, and every review."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, Protocol

import orjson
from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast

from corpus.catalog import Catalog
from corpus.errors import Refusal
from corpus.fields import LabelIds
from corpus.formats import ExportRow
from corpus.models import Document, Import, Project, Review
from corpus.reviews import deciding, in_force
from corpus.sources import Said, Suggestion, answers_on

ROWS_AT_ONCE = 500


class Suggester(Protocol):
    """The machine's answers, by a document's primary key."""

    def of(self, document_id: int) -> Suggestion | None: ...
    def is_accepted(self, document_id: int) -> bool | None: ...


def finished_imports(project: Project) -> QuerySet[Import]:
    return project.imports.filter(state=Import.State.DONE).order_by("pk")


def finished_import(project: Project, number: int | str) -> Import:
    """By its id, as a program or a form sends it."""
    if (digits := str(number)).isdecimal() and (
        upload := finished_imports(project).filter(pk=digits[:18]).first()
    ):
        return upload
    raise Refusal("That file is not imported, or its import has been undone.")


class Exporter:
    """Only `visible` reviews give a row its reviewer, time and note. `withheld` documents show no answer."""

    scopes = {
        "all": "All documents",
        "trusted": "Examples, reviews and bulk labels",
        "waiting": "Documents not reviewed",
    }
    usual_format = "csv"
    history_columns: tuple[str, ...] = (
        *("review", "id", "labels", "suggestion", "reviewer", "kind", "batch", "blind", "seconds"),
        *("reviewed_at", "withdrawn_at", "note"),
    )

    def __init__(
        self, project: Project, suggested: Suggester, visible: QuerySet[Review], withheld: Collection[int]
    ) -> None:
        self.project, self.suggested, self.visible, self.withheld = project, suggested, visible, withheld
        self.catalog = catalog = Catalog(project)
        self.names = lru_cache(maxsize=10_000)(catalog.names)
        self.name_of = {pk: catalog.labels[heir].name for pk, heir in catalog.heirs.items()}
        self.sources = dict(project.sources.values_list("pk", "name"))

    @staticmethod
    def row_counts(project: Project, withheld: QuerySet[Document]) -> dict[str, int]:
        """By scope."""
        waiting = project.waiting_count + withheld.filter(labels__isnull=False).count()
        return {
            "all": project.document_count,
            "trusted": project.document_count - waiting,
            "waiting": waiting,
        }

    @property
    def last_columns(self) -> list[str]:
        return ["sources"] * bool(self.sources) + ["withheld"] * bool(self.withheld)

    def rows(self, scope: str = "all", only: Sequence[int] | None = None) -> Iterator[ExportRow]:
        """In the order of the files, or of `only` these documents. A withheld row counts as waiting."""
        condition = Q(labels__isnull=False) if scope == "trusted" else Q()
        if scope == "waiting" and not self.withheld:
            condition = Q(labels__isnull=True)
        # An import at a time: its index is already in order, so the database sorts no texts.
        parts = (upload.documents.all() for upload in finished_imports(self.project).only("pk", "project"))
        if only is not None:
            starts = range(0, len(only), ROWS_AT_ONCE)
            parts = (Document.objects.filter(pk__in=only[at : at + ROWS_AT_ONCE]) for at in starts)
        for documents in parts:
            for _, row in self.rows_of(documents.filter(condition).order_by("pk")):
                if scope == "all" or (row.source in ("example", "review", "bulk")) == (scope == "trusted"):
                    yield row

    def rows_of(self, documents: QuerySet[Document]) -> Iterator[tuple[int, ExportRow]]:
        fields = ("pk", "key", "text", "labels", "source", "original")
        stored = documents.values_list(*fields, Cast("metadata", TextField())).iterator(ROWS_AT_ONCE)
        while batch := list(islice(stored, ROWS_AT_ONCE)):
            answered = [row[5] or row[0] for row in batch if row[4] == "review"]
            reviews = deciding_reviews(self.visible, answered, self.catalog) if answered else {}
            answers = answers_on([row[0] for row in batch]) if self.sources else {}
            for pk, key, text, labels, source, original, metadata in batch:
                row = ExportRow(key, text, None, None, metadata=read_metadata(metadata))
                if pk in self.withheld:
                    row.withheld = True
                elif labels is not None:
                    row.labels, row.source = self.names(labels), source
                    if source == "review" and (review := reviews.get(original or pk)):
                        row.reviewer, row.reviewed_at, row.note = review
                else:
                    self.suggest(row, pk, answers.get(pk, {}).values())
                if pk in answers and not row.withheld:
                    row.sources = {
                        self.sources.get(s, ""): self.native(said) for s, said in answers[pk].items()
                    }
                yield pk, row

    def suggest(self, row: ExportRow, pk: int, others: Iterable[Said]) -> None:
        """The first of the other models' answers stands until ours has one."""
        if suggestion := self.suggested.of(pk) or next((s.suggestion(self.catalog) for s in others), None):
            row.labels, row.source = self.names(suggestion[0]), "suggestion"
            row.probabilities = {
                self.name_of[id_]: p for id_, p in suggestion[1].items() if id_ in self.name_of
            }
            row.accepted = self.suggested.is_accepted(pk)

    def native(self, said: Said) -> list[str] | dict[str, float]:
        if said.chances is None:
            return self.names(said.labels)
        return dict(sorted((self.name_of[pk], p) for pk, p in said.current_chances(self.catalog).items()))


def read_metadata(stored: str) -> dict[str, Any]:
    """Nested keys are sorted, as PostgreSQL reorders them and an export must not depend on the database."""
    found = orjson.loads(stored)
    return orjson.loads(orjson.dumps(found, option=orjson.OPT_SORT_KEYS)) if stored.count("{") > 1 else found


def deciding_reviews(
    visible: QuerySet[Review], document_ids: list[int], catalog: Catalog
) -> dict[int, tuple[Any, ...]]:
    """Who gave each document its labels and when, with the notes of the answers that still stand."""
    # Asked in one step, SQLite would go through all the project's reviews for each batch.
    given = Review.objects.filter(document__in=document_ids, withdrawn_at=None)
    fields = (
        "document",
        "reviewer__username",
        "kind",
        "labels",
        "created_at",
        "withdrawn_at",
        "note",
        "project",
    )
    by_document = defaultdict(list)
    for review in visible.filter(pk__in=given).select_related("reviewer").only(*fields).order_by("pk"):
        by_document[review.document_id].append(review)
    found = {}
    for pk, reviews in by_document.items():
        if not (counting := in_force(reviews, catalog)):
            continue
        notes = dict.fromkeys(review.note for review in counting if review.note)
        found[pk] = deciding(counting).reviewer.username, deciding(counting).created_at, "\n".join(notes)
    return found


def history_rows(
    project: Project, reviews: QuerySet[Review], columns: Sequence[str]
) -> Iterator[dict[str, Any]]:
    """Each review as it was given, with labels that were later merged or retired."""
    name_of = {label.pk: label.full_name for label in project.labels.select_related("group")}

    def names(ids: LabelIds | None) -> list[str] | None:
        return None if ids is None else sorted(name_of[pk] for pk in ids if pk in name_of)

    fields = "pk document__key labels suggestion reviewer__username kind batch blind seconds"
    stored = reviews.order_by("pk").values_list(
        *fields.split(), "created_at", "withdrawn_at", "note", "reason"
    )
    for pk, key, labels, suggestion, *facts, created_at, withdrawn_at, note, reason in stored.iterator(
        ROWS_AT_ONCE
    ):
        times = [time and time.isoformat(timespec="seconds") for time in (created_at, withdrawn_at)]
        cells = (pk, key, names(labels), names(suggestion), *facts, *times, note, reason)
        yield dict(zip(columns, cells, strict=False))
