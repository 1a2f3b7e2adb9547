"""Running an import, and undoing one. A project's imports and undos take turns, in one series of jobs."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Max, Min, QuerySet

from annotator.jobs.attempts import Attempt
from annotator.jobs.kinds import IMPORT, UNDO_IMPORT
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.queue import STOPPED, enqueue
from annotator.purposes.lookup import purpose_of
from annotator.quality.audit.models import Audit
from annotator.review.settling import settle_again
from annotator.training.models import Delivery
from annotator.training.requests import documents_arrived, documents_replaced, request_refresh
from annotator.transfers.corrections import save_corrections, withdraw_corrections
from annotator.transfers.uploads import (
    check_open,
    check_seen,
    discard_upload,
    layout_of,
    local_path,
    options_of,
)
from corpus import formats
from corpus.errors import Refusal, version_of
from corpus.importing import removing
from corpus.importing.changing import Consequences, rebuild
from corpus.importing.content import hash_of
from corpus.importing.labels import ImportedNames
from corpus.importing.references import matcher_for
from corpus.importing.saving import LOOK_AHEAD, Importer, batches, documents_to_rebuild
from corpus.importing.withdrawn import FINDERS, bring_back, withdrawn_documents
from corpus.models import Import, Project
from corpus.projects import locked, log_change, outdate_model
from corpus.tables import batched

Writing = Callable[[], AbstractContextManager[Project]]

STREAM_NAME = "Sent through the API"
MOST_SENT = 10_000
# Reviewers wait for the lock meanwhile.
CHANGED_AT_ONCE = FEW_SENT = 500
RETURNED_AT_ONCE = 25
STAND_BY_SECONDS = 30  # Then a job finishes what a call with rows has not.


def start_import(upload: Import, seen: str | None = None) -> Import:
    """Returns the import that holds the file's documents: an earlier one, if it read this file alike."""
    with locked(upload.project_id) as project:
        check_seen(upload, seen)
        check_open(upload)
        if not upload.layout:
            raise Refusal(upload.notes[0])
        formats.limits.check_counts(upload.layout.get("label_count", 0), 0)
        for earlier in same_file(upload):
            if options_of(earlier) == options_of(upload):
                discard_upload(upload)
                return earlier
        upload.state = Import.State.RUNNING
        upload.save(update_fields=["state"])
        enqueue(IMPORT, project, upload_id=upload.pk)
        return upload


def same_file(upload: Import) -> list[Import]:
    """The imports of this very file that are under way, or that took in all of it and still stand."""
    imports = upload.project.imports.exclude(pk=upload.pk).exclude(state=Import.State.PREVIEW)
    changers = imports.filter(changed_count__gt=0, state=Import.State.DONE)
    return [
        twin
        for twin in imports.filter(checksum=upload.checksum, clash_count=0).order_by("pk")
        if progress_of(twin).state in ("queued", "running", "done")
        and not (changers.filter(pk__gt=twin.pk) | changers.filter(is_stream=True)).exists()
    ]


def run_import(attempt: Attempt, upload_id: int, document_ids: list[int] | None = None) -> None:
    """An undo too. `document_ids` are those that a call with rows was changing when it was cut off."""
    clear_unfinished(attempt)
    upload = Import.objects.filter(pk=upload_id).first()
    if upload and upload.state == Import.State.RUNNING:
        try:
            read_in(attempt, upload)
        except Refusal:
            clear_unfinished(attempt)
            raise
    if upload and upload.state == Import.State.DONE:
        withdrawn = withdrawn_documents(upload.project).values_list("pk", flat=True)
        apply_rows(attempt.writing, upload, list(withdrawn), document_ids or documents_to_rebuild(upload))
        save_corrections(attempt, upload)
        with attempt.finishing() as project:
            drop_idle_sources(project)


def read_in(attempt: Attempt, upload: Import) -> None:
    """Until the last step, nobody sees any of it."""
    importer = Importer(upload, purpose_of(upload.project).import_rules)
    with local_path(upload) as path:
        for items in batches(formats.read(path, layout_of(upload), attempt.report), LOOK_AHEAD):
            importer.matcher.look_ahead(formats.parted(items)[0])
            for batch in batches(items):
                with attempt.writing() as project:
                    importer.save(project, batch)
    with attempt.writing() as project:
        importer.finish(project, effects := Consequences())
        follow(project, effects)
        if upload.document_count or upload.changed_count:
            changed = f", changing {upload.changed_count:,}" * bool(upload.changed_count)
            change = f"Imported {upload.document_count:,} documents from {upload.file_name}{changed}"
            log_change(project, upload.uploaded_by, change)
        if upload.earlier_choices:
            request_refresh(project)


