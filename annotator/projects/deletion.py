"""Deleting a project: it is out of reach at once, and a job then removes its rows and files."""

from annotator.jobs.attempts import Attempt
from annotator.jobs.kinds import DELETE
from annotator.jobs.queue import enqueue
from annotator.server.storage import delete_folder
from corpus.errors import Refusal
from corpus.models import Document, Project
from corpus.projects import locked

# By then the project's running jobs have been stopped, and write no more files.
SETTLE_SECONDS = 3
AT_ONCE = 900


def delete_project(project: Project, typed_name: str) -> None:
    with locked(project.pk) as project:
        if typed_name.split() != project.name.split():
            raise Refusal("To delete the project, give its name exactly.")
        project.is_deleted = True
        project.save(update_fields=["is_deleted"])
        for rows in (project.members, project.invitations, project.jobs):
            rows.all().delete()
        enqueue(DELETE, None, delay=SETTLE_SECONDS, project_id=project.pk)


def remove_project(attempt: Attempt, project_id: int) -> None:
    """In small transactions, as on SQLite every other project waits for each."""
    documents = Document.objects.filter(project=project_id)
    total, removed = documents.count(), 0
    # Duplicates first, as they point at their originals.
    for rows in (documents.filter(original__isnull=False), documents):
        while ids := list(rows.values_list("pk", flat=True)[:AT_ONCE]):
            Document.objects.filter(pk__in=ids).only("pk").delete()
            removed += len(ids)
            attempt.report(removed / total)
    Project.objects.filter(pk=project_id).delete()
    delete_folder(f"projects/{project_id}")
