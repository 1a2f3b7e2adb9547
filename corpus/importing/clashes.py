"""Which of a file's documents a project already has."""

from collections.abc import Iterator, Sequence
from itertools import islice

from corpus.catalog import Catalog
from corpus.formats import BadRow, Record
from corpus.formats.values import quoted
from corpus.models import Document, Import

KEYS_AT_ONCE = 500


def sort_out(upload: Import, records: Sequence[Record]) -> tuple[list[Record], list[BadRow]]:
    """The records that are new, and those that clash with a document. The rest are there already.

    An import never changes a document: it may have been reviewed, and the import may be undone.
    """
    if not upload.project.document_count:
        return list(records), []
    new = {upload.id_prefix + record.key: record for record in records}
    catalog = Catalog(upload.project)
    clashes = []
    for document in documents_with(upload, list(new)):
        record = new.pop(document.key)
        if difference := what_differs(document, record, catalog):
            clashes.append(BadRow(record.line, f"The id {quoted(document.key)} {difference}"))
    return list(new.values()), clashes


def documents_with(upload: Import, keys: list[str]) -> Iterator[Document]:
    fields = (
        "key",
        "text",
        "labels",
        "example_labels",
        "answer_key",
        "upload__file_name",
    )
    documents = Document.objects.filter(project=upload.project).select_related("upload").only(*fields)
    rest = iter(keys)
    while some := list(islice(rest, KEYS_AT_ONCE)):
        yield from documents.filter(key__in=some)


def what_differs(document: Document, record: Record, catalog: Catalog) -> str | None:
    origin = quoted(document.upload.file_name)
    if document.text != record.text:
        return f"belongs to a different text, from {origin}. Give this file an id prefix to keep both."
    held = (document.labels, document.example_labels, document.answer_key)
    if record.labels is not None and sorted(record.labels) not in (
        catalog.names(h) for h in held if h is not None
    ):
        return (
            f"came from {origin} without these labels. An import changes no document, so they are left out."
        )
    return None
