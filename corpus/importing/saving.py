"""Saving a file's records in batches. They count only once the last is in."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import orjson
from django.db.models import F

from corpus.fields import LabelIds, encode_label_ids
from corpus.formats import BadRow, FormatError, Record
from corpus.formats.records import Suggestions
from corpus.importing.clashes import sort_out
from corpus.importing.labels import ImportedLabels
from corpus.models import Document, Import, Project
from corpus.projects import log_change
from corpus.sources import Said, store_answers
from corpus.tables import insert

# Small enough that a review which waits for the project's lock does not notice.
BATCH_ROWS = 1_000
BATCH_CHARACTERS = 4_000_000
BAD_ROWS_KEPT = 1_000
FIELDS = "project upload key text metadata source labels example_labels answer_key"
EXAMPLE, SUGGESTION = Document.Source.EXAMPLE.value, Document.Source.SUGGESTION.value


def batches(items: Iterable[Record | BadRow]) -> Iterator[list[Record | BadRow]]:
    batch: list[Record | BadRow] = []
    characters = 0
    for item in items:
        batch.append(item)
        characters += len(item.text) if isinstance(item, Record) else 0
        if len(batch) == BATCH_ROWS or characters > BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    yield batch


class Importer:
    """Call `save` for each batch and then `finish`, each under the project's lock."""

    def __init__(self, upload: Import) -> None:
        self.upload = upload
        self.labels = ImportedLabels(upload)
        self.answers: set[LabelIds] = set()
        self.columns: dict[str, Any] = {}
        self.has_answer_key = False

    def save(self, items: Sequence[Record | BadRow]) -> None:
        upload = self.upload
        records = [item for item in items if isinstance(item, Record)]
        new, clashes = sort_out(upload, records)
        insert(Document, FIELDS.split(), map(self.row, new))
        if suggested := {upload.id_prefix + r.key: r.suggestions for r in new if r.suggestions is not None}:
            source, _ = upload.project.sources.get_or_create(name="suggestions")
            ids = Document.objects.filter(project=upload.project, key__in=suggested).values_list("pk", "key")
            store_answers((pk, {source.pk: self.said(suggested[key])}) for pk, key in ids)
        bad_rows = sorted(
            [*clashes, *(item for item in items if isinstance(item, BadRow))], key=lambda row: row.line
        )
        upload.document_count += len(new)
        upload.known_count += len(records) - len(new) - len(clashes)
        upload.clash_count += len(clashes)
        upload.bad_row_count += len(bad_rows)
        room = BAD_ROWS_KEPT - len(upload.bad_rows)
        upload.bad_rows += [{"line": row.line, "cause": row.cause} for row in bad_rows[:room]]

    def row(self, record: Record) -> tuple[Any, ...]:
        upload = self.upload
        example = answer_key = None
        if record.labels is not None:
            labels = self.labels.ids(record.labels)
            if record.is_answer_key and upload.hides_answer_key:
                answer_key, self.has_answer_key = encode_label_ids(labels), True
            else:
                example = encode_label_ids(labels)
                upload.example_count += 1
                self.answers.add(labels)
        self.columns |= record.metadata
        return (
            upload.project_id,
            upload.pk,
            upload.id_prefix + record.key,
            record.text,
            orjson.dumps(record.metadata).decode(),
            SUGGESTION if example is None else EXAMPLE,
            example,
            example,
            answer_key,
        )

    def said(self, named: Suggestions) -> Said:
        if not isinstance(named, dict):
            return Said(self.labels.ids(named))
        chosen = getattr(named, "chosen", False)
        chances = {str(self.labels.id(name)): chance for name, chance in named.items()}
        return Said(self.labels.ids(name for name in named if chosen or named[name] >= 0.5), chances, chosen)

    def finish(self) -> None:
        upload, project = self.upload, self.upload.project
        if not upload.document_count and not upload.known_count and not project.document_count:
            first = (
                f" Line {upload.bad_rows[0]['line']:,}: {upload.bad_rows[0]['cause']}"
                if upload.bad_rows
                else ""
            )
            raise FormatError(f"No row could be read.{first}")
        upload.state = Import.State.DONE
        if upload.document_count:
            upload.notes = self.labels.release(self.answers)
            upload.metadata_columns = list(self.columns)
            Project.objects.filter(pk=project.pk).update(
                document_count=F("document_count") + upload.document_count,
                example_count=F("example_count") + upload.example_count,
                is_practice=True if self.has_answer_key else F("is_practice"),
            )
            change = f"Imported {upload.document_count:,} documents from {upload.file_name}"
            log_change(project, upload.uploaded_by, change)
        upload.save()
