"""Asking for the examples that are most likely wrong to be read again."""

from dataclasses import dataclass

import numpy as np
from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotator.jobs.attempts import Attempt
from annotator.jobs.kinds import DOUBT
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.queue import enqueue
from annotator.review.models import DOUBTFUL, Assignment
from annotator.training.status import project_status
from corpus.errors import Refusal
from corpus.models import Document, Project
from corpus.projects import locked, log_change

MOST_AT_ONCE = 1_000


@dataclass(frozen=True)
class DoubtfulCounts:
    choosing: bool
    queued: int
    reviewed: int
    corrected: int


def request_doubtful(project: Project, actor: User, count: int) -> Job:
    if not 1 <= count <= MOST_AT_ONCE:
        raise Refusal(f"Ask for 1 to {MOST_AT_ONCE:,} examples at a time.")
    with locked(project.pk) as project:
        if not project.example_count:
            raise Refusal("This project has no examples: no document came with trusted labels.")
        if not project_status(project).is_current:
            raise Refusal("The model is still being trained. Try again when it is ready.")
        log_change(project, actor, f"Asked for the {count:,} most doubtful examples to be reviewed")
        return enqueue(DOUBT, project, count=count)


def queued_doubtful(project: Project) -> QuerySet[Assignment]:
    return project.assignments.filter(batch=DOUBTFUL)


def doubtful_progress(project: Project) -> DoubtfulCounts:
    answered = project.reviews.filter(batch=DOUBTFUL, withdrawn_at=None).values("document")
    reviewed = Document.objects.filter(pk__in=answered)
    return DoubtfulCounts(
        choosing=project.jobs.filter(kind=DOUBT.name, state__in=ACTIVE).exists(),
        queued=queued_doubtful(project).count(),
        reviewed=reviewed.count(),
        corrected=reviewed.filter(corrected=True).count(),
    )


def cancel_doubtful(project: Project, actor: User) -> None:
    with locked(project.pk):
        project.jobs.filter(kind=DOUBT.name).delete()
        if count := queued_doubtful(project).count():
            project.skips.filter(document__in=queued_doubtful(project).values("document")).delete()
            queued_doubtful(project).delete()
            log_change(project, actor, f"Took the doubtful examples out of the queue ({count:,} were left)")


def queue_doubtful(attempt: Attempt, count: int) -> None:
    # Here, so that the web server never loads the engine.
    from annotator.training.assessment import assess_project
    from annotator.training.publishing import hints
    from ranking.standing import doubtful

    assessment = assess_project(attempt.project)
    document_ids, checked = assessment.inputs.document_ids, checked_examples(attempt.project)
    ranked = doubtful(assessment.standing, count + len(checked))
    rows = ranked[~np.isin(document_ids[ranked], checked)][:count]
    assignments = [
        Assignment(project=attempt.project, document_id=pk, batch=DOUBTFUL, **hint)
        for pk, hint in zip(document_ids[rows].tolist(), hints(assessment, rows), strict=True)
    ]
    with attempt.finishing() as project:
        # Some may have been reviewed or removed while the ranking was worked out.
        examples = Document.objects.filter(pk__in=document_ids[rows].tolist(), source=Document.Source.EXAMPLE)
        unread = set(examples.values_list("pk", flat=True))
        project.assignments.bulk_create(each for each in assignments if each.document_id in unread)


def checked_examples(project: Project) -> list[int]:
    """Those that a person has read or is about to."""
    reviewed = Document.objects.filter(
        project=project, source=Document.Source.REVIEW, example_labels__isnull=False
    )
    return [
        *reviewed.values_list("pk", flat=True),
        *queued_doubtful(project).values_list("document", flat=True),
    ]
