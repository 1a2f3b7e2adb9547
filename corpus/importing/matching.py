"""Which of a file's rows are documents that the project has, and what each would change."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from django.db.models import Max

from corpus.fields import LabelIds
from corpus.formats import BadRow, Record
from corpus.formats.delimited import unguard
from corpus.formats.values import quoted
from corpus.importing.content import Content, is_answered, load_contents
from corpus.importing.labels import ImportedNames
from corpus.importing.overlap import Overlap
from corpus.importing.pairing import AT_ONCE, Entry, Pairs, with_their_texts
from corpus.importing.returning import ReturnedExport
from corpus.models import Document, Import, Project
from corpus.tables import batched

ASPECTS = {
    "key": "id",
    "text": "text",
    "doi": "DOI",
    "labels": "labels",
    "is_answer_key": "labels",
    "sources": "suggestions",
    "metadata": "other columns",
}


@dataclass(slots=True)
class Arrival:
    record: Record
    content: Content


@dataclass(slots=True)
class Match(Arrival):
    document: Document
    held: Content
    changes: list[str]  # Values of `ASPECTS`. Empty if the document stays the same.
    is_overruled: bool  # The row's labels are not those of the document's review, which stands.
    correction: LabelIds | None  # What a person put in place of the labels that we exported.


@dataclass
class SortedRows:
    new: list[Arrival] = field(default_factory=list)
    known: list[Match] = field(default_factory=list)
    clashes: list[BadRow] = field(default_factory=list)

    @property
    def accepted(self) -> list[Arrival]:
        return [*self.new, *self.known]


class Matcher:
    """For one import's records, a batch at a time and in order. It stores nothing.

    A row is the document with its id. Where either has no id, it is one with its text.
    """

    overlap: Overlap | None = None

    def __init__(self, upload: Import, names: ImportedNames) -> None:
        self.upload, self.names = upload, names
        self.newest_document = Document.objects.aggregate(pk=Max("pk"))["pk"] or 0
        self.earlier = Document.objects.filter(pk__lte=self.newest_document)
        self.file_names = cache(lambda: dict(upload.project.imports.values_list("pk", "file_name")))
        self.export = ReturnedExport(upload, names)
        self.taken: set[int] = set()
        self.kinds: set[bool] = set()
        self.pairs: dict[int, int | None] = {}  # By line, for the records that were looked ahead at.

    def sort_out_all(self, records: Sequence[Record], at_once: int = AT_ONCE) -> SortedRows:
        """For records that are stored together, or not at all."""
        self.look_ahead(records)
        parts = [self.sort_out(self.upload.project, batch) for batch in batched(records, at_once)]
        found = SortedRows()
        for part in parts:
            found.new += part.new
            found.known += part.known
            found.clashes += part.clashes
        if len(parts) > 1:
            self.free_keys([row.content for row in found.new])
        return found

    def look_ahead(self, records: Sequence[Record]) -> None:
        """Pairs many records at once, as a later one may suit a document better. It needs no lock."""
        found = self.pair(records) if self.upload.project.document_count or self.upload.is_stream else {}
        self.pairs = {record.line: found.get(record.line) for record in records}
        self.export.recognise(records, found)

    def pair(self, records: Sequence[Record]) -> dict[int, int]:
        """By line, the document of each row that the project has."""
        prefix = self.upload.id_prefix
        keys = {each.line: prefix + each.key for each in records if each.id or prefix}
        by_key = self.documents_by_key(list(keys.values()))
        found = {line: by_key[key] for line, key in keys.items() if key in by_key}
        self.taken.update(found.values())
        rows = [Entry.of_row(each, "", "") for each in records if each.line not in found and not prefix]
        earlier = self.earlier.filter(has_id=False) if all(row.id for row in rows) else self.earlier
        alike = with_their_texts(self.upload.project_id, earlier, rows)
        documents = sorted((each for each in alike if each.number not in self.taken), key=lambda e: e.number)
        pairs = Pairs()
        # Among equal texts, such as short answers, a row first takes the one whose other columns it has.
        for names in (sorted({name for row in rows for name in row.columns} - {""}), []):
            pairs.add_by_text(rows, documents, names)
        self.taken.update(each.number for each in pairs.values())
        return found | {row.number: each.number for row, each in pairs.items()}

    def sort_out(self, project: Project, records: Sequence[Record]) -> SortedRows:
        self.names.meet(records)
        if any(record.line not in self.pairs for record in records):
            self.look_ahead(records)
        rows = [Arrival(record, self.content(record)) for record in records]
        self.kinds.update(row.content.has_id and row.record.copy == 1 for row in rows)
        if not (project.document_count or self.upload.is_stream or len(self.kinds) > 1):
            return SortedRows(rows)  # The only documents are this file's own.
        pairs = {row.record.line: self.pairs.pop(row.record.line) for row in rows}
        return self.compare(rows, pairs | self.sent_meanwhile([r for r in rows if not pairs[r.record.line]]))

    def sent_meanwhile(self, rows: list[Arrival]) -> dict[int, int]:
        """Rows may have come through the API since the import began."""
        if self.upload.is_stream:
            return {}
        lines = {(r.content.key, r.content.text): r.record.line for r in rows if r.content.has_id}
        streams = self.upload.project.imports.filter(is_stream=True).values_list("pk", flat=True)
        sent = Document.objects.filter(upload__in=list(streams), pk__gt=self.newest_document)
        found = sent.filter(project=self.upload.project, key__in=[key for key, _ in lines])
        return {
            lines[k, text]: pk for pk, k, text in found.values_list("pk", "key", "text") if (k, text) in lines
        }

    def content(self, record: Record) -> Content:
        upload, names = self.upload, self.names
        return Content(
            upload.id_prefix + record.key,
            record.id is not None or bool(upload.id_prefix),
            record.text,
            record.doi or "",
            None if record.labels is None else names.ids(record.labels),
            record.is_answer_key and upload.hides_answer_key,
            {names.sources[name]: names.said(answer) for name, answer in record.sources.items()},
            record.metadata,
        )

    def documents_by_key(self, keys: list[str]) -> dict[str, int]:
        documents = Document.objects.filter(project=self.upload.project).values_list("key", "pk")
        return {key: pk for some in batched(keys, 10 * AT_ONCE) for key, pk in documents.filter(key__in=some)}

    def compare(self, rows: list[Arrival], pairs: dict[int, int | None]) -> SortedRows:
        documents = load_contents([pk for pk in pairs.values() if pk])
        found = SortedRows()
        for row in rows:
            if (pk := pairs.get(row.record.line) or 0) not in documents:
                found.new.append(row)
            elif cause := self.clash(row.content, *documents[pk]):
                found.clashes.append(BadRow(row.record.line, cause))
            else:
                found.known.append(self.match(row, *documents[pk]))
        named = [m.content for m in found.known if m.content.has_id and not m.held.has_id]
        self.free_keys([*(row.content for row in found.new), *named])
        return found

    def gives_text(self, content: Content, held: Content) -> bool:
        """Whether the row's text replaces the document's."""
        return content.has_id and content.key == held.key

    def clash(self, content: Content, document: Document, held: Content) -> str | None:
        other_text = held.text not in (content.text, unguard(content.text))
        other_doi = held.doi and content.doi not in ("", held.doi)
        is_confirmed = self.upload.rows_are == Import.RowsAre.CORRECTION
        if is_confirmed or not (self.gives_text(content, held) and (other_text or other_doi)):
            return None
        what, origin = "text" if other_text else "DOI", quoted(self.file_names().get(document.upload_id))
        return f"The id {quoted(held.key)} belongs to a different {what}, from {origin}."

    def match(self, row: Arrival, document: Document, held: Content) -> Match:
        record, content = row.record, replace(row.content)
        if not self.gives_text(content, held) or unguard(content.text) == held.text:
            content.text = held.text
        if self.keeps_key(content, held):
            content.key, content.has_id = held.key, held.has_id
        correction, is_overruled = self.export.take_back(record, content, document, held)
        if self.names.agree(content.labels, held.labels):
            content.labels = held.labels
        after = held.then(content)
        if is_answered(document):
            after = after.with_labels_of(held)
            given = content.example_labels
            is_overruled |= given not in (None, held.labels) and not self.names.agree(given, document.labels)
        changes = [word for name, word in ASPECTS.items() if getattr(after, name) != getattr(held, name)]
        changes = [*dict.fromkeys(["labels"] * (correction is not None) + changes)]
        return Match(record, content, document, held, changes, is_overruled, correction)

    def keeps_key(self, content: Content, held: Content) -> bool:
        return not held.has_id and (content.key == held.key or not content.has_id)

    def free_keys(self, contents: list[Content]) -> None:
        """A key that another document has gains the import's number. Made-up keys give way to ids."""
        given: set[str] = set()
        contents = sorted(contents, key=lambda content: not content.has_id)
        while contents:
            given.update(self.documents_by_key([content.key for content in contents]))
            refused = []
            for content in contents:
                if content.key in given:
                    content.key += f"~i{self.upload.pk or 0}"
                    refused.append(content)
                else:
                    given.add(content.key)
            contents = refused


class FileMatcher(Matcher):
    """A file's ids and texts mean the project's only if it corrects an earlier file, as `Overlap` tells."""

    overlap: Overlap

    def __init__(self, upload: Import, names: ImportedNames) -> None:
        super().__init__(upload, names)
        self.overlap = Overlap(upload, self.earlier)

    def pair(self, records: Sequence[Record]) -> dict[int, int]:
        return self.overlap.pair(records)

    def gives_text(self, content: Content, held: Content) -> bool:
        return True

    def clash(self, content: Content, document: Document, held: Content) -> None:
        return None

    def keeps_key(self, content: Content, held: Content) -> bool:
        return (held.has_id and content.has_id) or super().keeps_key(content, held)
