"""From an assessment to what requests read: the head of the order, every suggestion, and the figures."""

import json
import time
from dataclasses import asdict
from typing import Any

import numpy as np
from django.db.models import Max
from django.utils import timezone

from annotator.jobs.attempts import Attempt
from annotator.jobs.kinds import DISTIL, INDEX_COLUMNS
from annotator.jobs.queue import enqueue, ensure
from annotator.quality import effort
from annotator.quality.costs import outlook
from annotator.training import artefacts
from annotator.training.assessment import Assessment, assess
from annotator.training.care import concerns
from annotator.training.changes import next_times
from annotator.training.figures import read_figures
from annotator.training.history import JournalChanges, label_fields
from annotator.training.models import (
    READ_AT_ONCE,
    Baseline,
    Delivery,
    QueueEntry,
    Ranking,
    Run,
    Snapshot,
    StoredShard,
    measure_name,
    ranking_of,
)
from annotator.training.planning import TrainingState
from annotator.training.stored_standing import StoredStanding
from annotator.training.suggestions import Suggested
from corpus.fields import encode_label_ids
from corpus.models import Project
from corpus.tables import insert
from ranking.measures import Table, averaged, error_reduction

HEAD = 1_000
LABELS_OFFERED = 10
NEAR_MISSES = 6  # Offered however many labels are suggested.
LIKELY = 0.05
QUEUED = "project", "document", "rank", "due_in", "suggestion", "chances", "run_id"
MOST_TRUE_POINTS = 120


def publish(attempt: Attempt, run: Run, shards: list[StoredShard]) -> bool:
    """Returns whether the model is due to be trained again."""
    project, ranking, started = attempt.project, ranking_of(attempt.project), time.monotonic()
    try:
        taken_from = watermark(project, ranking)
        assessment = assess(run, shards, project.revision)
        inputs, overview, history = assessment.inputs, assessment.overview, assessment.history
        head = inputs.queue.head(assessment, HEAD)
        entries = queue_entries(assessment, head)
        results: list[Any] = [
            take_snapshot(assessment, taken_from),
            JournalChanges.between(history.journal, overview.journal, project, taken_from["last_review"]),
        ]
        if overview.first is not history.first:
            results.append(Baseline(project=project, **label_fields(overview.first)))
        if terms := assessment.terms:
            results.append(
                outlook.summarise(run, terms, overview.routing, inputs.index.lengths, inputs.texts_of)
            )
    except artefacts.ArtefactMissing:
        raise
    except Exception:
        # Labels or costs that the run does not know can break a refresh in any way. Another run is coming.
        if Project.objects.filter(pk=project.pk, revision=run.revision).exists():
            raise
        return False
    suggested = all_suggestions(assessment, head)
    artefacts.store(project.pk, f"suggestions-{ranking.serial + 1}", suggested)
    artefacts.store(project.pk, f"suggestions-{ranking.serial + 1}-times", next_times(ranking, suggested))
    artefacts.store(project.pk, f"suggestions-{ranking.serial + 1}-shown", overview.shown)
    stored = StoredStanding.of(inputs.keys, overview.standing)
    artefacts.store(project.pk, f"suggestions-{ranking.serial + 1}-standing", stored)
    with attempt.writing() as project:
        if project.revision != run.revision and run not in TrainingState(project).usable_runs:
            return False
        deliveries = Delivery.objects.filter(upload__project=project).values_list("pk", flat=True)
        if set(deliveries) != set(history.delivered):
            return False  # Whoever changed them has asked for another refresh.
        project.queue.all().delete()
        insert(QueueEntry, QUEUED, entries)
        for result in results:
            result.save()
        Ranking.objects.filter(project=project).update(
            run=run,
            serial=ranking.serial + 1,
            published_at=timezone.now(),
            refresh_seconds=time.monotonic() - started,
            document_count=len(inputs.document_ids),
            last_document_id=shards[-1].last_id,
            accepted_count=assessment.routing.accepted if assessment.routing else 0,
            note=outlook.queue_note(terms, overview.routing) if assessment.serves_profit else "",
        )
        if ranking_of(project).model_run == 0:
            ensure(DISTIL, project)
        if ranking.run_id != run.pk:
            project.runs.filter(pk__lt=run.pk).delete()
            for kind in inputs.queue.jobs_after_training:
                enqueue(kind, project)
            if project.document_count > READ_AT_ONCE:
                enqueue(INDEX_COLUMNS, project)
    return assessment.is_retrain_due


def watermark(project: Project, ranking: Ranking) -> dict[str, int]:
    """Taken before the answers are read, it tells later whether the figures have been overtaken."""
    return {
        "revision": project.revision,
        "overtaken": ranking.overtaken,
        "reviewed": project.reviewed_count,
        "last_review": project.reviews.aggregate(pk=Max("pk", default=0))["pk"],
    }


