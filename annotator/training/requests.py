"""Telling training that something changed. Call these in the transaction of the change."""

from annotator.jobs.queue import enqueue, is_waiting
from annotator.training.models import ranking_of
from annotator.training.tasks import REFRESH
from corpus.models import Project
from corpus.projects import outdate_model

GATHER_SECONDS = 0.25
LONGEST_REST = 2.0


def request_refresh(project: Project) -> None:
    """After reviews. It waits longer than the last one took, so that a busy team's saves come first."""
    if is_waiting(REFRESH, project):
        return
    took = ranking_of(project).refresh_seconds
    enqueue(REFRESH, project, delay=max(GATHER_SECONDS, took + min(3 * took, LONGEST_REST)))


def request_training(project: Project) -> None:
    """After a change of documents, labels or method."""
    outdate_model(project)
    enqueue(REFRESH, project)


def documents_arrived(project: Project) -> None:
    """After documents were added."""
    request_training(project)


def documents_replaced(project: Project) -> None:
    """After documents were removed, or their texts changed."""
    project.runs.all().delete()
    project.shards.all().delete()
    request_training(project)
