"""What a row says of a document, and what several rows come to."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Self

from corpus.fields import LabelIds
from corpus.models import Document
from corpus.sources import Said, answers_on


@dataclass(slots=True)
class Content:
    key: str
    has_id: bool
    text: str
    doi: str
    labels: LabelIds | None
    is_answer_key: bool
    sources: dict[int, Said]
    metadata: dict[str, Any]

    def then(self, later: Self) -> Self:
        """A later row replaces what it gives, and erases nothing by leaving it out."""
        named = later if later.has_id and not self.has_id else self
        labelled = self if later.labels is None else later
        return type(self)(
            named.key,
            named.has_id,
            later.text,
            later.doi or self.doi,
            labelled.labels,
            labelled.is_answer_key,
            self.sources | later.sources,
            self.metadata | later.metadata,
        )

    def with_labels_of(self, other: Self) -> Self:
        return replace(self, labels=other.labels, is_answer_key=other.is_answer_key)

    def renumber(self, labels: dict[int, int], sources: dict[int, int]) -> None:
        """Each mapping has the new id for an old one."""

        def ids(old: LabelIds) -> LabelIds:
            return tuple(sorted({labels.get(pk, pk) for pk in old}))

        def said(old: Said) -> Said:
            chances = old.chances and {str(labels.get(int(pk), pk)): p for pk, p in old.chances.items()}
            return Said(ids(old.labels), chances, old.chosen)

        self.labels = self.labels and ids(self.labels)
        self.sources = {sources.get(pk, pk): said(old) for pk, old in self.sources.items()}

    @property
    def example_labels(self) -> LabelIds | None:
        return None if self.is_answer_key else self.labels

    @property
    def answer_key(self) -> LabelIds | None:
        return self.labels if self.is_answer_key else None

    def beside(self, held: Self) -> tuple[dict[str, Any] | None, str | None]:
        """The `content` and `text` of an `ImportedRow` that says this, of a document that holds `held`."""
        text = None if self.text == held.text else self.text
        if replace(self, text=held.text) == held:
            return None, text
        stored = {name: getattr(self, name) for name in self.__slots__ if name != "text"}
        return stored | {"sources": {str(pk): [*said] for pk, said in self.sources.items()}}, text

    def as_said_by(self, stored: dict[str, Any] | None, text: str | None) -> Self:
        """The reverse of `beside`, for the document that holds this."""
        text = self.text if text is None else text
        if stored is None:
            return replace(self, text=text)
        typed: dict[str, Any] = {
            "labels": None if stored["labels"] is None else tuple(stored["labels"]),
            "sources": {int(pk): Said(tuple(ids), *rest) for pk, (ids, *rest) in stored["sources"].items()},
        }
        return type(self)(**stored | typed, text=text)


def hash_of(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], signed=True)


def load_contents(document_ids: Collection[int]) -> dict[int, tuple[Document, Content]]:
    answers = answers_on(document_ids, files_only=True)
    return {
        each.pk: (each, content_of(each, answers.get(each.pk, {})))
        for each in Document.objects.filter(pk__in=document_ids)
    }


def content_of(document: Document, sources: dict[int, Said]) -> Content:
    is_key = document.answer_key is not None
    labels = document.answer_key if is_key else document.example_labels
    return Content(
        document.key, document.has_id, document.text, document.doi, labels, is_key, sources, document.metadata
    )


def is_answered(document: Document) -> bool:
    """By a person, perhaps on a duplicate. No file changes such a document's labels."""
    return document.source == Document.Source.REVIEW or document.needs_second_review
