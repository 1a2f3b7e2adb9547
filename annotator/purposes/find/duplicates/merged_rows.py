"""Takes apart the documents that release 0.2.0 made of several papers' rows.

It stored neither a later row's text nor a row that repeated another in its file, so the kept files are read
again. The document keeps its first row and its reviews, as that row's text is what people were shown.
"""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import reduce

from django.db.models import QuerySet

from annotator.jobs.attempts import Attempt
from annotator.purposes.find.duplicates.groups import note_partings
from annotator.purposes.find.models import UncheckedImport
from annotator.purposes.lookup import purpose_of
from annotator.transfers.imports import follow
from annotator.transfers.uploads import NotWhole, layout_of, local_path
from annotator.wording import counted
from corpus import formats
from corpus.errors import Refusal
from corpus.exporting import finished_imports
from corpus.formats import Record
from corpus.formats.records import good
from corpus.importing.changing import Consequences, rebuild
from corpus.importing.content import Content, load_contents
from corpus.importing.matching import Arrival
from corpus.importing.references import is_same_record, pmid_in
from corpus.importing.removing import count_inherited, counting_rows
from corpus.importing.saving import Importer
from corpus.models import Document, Import, ImportedRow, Project
from corpus.references.comparing import Likeness, compare
from corpus.references.fields import citation_in, is_reference, reference_of
from corpus.reviews import add_to_counts
from corpus.tables import batched

ROWS_AT_ONCE = 100

Lines = dict[int, list[int]]  # By row.


def check_earlier_imports(attempt: Attempt) -> None:
    """One whose file is needed and cannot be read stays unchecked, and is tried again each time."""
    waiting = UncheckedImport.objects.filter(upload__in=finished_imports(attempt.project))
    for unchecked in waiting.order_by("upload"):
        upload = unchecked.upload
        rows = merged_rows(upload, upload.held_documents)
        records, fault = read_again(upload, rows) if rows or unchecked.fault else ({}, "")
        count = part_import(attempt, upload, rows, records, by_lead=False)
        hidden = f"An earlier release wrongly took {counted(count, 'record')} of it for duplicates."
        with attempt.writing():
            upload.refresh_from_db()
            kept = [note for note in upload.notes if note != unchecked.fault]
            upload.notes = [*kept, *filter(None, [count and hidden, fault])]
            upload.save(update_fields=["notes"])
            waiting.filter(pk=unchecked.pk).update(fault=fault)
            waiting.filter(pk=unchecked.pk, fault="").delete()


def part_rows(attempt: Attempt, document_ids: list[int]) -> None:
    """A lead has said that these are no duplicates, however alike."""
    faults = []
    for upload in finished_imports(attempt.project):
        if rows := merged_rows(upload, document_ids):
            records, fault = read_again(upload, rows)
            part_import(attempt, upload, rows, records, by_lead=True)
            faults.append(fault)
    if any(faults):
        raise Refusal(" ".join(filter(None, faults)))


def further_records(document_ids: list[int]) -> int:
    """How many rows under other ids, or on further lines, were made part of these documents."""
    held, rows = load_contents(document_ids), counting_rows().filter(document__in=document_ids)
    count, firsts = 0, dict[int, Content]()
    for row in rows.order_by("pk"):
        said = held[row.document_id][1].as_said_by(row.content, row.text)
        first = firsts.setdefault(row.document_id, said)
        is_other = said.key != first.key if said.has_id else said.metadata != first.metadata
        count += row.lines.count(" ") + (is_other and is_reference(said.metadata))
    return count


def merged_rows(upload: Import, documents: list[int] | QuerySet[Document]) -> Lines:
    """The lines of those of its rows that share a document with an earlier line or file."""
    rows = upload.rows.filter(document__in=documents).values_list("pk", "lines", "document__upload")
    return {pk: [*map(int, lines.split())] for pk, lines, owner in rows if " " in lines or owner != upload.pk}


def read_again(upload: Import, rows: Lines) -> tuple[dict[int, Record], str]:
    """The records on these lines, or else why the file cannot be read."""
    wanted = {line for lines in rows.values() for line in lines}
    if upload.is_stream:
        return {}, ""
    try:
        with local_path(upload) as path:
            records = good(formats.read(path, layout_of(upload)))
            return {each.line: each for each in records if each.line in wanted}, ""
    except NotWhole as error:
        return {}, str(error)
    except formats.FormatError as error:
        return {}, f"{upload.file_name} cannot be read again. {error}"


def part_import(
    attempt: Attempt, upload: Import, rows: Lines, records: dict[int, Record], *, by_lead: bool
) -> int:
    """Returns how many papers had been hidden. A row without `records` goes by what was stored of it."""
    count = 0
    for some in batched(rows, ROWS_AT_ONCE):
        with attempt.writing() as project:
            read = {pk: [records[line] for line in rows[pk] if line in records] for pk in some}
            count += Parter(project, upload, by_lead=by_lead).part(read)
    return count


