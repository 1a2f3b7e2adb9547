"""A screening's records with their decisions."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from django.db.models import Q, QuerySet

from annotator.purposes.find.decisions import included, reasons_given
from annotator.visibility import hidden_among
from corpus.exporting import ROWS_AT_ONCE, Exporter
from corpus.formats import ExportRow
from corpus.formats.decisions import REASON
from corpus.formats.values import as_text
from corpus.models import Document, Project, Review
from corpus.projects import documents_of


class ScreeningExporter(Exporter):
    """A row has labels only if people have decided it. The machine gives the others a probability at most."""

    scopes = {
        "included": "The included, without duplicates",
        "all": "All records",
        "trusted": "The included and the excluded",
        "waiting": "Records not decided",
    }
    usual_format = "ris"
    history_columns = (*Exporter.history_columns, REASON)

    @staticmethod
    def row_counts(project: Project, withheld: QuerySet[Document]) -> dict[str, int]:
        counts, documents = Exporter.row_counts(project, withheld), documents_of(project)
        disputed = documents.filter(disputed=True).values("pk")
        undecided = documents.filter(Q(pk__in=disputed) | Q(original__in=disputed)).count()
        counts["trusted"] -= undecided
        counts["waiting"] += undecided
        return counts | {"included": included(documents).count()}

    @property
    def last_columns(self) -> list[str]:
        return ["decision", REASON, "duplicate_of", *super().last_columns]

    def rows(self, scope: str = "all", only: Sequence[int] | None = None) -> Iterator[ExportRow]:
        if scope == "included":
            wanted = set(included(documents_of(self.project)).values_list("pk", flat=True))
            copies = Document.objects.filter(original__in=included(documents_of(self.project)))
            heirs = dict(copies.values_list("pk", "original"))
            only = sorted(wanted if only is None else wanted & {heirs.get(pk, pk) for pk in only})
        for row in super().rows("all", only):
            if scope == "all" or (row.labels is None) == (scope == "waiting"):
                yield row

    def rows_of(self, documents: QuerySet[Document]) -> Iterator[tuple[int, ExportRow]]:
        plain = super().rows_of(documents)
        while batch := dict(islice(plain, ROWS_AT_ONCE)):
            copies = Document.objects.filter(pk__in=batch, original__isnull=False)
            originals = {
                pk: (of, key) for pk, of, key in copies.values_list("pk", "original", "original__key")
            }
            read_as: dict[int, Any] = {pk: originals[pk][0] if pk in originals else pk for pk in batch}
            read = Document.objects.filter(pk__in=read_as.values())
            disputed = set(read.filter(disputed=True).values_list("pk", flat=True))
            hidden = hidden_among(self.project, read_as.values())
            reasons = reasons_given(Review.objects.filter(document__in=read))
            examples = read.filter(source=Document.Source.EXAMPLE).values_list("pk", "metadata")
            imported = {pk: metadata.get(REASON, "") for pk, metadata in examples}
            for pk, row in batch.items():
                row.metadata = metadata = dict(row.metadata)
                metadata.pop(REASON, None)
                row.duplicate_of = originals[pk][1] if pk in originals else ""
                if read_as[pk] in hidden:
                    row.probabilities = None  # The model has learnt from the first answer.
                if read_as[pk] in disputed or row.source in (None, "suggestion"):
                    row.decision = "disputed" if read_as[pk] in disputed else "undecided"
                    row.labels = row.source = row.reviewer = row.reviewed_at = None
                elif row.labels:
                    row.decision = "included"
                else:
                    row.decision = "excluded"
                    given = imported if row.source == Document.Source.EXAMPLE else reasons
                    row.exclusion_reason = as_text(given.get(read_as[pk], ""))
                yield pk, row
