"""Pairing a file's rows with stored documents, one to one."""

import re
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Self

import orjson
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from corpus.formats import Record
from corpus.formats.delimited import unguard
from corpus.formats.values import as_text
from corpus.importing.content import hash_of
from corpus.models import Document
from corpus.tables import batched

AT_ONCE = 1_000
SUFFIXES = re.compile(r"(?<=.)(~i?\d+)+$")


def shared_id(key: str) -> str | None:
    """The id in the user's file, if the key is that id with a suffix."""
    return SUFFIXES.sub("", key) if "~" in key and SUFFIXES.search(key) else None


@dataclass(slots=True, eq=False)
class Entry:
    """A row or a document, as far as pairing looks at it."""

    number: int  # The row's line, or the document's primary key.
    key: str | None
    id: str | None  # As the user's file has it.
    text_hash: int
    columns: dict[str, str]
    text: str = ""  # A document's is loaded only where it is needed.

    @classmethod
    def of_row(cls, record: Record, prefix: str, id_column: str) -> Self:
        key = prefix + (record.id or record.key) if record.id or prefix else None
        # An earlier file may have been read with that column as an ordinary one.
        columns = as_cells(record.metadata | ({id_column: record.id} if record.id else {}))
        return cls(record.line, key, key, hash_of(record.text), columns, record.text)

    def cells(self, names: Iterable[str]) -> tuple[str | None, ...]:
        return tuple(map(self.columns.get, names))

    def differences(self, other: Self, names: Iterable[str]) -> int:
        """An empty cell contradicts nothing."""
        return sum(len({self.columns.get(name), other.columns.get(name)} - {None}) > 1 for name in names)


def retyped(rows: Iterable[Entry], documents: Iterable[Entry]) -> set[Entry]:
    """The rows with a document's text, and its id written otherwise: Excel makes 007 a 7, and pandas 7.0."""

    def plain(each: Entry) -> tuple[str, int]:
        return (each.id or "").removesuffix(".0").lstrip("0"), each.text_hash

    ids = {plain(each): each.id for each in documents if each.id}
    return {row for row in rows if row.id and ids.get(plain(row), row.id) != row.id}


def as_cells(metadata: dict[str, Any]) -> dict[str, str]:
    return {name: unguard(as_text(value)).strip() for name, value in metadata.items()}


def entries(
    project_id: int, documents: QuerySet[Document], field: str, values: Iterable[Any]
) -> Iterator[Entry]:
    """The project's documents that have one of the values."""
    names = ("project", "pk", "key", "shared_id", "has_id", "text_hash", Cast("metadata", TextField()))
    for some in batched(values, AT_ONCE):
        # Not by project: told of it, SQLite may go through all its documents.
        found = documents.filter(**{f"{field}__in": some}).values_list(*names)
        for owner, pk, key, shared, has_id, text_hash, metadata in found:
            if owner == project_id:
                given = shared or key if has_id else None
                yield Entry(pk, key, given, text_hash, as_cells(orjson.loads(metadata)))


def with_their_texts(project_id: int, documents: QuerySet[Document], rows: Sequence[Entry]) -> list[Entry]:
    """A CSV that we wrote has an apostrophe before a text that looks like a formula. Such a row loses it."""
    bare = {row: hash_of(text) for row in rows if (text := unguard(row.text)) != row.text}
    found = list(entries(project_id, documents, "text_hash", {*(r.text_hash for r in rows), *bare.values()}))
    stored = {document.text_hash for document in found}
    for row, text_hash in bare.items():
        if row.text_hash not in stored:
            row.text_hash = text_hash
    return found


class Pairs(dict[Entry, Entry]):
    """Each row's document."""

    def add(
        self, rows: Iterable[Entry], documents: Iterable[Entry], fields: str, names: Sequence[str] = ()
    ) -> None:
        """Pairs, in order, those that are still free and agree in these fields and these columns."""
        if not (rows := [row for row in rows if row not in self]):
            return
        values = attrgetter(*fields.split()) if fields else type
        taken = {document.number for document in self.values()}
        waiting: dict[tuple[Any, ...], deque[Entry]] = defaultdict(deque)
        for document in documents:
            if document.number not in taken:
                waiting[values(document), document.cells(names)].append(document)
        for row in rows if waiting else ():
            if queue := waiting.get((values(row), row.cells(names))):
                self[row] = queue.popleft()

    def add_by_id(self, rows: Collection[Entry], documents: Collection[Entry], names: Sequence[str]) -> None:
        """Those with one id and one text. Our exports give keys for ids."""
        for fields in ("key text_hash", "id text_hash"):
            self.add((row for row in rows if row.id), documents, fields, names)

    def add_by_text(
        self, rows: Collection[Entry], documents: Collection[Entry], names: Sequence[str]
    ) -> None:
        """Those with one text, but never two that both have an id."""
        self.add(
            (row for row in rows if row.id), (each for each in documents if not each.id), "text_hash", names
        )
        self.add((row for row in rows if not row.id), documents, "text_hash", names)
