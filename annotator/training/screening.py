"""What the engine must know of a screening project, besides its answers."""

import numpy as np
from django.db.models import Max, Q

from annotator.training.inputs import RunInputs
from corpus.models import Document, Project, Review
from corpus.reviews import SECOND_REVIEW
from corpus.screening import LOOKED_UP
from ranking.problem import Answers
from ranking.screening.reading import StopFacts


def stop_inputs(inputs: RunInputs) -> StopFacts:
    """Read them before the answers, so that no document is in neither."""
    project = inputs.project
    if not project.is_screening:
        return StopFacts()
    return StopFacts(
        undecided=undecided_rows(inputs),
        unranked=inputs.rows_of(chosen_by_people(project)),
        arrived=answers_on_arrival(inputs),
    )


def undecided_rows(inputs: RunInputs) -> np.ndarray:
    """Those in dispute or awaiting a second screener. The ranked queue serves neither."""
    if not inputs.project.is_screening:
        return inputs.rows_of(())
    disputed = inputs.documents.filter(disputed=True).values_list("pk", flat=True)
    return inputs.rows_of([*disputed, *inputs.project.assignments.values_list("document", flat=True)])


def with_first_answers(inputs: RunInputs, answers: Answers) -> Answers:
    """For the fit alone: a screener who is far ahead of the second must still get an order that learns."""
    if not inputs.project.is_screening:
        return answers
    awaiting = inputs.project.assignments.filter(batch=SECOND_REVIEW).values("document")
    given = Review.objects.filter(document__in=awaiting, withdrawn_at=None).order_by("pk")
    rows, firsts = inputs.with_rows(dict(given.values_list("document", "labels")).items())
    labels, is_new = inputs.encode([each for _, each in firsts]).toarray(), ~np.isin(rows, answers.rows)
    return Answers(
        np.concatenate([answers.rows, rows[is_new]]),
        np.concatenate([answers.labels, labels[is_new]]),
        answers.examples,
    )


def chosen_by_people(project: Project) -> list[int]:
    """The documents whose first answer did not come through the queue, and so says nothing of the rest."""
    given = project.reviews.filter(withdrawn_at=None)
    unqueued = given.filter(Q(batch=LOOKED_UP) | ~Q(kind__in=[Review.Kind.REVIEW, Review.Kind.SIMULATED]))
    marked = dict(unqueued.order_by("-pk").values_list("document", "pk"))
    reviews = given.filter(document__in=unqueued.values("document"))
    first = dict(reviews.order_by("-pk").values_list("document", "pk"))
    return [document for document, review in marked.items() if first.get(document) == review]


def answers_on_arrival(inputs: RunInputs) -> np.ndarray:
    """For each row, how many answers there were when its file came. Sent rows all count as the latest did."""
    reviewed = inputs.reviewed.filter(example_labels=None)
    arrived = np.full(len(inputs.document_ids), inputs.example_count)
    imports = inputs.project.imports.filter(finished_at__isnull=False, document_count__gt=0)
    for pk, time, is_stream in imports.values_list("pk", "finished_at", "is_stream"):
        own = Document.objects.filter(upload=pk, example_labels=None)
        untouched = own.filter(reviews=None, original=None)
        came = untouched.aggregate(at=Max("changed_at", default=time))["at"] if is_stream else time
        if earlier := reviewed.filter(answered_at__lt=came).count():
            arrived[inputs.rows_of(own.values_list("pk", flat=True))] += earlier
    return arrived


def watermark(project: Project) -> dict[str, int]:
    """Taken before the answers are read, it tells later whether the figures have been overtaken."""
    return {
        "revision": project.revision,
        "reviewed": project.reviewed_count,
        "last_review": project.reviews.aggregate(pk=Max("pk", default=0))["pk"],
    }
