"""What the last refresh knew, kept so that a request can work out shares and scores without a model."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from annotator.training import artefacts
from annotator.training.models import ranking_of
from annotator.training.requests import request_refresh
from corpus.errors import Refusal
from corpus.models import Project
from ranking.history import Keys
from ranking.scores import Scores
from ranking.standing import Standing

MANY_CELLS, FLOOR = 2_000_000, 0.01


class NotReady(Refusal):
    """Trying again shortly will help."""


@dataclass(frozen=True, eq=False)
class StoredStanding:
    """The ids name the standing's rows and columns."""

    document_ids: np.ndarray
    label_ids: np.ndarray
    standing: Standing

    @classmethod
    def of(cls, keys: Keys, standing: Standing) -> Self:
        """Without the order, the sources' probabilities, and in a large project the slightest chances."""
        said = tuple(replace(source, chances=sparse.csr_array((0, 0))) for source in standing.sources)
        slim = replace(standing, scores=thinned(standing), gain=np.zeros(0), priority=None, sources=said)
        return cls(keys.document_ids, keys.label_ids, slim)

    def rows_of(self, document_ids: np.ndarray) -> np.ndarray:
        """Of those that have one."""
        rows = self.document_ids.searchsorted(document_ids).clip(max=len(self.document_ids) - 1)
        return rows[self.document_ids[rows] == document_ids]


def thinned(standing: Standing) -> Scores:
    """Each row's total stays, and so does all of an answered row, on which the corrections rest."""
    scores, kept = standing.scores, standing.scores.kept
    if kept.nnz <= MANY_CELLS:
        return scores
    floors = np.full(scores.shape[0], FLOOR, np.float32)
    floors[standing.answers.rows] = 0
    listed = np.diff(kept.indptr)
    at = np.flatnonzero(kept.data >= np.repeat(floors, listed))
    bounds = at.searchsorted(kept.indptr).astype(kept.indptr.dtype)
    fewer = sparse.csr_array((kept.data[at], kept.indices[at], bounds), kept.shape)
    left = kept.sum(1) - fewer.sum(1) + scores.rest * (scores.shape[1] - listed)
    return Scores(fewer, (left.clip(0) / (scores.shape[1] - np.diff(bounds)).clip(1)).astype(np.float32))


def published_standing(project: Project) -> StoredStanding:
    if not (ranking := ranking_of(project)).document_count:
        raise NotReady("There are no results until the project has documents, labels and a trained model.")
    try:
        return artefacts.remembered(project, f"suggestions-{ranking.serial}-standing", StoredStanding)
    except artefacts.ArtefactMissing as error:
        request_refresh(project)
        raise NotReady("The results are being worked out. Try again in a moment.") from error
