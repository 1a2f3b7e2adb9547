"""One of our own exports, imported again: what a person changed in it is all that it has to tell."""

from collections.abc import Sequence
from datetime import datetime

from django.db.models import Q

from corpus.catalog import Catalog
from corpus.exported import key_hash, likeliest_export, mark_of
from corpus.fields import LabelIds
from corpus.formats import Layout, Record
from corpus.formats.decisions import REASON
from corpus.formats.writers.columns import OWN_COLUMNS
from corpus.importing.content import Content, is_answered
from corpus.importing.labels import ImportedNames
from corpus.models import Document, Import, Review
from corpus.tables import batched

OURS = "gainsay"  # The source that an export's suggestions are read as.
UNKNOWN = (
    "The server has no record of this export, so it cannot tell which suggestions were corrected. "
    "Set the source of those rows to “example”."
)


def labels_in(record: Record) -> tuple[str, ...]:
    return tuple(record.labels or record.sources.get(OURS, ()))


class ReturnedExport:
    def __init__(self, upload: Import, names: ImportedNames) -> None:
        self.upload, self.names = upload, names
        self.made_at: datetime | None = None
        self.held: dict[int, int] = {}  # By document, the mark that the export gave it.
        self.notes: list[str] = []
        self.columns: set[str] = set()

    def recognise(self, records: Sequence[Record], pairs: dict[int, int]) -> None:
        """`pairs` has the rows' documents by line."""
        upload, project = self.upload, self.upload.project
        ours = {pairs[each.line]: each for each in records if each.source and each.line in pairs}
        self.held = {}
        if not ours:
            return
        self.columns = set(OWN_COLUMNS)
        if upload.is_stream:
            return
        layout = Layout.from_json(upload.layout)
        if layout.is_own_file:
            self.columns = self.answer_columns(layout)
        if layout.labels_are == "suggestions":
            return
        keys: dict[int, str] = {}
        for some in batched(ours, 10_000):
            keys.update(Document.objects.filter(pk__in=some).values_list("pk", "key"))
        marks = [mark_of(ours[pk].source, labels_in(ours[pk])) for pk in keys]
        if found := likeliest_export(project, [*map(key_hash, keys.values())], marks):
            self.made_at, self.held = found[0], dict(zip(keys, found[1], strict=True))
        elif any(each.source == "suggestion" for each in ours.values()):
            self.notes = [UNKNOWN]

    def answer_columns(self, layout: Layout) -> set[str]:
        """Those that we added to an own file, and those that its answers were once read from."""
        project, prefix = self.upload.project, layout.source_column.removesuffix("source")
        earlier = project.imports.filter(state=Import.State.DONE).values_list("layout", flat=True)
        roles = ("label_columns", "suggestion_columns", "confidence_columns")
        theirs = {name for each in earlier for role in roles for name in each.get(role, ())}
        if theirs.intersection(layout.free_columns) and layout.label_columns:
            self.notes = [f"Corrections are read from “{layout.label_columns[0]}” alone, which we added."]
        flags = [name for label in Catalog(project).by_name for name in (label, f"is {label}")]
        added = layout.columns[layout.columns.index(layout.source_column) :]
        return theirs | {prefix + name for name in ("changed", "note", *flags)}.intersection(added)

    def take_back(
        self, record: Record, content: Content, document: Document, held: Content
    ) -> tuple[LabelIds | None, bool]:
        """Takes out of `content` what we wrote ourselves.

        Returns the labels that a person corrected the row to, and whether a later review overrules those.
        """
        if not record.source:
            return None, False
        sources = {self.names.sources.get(OURS), *self.names.paid_sources}
        content.sources = {pk: said for pk, said in content.sources.items() if pk not in sources}
        added = {REASON} if is_answered(document) else set()
        content.metadata = {
            name: cell
            for name, cell in content.metadata.items()
            if name not in self.columns and name not in added
        }
        mark, exported = mark_of(record.source, labels_in(record)), self.held.get(document.pk, 0)
        if mark % 4 != exported % 4:  # The source was changed as well, so the row is taken at its word.
            return None, False
        if mark != exported and record.source == "example" and not is_answered(document):
            return None, False
        content.labels, content.is_answer_key = held.labels, held.is_answer_key
        given = self.names.ids(labels_in(record))
        if mark == exported or (is_answered(document) and self.names.agree(given, document.labels)):
            return None, False
        if is_answered(document) and (record.source != "review" or self.is_answered_since(document)):
            return None, True
        return given, False

    def is_answered_since(self, document: Document) -> bool:
        """A ruling counts whenever it was given, as only another changes it."""
        reviews = Review.objects.filter(document=document.original_id or document.pk, withdrawn_at=None)
        return reviews.filter(Q(created_at__gt=self.made_at) | Q(kind=Review.Kind.RULING)).exists()
