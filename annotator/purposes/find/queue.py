"""A screening's queue: what the engine must know besides the answers, and what is kept from screeners."""

from bisect import bisect_left
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from django.db.models import Max, Q, QuerySet
from scipy import sparse

from annotator.purposes.find.decisions import LOOKED_UP
from annotator.purposes.queue import Queue
from annotator.training.assessment import Assessment
from annotator.training.inputs import RunInputs
from corpus.models import Document, Project, Review
from corpus.reviews import SECOND_REVIEW
from ranking.problem import Answers, Method, Scheme
from ranking.screening.reading import StopFacts
from ranking.standing import Standing


class ScreeningQueue(Queue):
    jobs_after_training = ()

    def problem(self, project: Project, scheme: Scheme) -> tuple[Scheme, Method]:
        scheme, method = super().problem(project, scheme)
        return replace(scheme, descriptions=(project.guidelines,)), replace(method, recall=project.recall)

    def decided(self, reviewed: QuerySet[Document]) -> QuerySet[Document]:
        """Not a disputed one, as either answer could bring on a false stop."""
        disputed = reviewed.filter(disputed=True).values("pk")
        return reviewed.exclude(disputed=True).exclude(original__in=disputed)

    def taught(self, inputs: RunInputs, answers: Answers) -> Answers:
        """A screener who is far ahead of the second must still get an order that learns."""
        awaiting = inputs.project.assignments.filter(batch=SECOND_REVIEW).values("document")
        given = Review.objects.filter(document__in=awaiting, withdrawn_at=None).order_by("pk")
        rows, firsts = inputs.with_rows(dict(given.values_list("document", "labels")).items())
        labels, is_new = inputs.encode([each for _, each in firsts]).toarray(), ~np.isin(rows, answers.rows)
        return Answers(
            np.concatenate([answers.rows, rows[is_new]]),
            np.concatenate([answers.labels, labels[is_new]]),
            answers.examples,
        )

    def stop_facts(self, inputs: RunInputs) -> StopFacts:
        """Read these before the answers, so that no document is in neither."""
        return StopFacts(
            undecided=undecided_rows(inputs),
            unranked=inputs.rows_of(chosen_by_people(inputs.project)),
            arrived=answers_on_arrival(inputs),
        )

    def head(self, assessment: Assessment, count: int) -> np.ndarray:
        undecided = undecided_rows(assessment.inputs)
        rows = super().head(assessment, count + len(undecided))
        return rows[~np.isin(rows, undecided)][:count]

    def suggested(self, standing: Standing) -> sparse.csr_array:
        """None, so that no guess can pass for an inclusion."""
        return sparse.csr_array(standing.decided.shape, dtype=bool)

    def figures(self, assessment: Assessment) -> dict[str, Any]:
        progress = assessment.overview.screening()
        return {"screening": progress and asdict(progress)}


def undecided_rows(inputs: RunInputs) -> np.ndarray:
    """Those in dispute or awaiting a second screener."""
    disputed = inputs.documents.filter(disputed=True).values_list("pk", flat=True)
    return inputs.rows_of([*disputed, *inputs.project.assignments.values_list("document", flat=True)])


def chosen_by_people(project: Project) -> list[int]:
    """The documents whose first answer did not come through the queue, and so says nothing of the rest."""
    given = project.reviews.filter(withdrawn_at=None)
    unqueued = given.filter(Q(batch=LOOKED_UP) | ~Q(kind__in=[Review.Kind.REVIEW, Review.Kind.SIMULATED]))
    marked = dict(unqueued.order_by("-pk").values_list("document", "pk"))
    reviews = given.filter(document__in=unqueued.values("document"))
    first = dict(reviews.order_by("-pk").values_list("document", "pk"))
    return [document for document, review in marked.items() if first.get(document) == review]


def answers_on_arrival(inputs: RunInputs) -> np.ndarray:
    """For each row, how many answers there were when its file came, or it was parted from its duplicates.

    Sent rows all count as the latest did.
    """
    reviewed = inputs.reviewed.filter(example_labels=None)
    arrived = np.full(len(inputs.document_ids), inputs.example_count)
    imports = inputs.project.imports.filter(finished_at__isnull=False, document_count__gt=0)
    for pk, time, is_stream in imports.values_list("pk", "finished_at", "is_stream"):
        own = Document.objects.filter(upload=pk, example_labels=None)
        untouched = own.filter(reviews=None, original=None)
        came = untouched.aggregate(at=Max("changed_at", default=time))["at"] if is_stream else time
        if earlier := reviewed.filter(answered_at__lt=came).count():
            arrived[inputs.rows_of(own.values_list("pk", flat=True))] += earlier
    if parted := list(inputs.project.partings.values_list("document", "at")):
        times = sorted(filter(None, reviewed.values_list("answered_at", flat=True)))
        rows, parted = inputs.with_rows(parted)
        arrived[rows] = [inputs.example_count + bisect_left(times, at) for _, at in parted]
    return arrived