def hints(assessment: Assessment, rows: np.ndarray) -> list[dict[str, Any]]:
    """For each row, the fields of a `Hint`."""
    inputs, standing = assessment.inputs, assessment.standing
    probabilities, decided = standing.scores.dense(rows), inputs.queue.suggested(standing)[rows].toarray()
    likeliest = np.argsort(-probabilities - decided, kind="stable")
    counts = np.maximum(decided.sum(1) + NEAR_MISSES, LABELS_OFFERED)
    found: list[dict[str, Any]] = []
    for labels, each, columns, count in zip(decided, probabilities, likeliest, counts, strict=True):
        ids, chances = inputs.label_ids[columns[:count]], each[columns[:count]].astype(float).round(3)
        pairs = list(zip(ids.tolist(), chances.tolist(), strict=True))
        found.append({"suggestion": inputs.decode(labels), "chances": pairs, "run_id": inputs.run.pk})
    return found


def queue_entries(assessment: Assessment, rows: np.ndarray) -> list[tuple[Any, ...]]:
    """In the database's terms already, as every save waits while they are stored."""
    run, journal = assessment.inputs.run, assessment.overview.journal
    due_in = dict(zip(journal.document_ids.tolist(), journal.places.tolist(), strict=True))
    documents = zip(assessment.inputs.document_ids[rows].tolist(), hints(assessment, rows), strict=True)
    return [
        (
            run.project_id,
            pk,
            rank,
            due_in.get(pk),
            encode_label_ids(hint["suggestion"]),
            json.dumps(hint["chances"]),
            run.pk,
        )
        for rank, (pk, hint) in enumerate(documents)
    ]


def all_suggestions(assessment: Assessment, head: np.ndarray) -> Suggested:
    inputs, standing = assessment.inputs, assessment.standing
    kept = standing.scores.kept
    # One sparse sum carries both: a suggested label's cell holds 2 more than its probability.
    cells = (kept * (kept >= LIKELY) + 2 * inputs.queue.suggested(standing).astype(np.float32)).tocsr()
    cells.eliminate_zeros()
    cells.sort_indices()
    chosen = cells.data >= 2
    accepted, overflow = np.zeros(0, bool), np.zeros(0, np.int64)
    if routing := assessment.routing:
        accepted = np.zeros(len(inputs.document_ids), bool)
        accepted[routing.standing.waiting] = ~routing.hard
        hard = inputs.copies[routing.hardest()]
        overflow = inputs.document_ids[hard[~np.isin(hard, head)]]
    return Suggested(
        inputs.document_ids,
        cells.indptr,
        inputs.label_ids[cells.indices],
        cells.data - 2 * chosen,
        chosen,
        accepted,
        overflow,
    )


def take_snapshot(assessment: Assessment, taken_from: dict[str, int]) -> Snapshot:
    """Not saved. `Figures` says what it holds."""
    inputs, project = assessment.inputs, assessment.inputs.project
    name = measure_name(inputs.method.average, inputs.method.beta, len(inputs.label_ids))
    figures: dict[str, Any] = {
        "name": name,
        "revision": inputs.run.revision,
        "people": effort.people(project),
        "concerns": concerns(project, is_allowed_for=not assessment.has_to_unlearn),
        "seconds_each": effort.seconds_each(project),
        "confusions": effort.confusions(project, inputs.catalog),
        "taken_from": taken_from | {"documents": len(inputs.document_ids)},
        **(asdict(assessment.quality) if assessment.quality else {}),
        **inputs.queue.figures(assessment),
    }
    if project.is_practice:
        earlier = read_figures(project)
        figures["truth"] = true_curve(assessment, earlier.truth if earlier.name == name else [])
    if not assessment.quality:
        return Snapshot(project=project, figures=figures)
    figures["labels"].sort(key=lambda label: (not label["f"], -label["error_share"], label["name"]))
    return Snapshot(project=project, estimate=figures.pop("f"), curve=figures.pop("curve"), figures=figures)


def true_curve(assessment: Assessment, earlier: list[dict[str, float]]) -> list[dict[str, float]]:
    """A practice project's true F: the `earlier` points with today's added, each {"reviewed", "f", "er"}."""
    inputs, standing = assessment.inputs, assessment.standing
    rows, truth = inputs.answer_key
    if not len(rows):
        return []
    start, now = (
        float(
            averaged(
                Table.of(truth, labels[rows]), inputs.method.average, inputs.method.beta, skip_empty=True
            )
        )
        for labels in (assessment.overview.first_labels, standing.decided)
    )
    reviewed = len(np.unique(inputs.copies[standing.answers.rows[standing.answers.examples :]]))
    # One point, the latest, in each stretch of reviews whose length is a power of two.
    stretch = 1 << (reviewed // MOST_TRUE_POINTS).bit_length()
    thinned = {
        p["reviewed"] // stretch: (p["reviewed"], p["f"]) for p in earlier if 0 < p["reviewed"] < reviewed
    }
    points = [(0, start), *thinned.values(), (reviewed, now)] if reviewed else [(0, now)]
    return [{"reviewed": n, "f": f, "er": float(error_reduction(f, start)) if n else 0.0} for n, f in points]