class Parter:
    """For some of one import's rows, under the project's lock."""

    def __init__(self, project: Project, upload: Import, *, by_lead: bool) -> None:
        upload.refresh_from_db()
        self.project, self.upload, self.by_lead = project, upload, by_lead
        self.importer = Importer(upload, purpose_of(project).import_rules)
        self.leaving: list[Arrival] = []
        self.hidden_lines: set[int] = set()  # Of those that are other papers.

    def part(self, records: dict[int, list[Record]]) -> int:
        """`records` has what the file says, by row. Returns how many papers had been hidden."""
        rows = list(ImportedRow.objects.filter(pk__in=records).order_by("pk"))
        held, all_rows = load_contents([row.document_id for row in rows]), defaultdict(list)
        for row in counting_rows().filter(document__in=held).select_related("upload").order_by("pk"):
            all_rows[row.document_id].append(row)
        self.importer.names.meet([record for each in records.values() for record in each])
        for row in (row for row in rows if all_rows[row.document_id]):
            self.part_row(row, records[row.pk], all_rows[row.document_id][0], *held[row.document_id])
        return self.store(list(held)) if self.leaving else 0

    def part_row(
        self, row: ImportedRow, records: list[Record], first: ImportedRow, document: Document, held: Content
    ) -> None:
        stored, shown = (held.as_said_by(each.content, each.text) for each in (row, first))
        lines = [*map(int, row.lines.split())]
        parts = [Arrival(record, self.importer.matcher.content(record)) for record in records]
        if not parts:
            parts = [Arrival(Record(lines[0], None, "", repeats=(*lines[1:],)), with_own_text(stored))]
        if stored.text != shown.text:
            return  # The admin confirmed it as a correction.
        later = parts[row.pk == first.pk :]
        if not (leaving := [each for each in later if self.leaves(each, shown, first.upload, document)]):
            return
        self.leaving += leaving
        if not (staying := [each for each in parts if each not in leaving]):
            row.delete()
            return
        said = reduce(Content.then, (each.content for each in staying))
        row.content, row.text = replace(said, key=stored.key, has_id=stored.has_id, text=stored.text).beside(
            held
        )
        row.lines = " ".join(self.importer.lines_of(each.record) for each in staying)
        row.save()

    def leaves(self, part: Arrival, shown: Content, shown_from: Import, document: Document) -> bool:
        said = part.content
        first = reference_of(shown.metadata, shown.text, pmid_in(shown_from, shown.key))
        other = reference_of(said.metadata, said.text, pmid_in(self.upload, said.key))
        is_named_alike = said.key == shown.key or not said.has_id
        if not (first and other):
            return False
        if said.has_id and is_named_alike and is_same_record(first, other, same_text=said.text == shown.text):
            return False
        is_equal = citation_in(said.metadata, said.text) == citation_in(shown.metadata, shown.text)
        if self.by_lead or not (compare(first, other)[0] == Likeness.SAME or (is_equal and is_named_alike)):
            self.hidden_lines.add(part.record.line)
            return True
        # As a record of its own, it can be read in place of one that has no abstract.
        return bool(other.abstract and not first.abstract and document.labels is None)

    def store(self, changed_ids: list[int]) -> int:
        project, upload, effects = self.project, self.upload, Consequences(has_arrivals=True)
        changed = Document.objects.filter(pk__in=changed_ids)
        decided = list(changed.exclude(labels=None).values_list("pk", flat=True))
        rebuild(project, changed_ids, effects)  # First, as a document may give back an id that it took.
        # Their decisions came with the rows that have left.
        note_partings(project, list(changed.filter(pk__in=decided, labels=None).values_list("pk", flat=True)))
        self.importer.matcher.free_keys([each.content for each in self.leaving])
        self.importer.add_documents(self.leaving)
        added = Document.objects.filter(project=project, key__in=[each.content.key for each in self.leaving])
        added.update(set_apart=self.by_lead)
        examples = added.exclude(example_labels=None).count()
        add_to_counts(project, Counter(document_count=len(self.leaving), example_count=examples))
        count_inherited(upload)
        keys = [each.content.key for each in self.leaving if each.record.line in self.hidden_lines]
        note_partings(project, list(added.filter(key__in=keys).values_list("pk", flat=True)))
        follow(project, effects)
        return len(keys)


def with_own_text(stored: Content) -> Content:
    """A later row was stored with the first one's text, but with its own title and abstract as columns."""
    said = citation_in(stored.metadata, "")
    own = "\n\n".join(filter(None, (said.get("title"), said.get("abstract"))))
    return replace(stored, text=own if said.get("title") else stored.text)
