"""Telling training that something changed. Call these in the transaction of the change."""

from django.db.models import F, QuerySet

from annotator.jobs.kinds import FIT, REFRESH, SCORE
from annotator.jobs.models import Job
from annotator.jobs.queue import enqueue, is_waiting
from annotator.training.models import Ranking, Run, Snapshot, ranking_of
from corpus.catalog import Catalog
from corpus.models import Project
from corpus.projects import current, outdate_model

GATHER_SECONDS = 0.25
LONGEST_REST = 2.0
OUTGROWN = 1.1  # A model is replaced once there are this many times its documents, or its examples.


def request_refresh(project: Project) -> None:
    """After reviews. It waits longer than the last one took, so that a busy team's saves come first."""
    if is_waiting(REFRESH, project):
        return
    took = ranking_of(project).refresh_seconds
    enqueue(REFRESH, project, delay=max(GATHER_SECONDS, took + min(3 * took, LONGEST_REST)))


def overtake_figures(project: Project) -> None:
    """After a change that needs no training, but may take a stop back: a delivery, new costs, an audit."""
    Ranking.objects.filter(project=project).update(overtaken=F("overtaken") + 1)
    request_refresh(project)


def request_training(project: Project) -> None:
    """After a change of labels or method. A training that is under way starts again."""
    outdate_model(project)
    for run in project.runs.exclude(pk=ranking_of(project).run_id or 0):
        drop_run(run)
    enqueue(REFRESH, project)


def documents_arrived(project: Project) -> None:
    """After documents were added. The present model scores them, and a training under way goes on."""
    project, run = current(project.pk), project.runs.order_by("pk").last()
    if run and (
        not knows_everything(run, Catalog(project))
        or project.document_count > OUTGROWN * run.document_count
        or project.example_count > OUTGROWN * run.example_count
    ):
        outdate_model(project)
    enqueue(REFRESH, project, delay=ranking_of(project).refresh_seconds)


def documents_replaced(project: Project, since: int = 0) -> None:
    """After documents were removed, or their texts changed. None of them has an id below `since`."""
    changed = project.shards.filter(last_id__gte=since)
    project.jobs.filter(arguments__shard_id__in=list(changed.values_list("pk", flat=True))).delete()
    changed.update(retired=True)
    Ranking.objects.filter(project=project).update(document_count=0, last_document_id=0)
    Snapshot.objects.filter(project=project).delete()
    start_afresh(project)


def start_afresh(project: Project) -> None:
    """No run can be refreshed any more. The queue goes on serving what was published."""
    project.runs.update(fitted_on=None, shard_ids=[])
    request_training(project)


def drop_run(run: Run) -> None:
    """Deleting a running job's row stops it."""
    jobs_of_run(run).delete()
    run.delete()


def jobs_of_run(run: Run) -> QuerySet[Job]:
    return run.project.jobs.filter(kind__in=[FIT.name, SCORE.name], arguments__run_id=run.pk)


def knows_everything(run: Run, catalog: Catalog) -> bool:
    """Whether it has today's labels and sources. If not, it would misread what newcomers were given."""
    return (run.label_ids, run.source_ids) == (list(catalog.labels), source_ids(run.project))


def source_ids(project: Project) -> list[int]:
    return list(project.sources.order_by("pk").values_list("pk", flat=True))
