"""What every change to a project goes through: its lock, its revision and its log."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import F, QuerySet

from corpus.models import Document, Import, LogEntry, Project


@contextmanager
def locked(project_id: int) -> Iterator[Project]:
    """A transaction that holds the project's row, and that row as it is now.

    Leasing, reviewing and publishing all take this one lock, so none sees another half done.
    """
    with transaction.atomic():
        yield current(project_id, hold=True)


def current(project_id: int, *, hold: bool = False) -> Project:
    # SQLite has no such clause: there, every transaction holds the whole database.
    held = " FOR NO KEY UPDATE" * (hold and connection.features.has_select_for_no_key_update)
    query = f"SELECT * FROM corpus_project WHERE id = %s AND NOT is_deleted{held}"
    for project in Project.objects.raw(query, [project_id]):
        return project
    raise Project.DoesNotExist("The project has been deleted.")


def outdate_model(project: Project) -> None:
    Project.objects.filter(pk=project.pk).update(revision=F("revision") + 1)


def log_change(project: Project, actor: User, change: str) -> None:
    LogEntry.objects.create(project=project, actor=actor, change=change)


def documents_of(project: Project) -> QuerySet[Document]:
    """The project's documents, without those of an import that is under way."""
    unfinished = Import.objects.filter(project=project).exclude(state=Import.State.DONE).values("pk")
    return Document.objects.filter(project=project).exclude(upload__in=unfinished)


def ids_of(documents: QuerySet[Document]) -> np.ndarray:
    """Ascending."""
    return np.sort(np.fromiter(documents.values_list("pk", flat=True), np.int64))