def apply_rows(writing: Writing, upload: Import, withdrawn_ids: list[int], changed_ids: list[int]) -> None:
    """Nothing can refuse the import any more. After a crash, this is simply done again."""
    for ids in batched(changed_ids, CHANGED_AT_ONCE):
        with writing() as project:
            rebuild(project, ids, effects := Consequences())
            follow(project, effects)
    withdrawn = withdrawn_documents(upload.project)
    for find in FINDERS:
        for ids in batched(withdrawn_ids, RETURNED_AT_ONCE):
            with writing() as project:
                bring_back(upload, withdrawn.filter(pk__in=ids), find, effects := Consequences())
                follow(project, effects)


def follow(project: Project, effects: Consequences) -> None:
    """Tells the queue and the training."""
    if effects.now_examples:
        for held in (project.queue.all(), project.skips.all(), project.leases.filter(assignment=None)):
            held.filter(document__in=effects.now_examples).delete()
    if effects.unsettled:
        settle_again(project, effects.unsettled)
    if effects.new_texts:
        documents_replaced(project, since=min(effects.new_texts))
    elif effects.has_new_answers or effects.unsettled:
        outdate_model(project)
        request_refresh(project)
    if effects.has_arrivals:
        documents_arrived(project)
    for kind in purpose_of(project).duplicates.jobs_after_import:
        enqueue(kind, project)


def drop_idle_sources(project: Project) -> None:
    """Unless an import that stopped midway may yet give them answers."""
    if not project.jobs.filter(kind=IMPORT.name, state__in=STOPPED).exists():
        project.sources.filter(answers=None, paid_answers=None).delete()


def add_rows(
    project: Project,
    sender: User,
    rows: Sequence[Any],
    *,
    replaces_texts: bool = False,
    hides_answer_key: bool = False,
) -> Counter[str]:
    """Rows in the native format join the project's one stream: all of them, or none.

    One transaction stores them. Many rows are matched before it, and change known documents after it.
    """
    if len(rows) > MOST_SENT:
        raise Refusal(f"A call takes at most {MOST_SENT:,} rows, not {len(rows):,}. Import more as a file.")
    rules = purpose_of(project).import_rules
    if not (items := formats.read_records(rows, wants_decisions=rules.wants_decisions)):
        return Counter()
    records, bad_rows = formats.parted(items)
    hashes = [hash_of(record.text) for record in records]
    options = {
        "rows_are": Import.RowsAre.CORRECTION if replaces_texts else "",
        "hides_answer_key": hides_answer_key,
    }
    if version := len(records) > FEW_SENT and version_of_documents(project):
        draft = Import(project=project, is_stream=True, **options)
        found = matcher_for(draft, names := ImportedNames(draft, rules)).sort_out_all(records, MOST_SENT)
    with locked(project.pk) as project:
        is_matched = version and version == version_of_documents(project)
        named = {"uploaded_by": sender, "file_name": STREAM_NAME, **options}
        stream, is_new = project.imports.update_or_create(
            is_stream=True, state=Import.State.DONE, defaults=options, create_defaults=named
        )
        importer = Importer(stream, rules)
        if is_matched:
            importer.names.take_over(names, (row.content for row in found.accepted))
        else:
            found = importer.matcher.sort_out_all(records, MOST_SENT)
        importer.leave_out(bad_rows)
        importer.store(found)
        if importer.bad_rows:
            raise Refusal(refusal_of(importer))
        importer.finish(project, effects := Consequences())
        follow(project, effects)
        if is_new:
            log_change(project, sender, "Began to send documents through the API")
        withdrawn = withdrawn_documents(project).filter(text_hash__in=hashes)
        returning, changing = list(withdrawn.values_list("pk", flat=True)), importer.to_rebuild
        if len(returning) <= RETURNED_AT_ONCE and len(changing) <= FEW_SENT:
            apply_rows(lambda: nullcontext(project), stream, returning, changing)
            return importer.counts
        standby = enqueue(IMPORT, project, delay=STAND_BY_SECONDS, upload_id=stream.pk, document_ids=changing)
    apply_rows(lambda: locked(project.pk), stream, returning, changing)
    standby.delete()
    return importer.counts


def version_of_documents(project: Project) -> str | None:
    """It stays the same until rows are next imported, sent or taken back. None while they are."""
    jobs = import_jobs(project)
    newest_sent = [stream.rows.aggregate(Max("pk")) for stream in project.imports.filter(is_stream=True)]
    seen = list(jobs.values_list("pk", "finished_at")), newest_sent
    return None if jobs.filter(state__in=ACTIVE).exists() else version_of(*seen)


