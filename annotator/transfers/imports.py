"""Running an import, and undoing one. A project's imports and undos take turns, in one series of jobs."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotator.jobs.attempts import Attempt
from annotator.jobs.models import Job
from annotator.jobs.queue import STOPPED, enqueue
from annotator.quality.audit.models import Audit
from annotator.training.requests import documents_arrived, documents_replaced
from annotator.transfers.tasks import IMPORT, UNDO_IMPORT
from annotator.transfers.uploads import check_open, discard_upload, layout_of, local_path
from corpus import formats
from corpus.errors import Refusal
from corpus.importing import removing
from corpus.importing.saving import Importer, batches
from corpus.models import Import, Project
from corpus.projects import locked


def start_import(upload: Import) -> Import:
    """Returns the import that holds the file's documents: an earlier one, if it read this file alike."""
    with locked(upload.project_id) as project:
        upload.refresh_from_db()
        check_open(upload)
        if not upload.layout:
            raise Refusal(upload.notes[0])
        for earlier in same_file(upload):
            if (earlier.layout, earlier.id_prefix) == (upload.layout, upload.id_prefix):
                discard_upload(upload)
                return earlier
        upload.state = Import.State.RUNNING
        upload.save(update_fields=["state"])
        enqueue(IMPORT, project, upload_id=upload.pk)
        return upload


def same_file(upload: Import) -> list[Import]:
    """The imports of this very file that are under way, or that took in every document of it."""
    twins = upload.project.imports.filter(checksum=upload.checksum).exclude(pk=upload.pk).order_by("pk")
    # One that found some of its ids taken may add them now, if the import that held them was undone.
    whole = twins.filter(known_count=0, clash_count=0)
    return [twin for twin in whole if standing(twin).state in ("queued", "running", "done")]


def run_import(attempt: Attempt, upload_id: int) -> None:
    clear_unfinished(attempt)
    upload = Import.objects.filter(pk=upload_id, state=Import.State.RUNNING).first()
    if not upload:
        return
    importer = Importer(upload)
    try:
        with local_path(upload) as path:
            for batch in batches(formats.read(path, layout_of(upload), attempt.report)):
                with attempt.writing():
                    importer.save(batch)
        with attempt.finishing() as project:
            importer.finish()
            if upload.document_count:
                documents_arrived(project)
    except Refusal:
        clear_unfinished(attempt)
        raise
    upload.file.storage.delete(upload.file.name)


def clear_unfinished(attempt: Attempt) -> None:
    """What an import left when it failed or was cut short would hold ids that the next one needs."""
    for upload in attempt.project.imports.filter(state=Import.State.RUNNING):
        delete_documents(attempt, upload)
        with attempt.writing():
            removing.drop_labels(upload, used=set())
    for upload in attempt.project.imports.filter(state=Import.State.UNDOING):
        delete_documents(attempt, upload)
        used = removing.labels_in_use(attempt.project) if upload.labels.exists() else set()
        with attempt.writing() as project:
            removing.drop_labels(upload, used)
            jobs_of(project, upload.pk).exclude(pk=attempt.job.pk).delete()
            removing.forget_import(upload)
            if upload.document_count:
                documents_replaced(project)
        upload.file.storage.delete(upload.file.name)


def delete_documents(attempt: Attempt, upload: Import) -> None:
    deleted = 0
    while upload.documents.exists():
        with attempt.writing():
            deleted += removing.delete_some(upload)
        attempt.report(deleted / max(upload.document_count, deleted + 1))


def undo_import(upload: Import, actor: User) -> None:
    """Discards a preview, stops an import that is under way or has failed, or takes back a finished one."""
    with locked(upload.project_id) as project:
        upload.refresh_from_db()
        if upload.state == Import.State.PREVIEW:
            discard_upload(upload)
        elif upload.state != Import.State.UNDOING:
            audits = project.audits.filter(started_at__gt=upload.created_at).exclude(
                state=Audit.State.ABANDONED
            )
            if upload.document_count and (audit := audits.first()):
                raise Refusal(f"{upload.file_name} cannot be undone: audit {audit.number} was drawn since.")
            removing.withdraw_import(project, upload, actor)
            jobs_of(project, upload.pk).delete()  # Deleting a running job's row stops it.
            if upload.document_count:
                stop_serving(project, upload)
            enqueue(UNDO_IMPORT, project, upload_id=upload.pk)


def stop_serving(project: Project, upload: Import) -> None:
    """The other imports' documents that are in the queue stay there until the model is trained again."""
    for held in (project.queue, project.leases, project.assignments):
        held.filter(document__upload=upload).delete()
    documents_replaced(project)


def run_undo(attempt: Attempt, upload_id: int) -> None:
    clear_unfinished(attempt)


def jobs_of(project: Project, upload_id: int) -> QuerySet[Job]:
    return project.jobs.filter(kind__in=[IMPORT.name, UNDO_IMPORT.name], arguments__upload_id=upload_id)


@dataclass(frozen=True)
class Standing:
    state: str  # "preview", "queued", "running", "failed", "done" or "undoing"
    progress: float = 0
    error: str = ""

    @property
    def is_active(self) -> bool:
        return self.state in ("queued", "running", "undoing")


def standing(upload: Import) -> Standing:
    if upload.state in (Import.State.PREVIEW, Import.State.DONE):
        return Standing(upload.state, float(upload.state == Import.State.DONE))
    job = jobs_of(upload.project, upload.pk).order_by("pk").last()
    if job and job.state in STOPPED:
        return Standing("failed", job.progress, job.error or "It was cancelled.")
    # A job that has ended since the import's row was read is still shown as running, until the next look.
    waits = job is not None and job.state == Job.State.QUEUED and upload.state == Import.State.RUNNING
    return Standing("queued" if waits else upload.state, job.progress if job else 0)
