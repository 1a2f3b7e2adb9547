"""Which of a file's rows are documents that the project has, and what each would change.

A row is the document with its id. Where the row or the document has no id, it is the one with its DOI or
else its text, and then each document is taken by one row only. In a screening project a paper's DOI or
abstract is enough even where both have ids, as each database numbers it in its own way.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import orjson
from django.db.models import Max

from corpus.formats import BadRow, Record
from corpus.formats.citations import is_known_by_text
from corpus.formats.decisions import REASON
from corpus.formats.delimited import unguard
from corpus.formats.values import quoted
from corpus.formats.writers.columns import OWN_COLUMNS
from corpus.importing.content import Content, hash_of, is_answered, load_contents
from corpus.importing.labels import ImportedNames
from corpus.models import Document, Import, Project
from corpus.tables import batched

AT_ONCE = 1_000
CROWD = 100  # So many documents with one text are looked up once, and not for each batch.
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


@dataclass
class SortedRows:
    new: list[Arrival] = field(default_factory=list)
    known: list[Match] = field(default_factory=list)
    clashes: list[BadRow] = field(default_factory=list)

    @property
    def accepted(self) -> list[Arrival]:
        return [*self.new, *self.known]


class Matcher:
    """For one import's records, a batch at a time and in order. It stores nothing."""

    def __init__(self, upload: Import, names: ImportedNames) -> None:
        self.upload, self.names = upload, names
        self.newest_document = Document.objects.aggregate(pk=Max("pk"))["pk"] or 0
        self.file_names = cache(lambda: dict(upload.project.imports.values_list("pk", "file_name")))
        self.are_papers = names.rules.wants_decisions
        self.taken: set[int] = set()
        self.kinds: set[bool] = set()
        self.postponed: list[Arrival] = []
        # By DOI or hash of the text, then by the rows that they suit, the documents in order.
        self.candidates: dict[str | int, dict[tuple[Any, ...], deque[int]]] = {}

    def sort_out_all(self, records: Sequence[Record], at_once: int = AT_ONCE) -> SortedRows:
        """For records that are stored together, or not at all."""
        parts = [self.sort_out(self.upload.project, batch) for batch in batched(records, at_once)]
        while self.postponed:
            parts.append(self.sort_out_postponed())
        found = SortedRows()
        for part in parts:
            found.new += part.new
            found.known += part.known
            found.clashes += part.clashes
        if len(parts) > 1:
            self.free_keys(found.new)
        return found

    def sort_out(self, project: Project, records: Sequence[Record]) -> SortedRows:
        self.names.meet(records)
        rows = [Arrival(record, self.content(record)) for record in records]
        self.kinds.update(row.content.has_id for row in rows)
        if not (project.document_count or self.upload.is_stream or len(self.kinds) > 1):
            return SortedRows(rows)  # The only documents are this file's own.
        by_key = self.documents_by_key([row.content.key for row in rows if row.content.has_id])
        pairs = {row.record.line: by_key.get(row.content.key) for row in rows if row.content.has_id}
        self.taken.update(by_key.values())
        self.look_up([row.content for row in rows if not pairs.get(row.record.line)])
        if self.upload.is_stream or self.upload.layout.get("id_column"):
            # A later row may have the id of the very document that such a row would take.
            waits = [not r.content.has_id and any(self.queues(r.content, None)) for r in rows]
            self.postponed += [row for row, later in zip(rows, waits, strict=True) if later]
            rows = [row for row, later in zip(rows, waits, strict=True) if not later]
        return self.compare(rows, pairs)

    def sort_out_postponed(self) -> SortedRows:
        """After the last batch, until `postponed` is empty."""
        rows, self.postponed = self.postponed[:AT_ONCE], self.postponed[AT_ONCE:]
        self.look_up([row.content for row in rows])
        return self.compare(rows, {})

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
        return dict(
            Document.objects.filter(project=self.upload.project, key__in=keys).values_list("key", "pk")
        )

    def look_up(self, contents: list[Content]) -> None:
        self.candidates = {
            mark: queues for mark, queues in self.candidates.items() if sum(map(len, queues.values())) > CROWD
        }
        if self.upload.id_prefix or not self.newest_document:
            return
        marks = {mark for content in contents for mark in marks_of(content)} - self.candidates.keys()
        # Not by project: told of it, SQLite may go through all its documents.
        earlier = Document.objects.filter(pk__lte=self.newest_document)
        if self.kinds == {True} and self.upload.is_stream and not self.are_papers:
            earlier = earlier.filter(has_id=False)
        for column, documents in (
            ("doi", earlier.filter(doi__gt="", doi__in=[mark for mark in marks if isinstance(mark, str)])),
            ("text_hash", earlier.filter(text_hash__in=[mark for mark in marks if isinstance(mark, int)])),
        ):
            found = documents.values_list("pk", column, "project", "has_id", "doi", "metadata")
            for pk, mark, project_id, has_id, doi, metadata in sorted(found, key=lambda row: row[0]):
                if project_id == self.upload.project_id and pk not in self.taken:
                    queues = self.candidates.setdefault(mark, defaultdict(deque))
                    for columns in (as_key(metadata), None):
                        queues[has_id, column == "text_hash" and bool(doi), columns].append(pk)

    def queues(self, content: Content, columns: bytes | None) -> Iterator[deque[int]]:
        """The documents that this row may be: never one with another id, or with another DOI."""
        for mark in marks_of(content):
            is_enough = self.are_papers and (
                mark == content.doi or is_known_by_text(content.metadata, content.text)
            )
            for has_id in (False,) if content.has_id and not is_enough else (False, True):
                for has_doi in (False,) if content.doi else (False, True):
                    if queue := self.candidates.get(mark, {}).get((has_id, has_doi, columns)):
                        yield queue

    def take(self, content: Content, columns: bytes | None) -> int | None:
        for queue in self.queues(content, columns):
            while queue:
                if (pk := queue.popleft()) not in self.taken:
                    self.taken.add(pk)
                    return pk
        return None

    def compare(self, rows: list[Arrival], pairs: dict[int, int | None]) -> SortedRows:
        by_id = {line for line, pk in pairs.items() if pk}
        # Among equal texts, such as short answers, a row first takes the one whose other columns it has.
        for is_exact in (True, False) if self.candidates else ():
            for row in (row for row in rows if not pairs.get(row.record.line)):
                pairs[row.record.line] = self.take(
                    row.content, as_key(row.content.metadata) if is_exact else None
                )
        documents = load_contents([pk for pk in pairs.values() if pk])
        found = SortedRows()
        for row in rows:
            if (pk := pairs.get(row.record.line) or 0) not in documents:
                found.new.append(row)
            elif row.record.line in by_id and (cause := self.clash(row.content, *documents[pk])):
                found.clashes.append(BadRow(row.record.line, cause))
            else:
                found.known.append(self.match(row, *documents[pk], by_id=row.record.line in by_id))
        self.free_keys(found.new)
        return found

    def clash(self, content: Content, document: Document, held: Content) -> str | None:
        other_text = held.text not in (content.text, unguard(content.text))
        other_doi = held.doi and content.doi not in ("", held.doi)
        if self.upload.replaces_texts or not (other_text or other_doi):
            return None
        what, origin = "text" if other_text else "DOI", quoted(self.file_names().get(document.upload_id))
        return f"The id {quoted(held.key)} belongs to a different {what}, from {origin}."

    def match(self, row: Arrival, document: Document, held: Content, *, by_id: bool) -> Match:
        record, content = row.record, replace(row.content)
        if not by_id or unguard(content.text) == held.text:
            content.text = held.text
        if not held.has_id and (content.key == held.key or not content.has_id):
            content.key, content.has_id = held.key, False
        if record.source:  # One of our exports: our suggestions and our columns tell us nothing new.
            ours = {self.names.sources.get("gainsay"), *self.names.paid_sources}
            content.sources = {pk: said for pk, said in content.sources.items() if pk not in ours}
            added = (*OWN_COLUMNS, *[REASON] * is_answered(document))
            content.metadata = {name: v for name, v in content.metadata.items() if name not in added}
        if self.names.agree(content.labels, held.labels):
            content.labels = held.labels
        after, is_overruled = held.then(content), False
        if is_answered(document):
            after = after.with_labels_of(held)
            given = content.example_labels
            is_overruled = given not in (None, held.labels) and not self.names.agree(given, document.labels)
        changes = [word for name, word in ASPECTS.items() if getattr(after, name) != getattr(held, name)]
        return Match(record, content, document, held, [*dict.fromkeys(changes)], is_overruled)

    def free_keys(self, new: list[Arrival]) -> None:
        """A made-up key may be in use: by a document that another row took, or whose text has changed."""
        given = {row.content.key for row in new if row.content.has_id}
        made_up = [row.content for row in new if not row.content.has_id]
        while made_up:
            in_use = self.documents_by_key([content.key for content in made_up]).keys() | given
            made_up = [content for content in made_up if content.key in in_use]
            for content in made_up:
                content.key += f"-i{self.upload.pk or 0}"


def marks_of(content: Content) -> list[str | int]:
    """A CSV that we wrote has an apostrophe before a text that looks like a formula."""
    texts = dict.fromkeys((content.text, unguard(content.text)))
    return [*filter(None, [content.doi]), *map(hash_of, texts)]


def as_key(metadata: dict[str, Any]) -> bytes:
    return orjson.dumps(metadata, option=orjson.OPT_SORT_KEYS)
