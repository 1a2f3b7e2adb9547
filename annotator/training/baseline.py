"""Each document's first suggestion, whose error is the E(0) of the ER(n) curve."""

import io
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from annotator.training.assessment import Assessment
from annotator.training.inputs import RunInputs
from annotator.training.models import Baseline
from corpus.models import SourceAnswer
from ranking import storage


@dataclass(frozen=True)
class FirstLabels:
    """`labels` is bool (documents, labels). Stored by id, as rows and columns change from run to run."""

    document_ids: np.ndarray
    label_ids: np.ndarray
    labels: sparse.csr_array


of_runs: WeakKeyDictionary[RunInputs, sparse.csr_array] = WeakKeyDictionary()


def first_suggestions(assessment: Assessment) -> sparse.csr_array:
    """Bool, shaped like the standing's labels. Until the first review, a newer model replaces them."""
    inputs, standing = assessment.inputs, assessment.standing
    if inputs not in of_runs:
        has_begun = len(standing.waiting) < len(standing.pool)
        stored = Baseline.objects.filter(project=inputs.project).first() if has_begun else None
        rows, columns, is_new = recall(inputs, stored)
        labels = as_matrix(rows, columns, standing.scores.shape)
        if is_new.any():
            labels += suggestions_for(assessment, is_new)
            file = io.BytesIO()
            storage.save(FirstLabels(inputs.document_ids, inputs.label_ids, labels), file)
            Baseline(project=inputs.project, labels=file.getvalue()).save()
        of_runs[inputs] = labels
    return of_runs[inputs]


def recall(inputs: RunInputs, stored: Baseline | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The stored cells as this run's rows and columns, and which of its rows have none stored."""
    if stored is None:
        return np.zeros(0, int), np.zeros(0, int), np.ones(len(inputs.document_ids), bool)
    first = storage.load(FirstLabels, io.BytesIO(stored.labels))
    rows, columns = first.labels.nonzero()
    columns = np.array([inputs.columns.get(pk, -1) for pk in first.label_ids.tolist()], int)[columns]
    remains = np.isin(first.document_ids, inputs.document_ids)[rows] & (columns >= 0)
    is_new = ~np.isin(inputs.document_ids, first.document_ids)
    return inputs.rows_of(first.document_ids[rows[remains]]), columns[remains], is_new


def suggestions_for(assessment: Assessment, wanted: np.ndarray) -> sparse.csr_array:
    """In the `wanted` rows, the imported suggestion where there is one, else our own."""
    inputs, standing = assessment.inputs, assessment.standing
    ours, cells = wanted.copy(), []
    imported = SourceAnswer.objects.filter(document__in=inputs.documents.values("pk"))
    for pk, labels in imported.values_list("document", "labels").iterator(5_000):
        if wanted[row := inputs.rows_of(pk)] and ours[row]:
            ours[row] = False
            cells += [(row, inputs.columns[label]) for label in labels if label in inputs.columns]
    # A document answered before it was ever ranked takes the model's held-out view.
    waits = np.isin(np.arange(len(wanted)), standing.waiting)
    own = standing.decided.multiply((ours & waits)[:, None])
    held_out = (standing.scores.kept > 0.5).multiply((ours & ~waits)[:, None])
    rows, columns = np.array(cells, int).reshape(-1, 2).T
    return as_matrix(rows, columns, standing.scores.shape) + own + held_out


def as_matrix(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape)
