"""Saving an import's records in batches. They count only once the last is in."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import orjson
from django.db.models import Max, Q
from django.utils import timezone

from corpus.catalog import Catalog
from corpus.fields import LabelIds, encode_label_ids
from corpus.formats import BadRow, FormatError, Record, parted
from corpus.importing.changing import Consequences
from corpus.importing.content import Content, hash_of
from corpus.importing.labels import ImportRules, StoredNames
from corpus.importing.matching import Arrival, Match, SortedRows
from corpus.importing.pairing import shared_id
from corpus.importing.references import matcher_for
from corpus.models import Document, Import, ImportedRow, Project
from corpus.reviews import add_to_counts
from corpus.sources import give_paid_answers, store_answers
from corpus.tables import insert

# Small enough that a review which waits for the project's lock does not notice.
BATCH_ROWS = 1_000
BATCH_CHARACTERS = 4_000_000
LOOK_AHEAD = 20  # Batches that are paired with documents together: as many rows as a preview reads.
BAD_ROWS_KEPT = 1_000
FIELDS = (
    "project upload key shared_id has_id text text_hash doi metadata source labels example_labels answer_key"
)
EXAMPLE, SUGGESTION = Document.Source.EXAMPLE.value, Document.Source.SUGGESTION.value


def batches(items: Iterable[Record | BadRow], times: int = 1) -> Iterator[list[Record | BadRow]]:
    """Each is so many `times` the usual size."""
    batch: list[Record | BadRow] = []
    characters = 0
    for item in items:
        batch.append(item)
        characters += len(item.text) if isinstance(item, Record) else 0
        if len(batch) == times * BATCH_ROWS or characters > times * BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    yield batch


class Importer:
    """Call `save` for each batch, and then `finish`.

    Each needs the project's lock. New documents are stored unseen. Of a known one only the row is stored,
    and `changing.rebuild` applies it once the import is finished.
    """

    def __init__(self, upload: Import, rules: ImportRules) -> None:
        self.upload = upload
        self.names = StoredNames(upload, rules)
        self.matcher = matcher_for(upload, self.names)
        self.counts: Counter[str] = Counter()
        self.bad_rows: list[BadRow] = []
        self.to_rebuild: list[int] = []  # Only of a stream, whose other rows are many.
        self.answers: set[LabelIds] = set()
        self.suggested: set[LabelIds] = set()
        self.columns: dict[str, Any] = dict.fromkeys(upload.metadata_columns)

    def save(self, project: Project, items: Sequence[Record | BadRow]) -> None:
        records, bad_rows = parted(items)
        self.leave_out(bad_rows)
        self.store(self.matcher.sort_out(project, records))

    def store(self, found: SortedRows) -> None:
        self.add_documents(found.new)
        self.add_rows(found.known)
        self.leave_out(found.clashes)
        self.counts["clashes"] += len(found.clashes)
        for content in (row.content for row in found.accepted):
            self.columns |= content.metadata
            self.counts["keys"] += content.is_answer_key
            if content.example_labels is not None:
                self.answers.add(content.example_labels)
            for said in content.sources.values():
                if said.chosen:
                    self.suggested.add(said.labels)

    def leave_out(self, bad_rows: list[BadRow]) -> None:
        self.counts["left_out"] += len(bad_rows)
        self.bad_rows = sorted([*self.bad_rows, *bad_rows], key=lambda row: row.line)[:BAD_ROWS_KEPT]

    def add_documents(self, rows: list[Arrival]) -> None:
        if not rows:
            return
        upload = self.upload
        newest = Document.objects.aggregate(pk=Max("pk"))["pk"] or 0
        insert(Document, FIELDS.split(), (self.columns_of(row.content) for row in rows))
        ids = upload.documents.filter(pk__gt=newest).order_by("pk").values_list("pk", flat=True)
        added = list(zip(ids, rows, strict=True))
        held = [(upload.pk, pk, self.lines_of(row.record)) for pk, row in added]
        insert(ImportedRow, ["upload", "document", "lines"], held)
        store_answers((pk, row.content.sources) for pk, row in added)
        give_paid_answers(upload.project, [pk for pk, _ in added])
        self.counts["new"] += len(rows)

    def columns_of(self, content: Content) -> tuple[Any, ...]:
        labels = None if content.labels is None else encode_label_ids(content.labels)
        example, answer_key = (None, labels) if content.is_answer_key else (labels, None)
        return (
            *(self.upload.project_id, self.upload.pk, content.key, shared_id(content.key), content.has_id),
            *(content.text, hash_of(content.text), content.doi, orjson.dumps(content.metadata).decode()),
            *(SUGGESTION if example is None else EXAMPLE, example, example, answer_key),
        )

    def lines_of(self, record: Record) -> str:
        return " ".join(map(str, (record.line, *record.repeats)))

    def add_rows(self, matches: list[Match]) -> None:
        upload, rows = self.upload, []
        # A document that is sent again keeps one row, however often that happens.
        ids = [match.document.pk for match in matches if upload.is_stream]
        stored = ImportedRow.objects.filter(document__in=ids).values_list(named=True)
        earlier = {row.document_id: row for row in stored if row.upload_id == upload.pk}
        ImportedRow.objects.filter(pk__in=[row.id for row in earlier.values()]).delete()
        unseen = set(upload.project.imports.exclude(state=Import.State.DONE).values_list("pk", flat=True))
        for match in matches:
            content, pk, held = match.content, match.document.pk, match.held
            if row := earlier.get(pk):
                content = held.as_said_by(row.content, row.text).then(content)
            said, text = content.beside(held)
            stored_content = said and orjson.dumps(said).decode()
            correction = None if match.correction is None else encode_label_ids(match.correction)
            rows.append((upload.pk, pk, self.lines_of(match.record), stored_content, text, correction))
            if upload.is_stream and (said or text is not None or match.document.upload_id in unseen):
                self.to_rebuild.append(pk)
            self.counts["changed" if match.changes else "known"] += 1
            self.counts["overruled"] += match.is_overruled
            self.counts["texts"] += "text" in match.changes
        insert(ImportedRow, ["upload", "document", "lines", "content", "text", "correction"], rows)

    def finish(self, project: Project, effects: Consequences) -> None:
        upload, counts = self.upload, self.counts
        if not (counts["new"] or project.document_count or upload.is_stream):
            first = "".join(f" Line {row.line:,}: {row.cause}" for row in self.bad_rows[:1])
            raise FormatError(f"No row could be read.{first}")
        upload.project = project
        upload.notes = self.matcher.overlap.notes(counts["texts"]) if self.matcher.overlap else []
        upload.notes += self.matcher.export.notes + self.names.release(self.answers, self.suggested)
        if overruled := counts["overruled"]:
            upload.notes.append(
                f"Reviews stand on {overruled:,} of the documents, where the file has other labels."
            )
        # Counted here, as rows sent to the API meanwhile may have taken some of a file's documents over.
        added = upload.documents.filter(pk__gt=self.matcher.newest_document)
        examples = added.filter(source=EXAMPLE)
        totals = Counter(document_count=added.count(), example_count=examples.count())
        add_to_counts(project, totals)
        effects.has_arrivals = bool(totals["document_count"])
        given = {pk for labels in self.answers for pk in labels}
        if retired := given.intersection(Catalog(project).not_offered or ()):
            found = examples.values_list("pk", "labels")
            effects.unsettled += [pk for pk, labels in found if retired.intersection(labels or ())]
        if upload.is_stream:
            examples.update(example_newest_label=upload.newest_label)
            added.update(changed_at=timezone.now())
        if counts["keys"] and added.exclude(answer_key=None).exists():
            Project.objects.filter(pk=project.pk).update(is_practice=True)
        upload.state, upload.finished_at = Import.State.DONE, upload.finished_at or timezone.now()
        upload.document_count += totals["document_count"]
        upload.example_count += totals["example_count"]
        upload.changed_count = min(upload.changed_count + counts["changed"], 2**31 - 1)
        upload.known_count = 0 if upload.is_stream else counts["known"]
        upload.clash_count, upload.bad_row_count = counts["clashes"], counts["left_out"]
        upload.bad_rows = [{"line": row.line, "cause": row.cause} for row in self.bad_rows]
        upload.metadata_columns = list(self.columns)
        upload.save()


def documents_to_rebuild(upload: Import) -> list[int]:
    """Those whose row in this import says something else than they hold."""
    rows = upload.rows.filter(Q(content__isnull=False) | Q(text__isnull=False))
    return list(rows.order_by("pk").values_list("document", flat=True))