def refusal_of(importer: Importer) -> str:
    count = importer.counts["left_out"]
    causes = " ".join(f"Row {row.line:,}: {row.cause}" for row in importer.bad_rows[:3])
    more = f" {count - 3:,} more cannot be taken." * (count > 3)
    hint = " Add ?replaces_texts=true if the new text is a correction." * bool(importer.counts["clashes"])
    return f"{causes}{more}{hint} No row was stored."


def undo_import(upload: Import, actor: User, seen: str | None = None) -> None:
    """Discards a preview, stops an import that is under way or has failed, or takes back a finished one."""
    with locked(upload.project_id) as project:
        check_seen(upload, seen)
        if upload.state == Import.State.PREVIEW:
            discard_upload(upload)
        elif upload.state in (Import.State.RUNNING, Import.State.DONE):
            if Delivery.objects.filter(upload=upload).exists():
                raise Refusal(
                    f"{upload.file_name} is marked as delivered. Take that back on the Export page first."
                )
            audits = project.audits.exclude(state=Audit.State.ABANDONED)
            audit = audits.filter(started_at__gt=upload.created_at).first()
            if audit and (
                upload.document_count or upload.changed_count or audits.filter(upload=upload).exists()
            ):
                raise Refusal(f"{upload.file_name} cannot be undone: audit {audit.number} was drawn since.")
            removing.hide_import(project, upload, actor)
            jobs_of(project, upload.pk).delete()  # Deleting a running job's row stops it.
            if upload.finished_at and (first := upload.documents.aggregate(pk=Min("pk"))["pk"]):
                for held in (project.queue, project.leases, project.assignments):
                    held.filter(document__upload=upload).delete()
                documents_replaced(project, since=first)
            enqueue(UNDO_IMPORT, project, upload_id=upload.pk)


def clear_unfinished(attempt: Attempt) -> None:
    """Does the undos. What a failed import left goes too, as it would hold ids against the next."""
    for upload in attempt.project.imports.filter(state__in=[Import.State.RUNNING, Import.State.UNDOING]):
        first = upload.rows.aggregate(pk=Min("document"))["pk"]
        withdraw_corrections(attempt, upload)
        remove_rows(attempt, upload)
        reads_all = upload.finished_at and upload.labels.exists()
        used = removing.labels_in_use(attempt.project) if reads_all else set()
        with attempt.writing() as project:
            removing.drop_labels(upload, used)
            if upload.state == Import.State.UNDOING:
                jobs_of(project, upload.pk).exclude(pk=attempt.job.pk).delete()
                removing.forget_import(project, upload)
                if upload.finished_at:
                    documents_replaced(project, since=first or 0)
            drop_idle_sources(project)
        if upload.state == Import.State.UNDOING and upload.file:
            upload.file.delete(save=False)


def remove_rows(attempt: Attempt, upload: Import) -> None:
    total, removed = upload.rows.count(), 0
    while removed < total:
        with attempt.writing() as project:
            removed += removing.remove_some(project, upload, effects := Consequences()) or total
            follow(project, effects)
        attempt.report(min(1, removed / total))


def import_jobs(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind__in=[IMPORT.name, UNDO_IMPORT.name]).order_by("pk")


def jobs_of(project: Project, upload_id: int) -> QuerySet[Job]:
    return import_jobs(project).filter(arguments__upload_id=upload_id)


def listed_imports(project: Project) -> QuerySet[Import]:
    return project.imports.exclude(state=Import.State.UNDONE)


@dataclass(frozen=True)
class ImportProgress:
    state: str  # "preview", "queued", "running", "failed", "done" or "undoing"
    progress: float = 0
    error: str = ""

    @property
    def is_active(self) -> bool:
        return self.state in ("queued", "running", "undoing")


def with_progress(project: Project, uploads: Sequence[Import]) -> list[tuple[Import, ImportProgress]]:
    jobs = {job.arguments["upload_id"]: job for job in import_jobs(project).exclude(state=Job.State.DONE)}

    def progress(upload: Import, job: Job | None) -> ImportProgress:
        if job is None:
            return ImportProgress(upload.state, float(upload.state == Import.State.DONE))
        if job.state in STOPPED:
            return ImportProgress("failed", job.progress, job.error or "It was cancelled.")
        if upload.state == Import.State.UNDOING:
            return ImportProgress("undoing", job.progress)
        return ImportProgress("queued" if job.state == Job.State.QUEUED else "running", job.progress)

    return [(upload, progress(upload, jobs.get(upload.pk))) for upload in uploads]


def progress_of(upload: Import) -> ImportProgress:
    return with_progress(upload.project, [upload])[0][1]
