"""Every document's suggestion as last published, for exports and for pages that list documents."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from annotator.training import artefacts
from annotator.training.models import ranking_of
from annotator.training.requests import request_refresh
from corpus.errors import Refusal
from corpus.fields import LabelIds
from corpus.models import Project


@dataclass(frozen=True, eq=False)
class Suggested:
    """Cells `bounds[row]:bounds[row + 1]` are the row's likely or suggested labels.

    `label_ids`, `chances` and `chosen` are parallel, one entry a cell. `document_ids` ascend.
    Where the project optimises profit, `accepted` marks the rows that stay with the machine, and `overflow`
    has the ids of the hard documents that the queue's head has no room for. Otherwise both are empty.
    """

    document_ids: np.ndarray
    bounds: np.ndarray
    label_ids: np.ndarray
    chances: np.ndarray
    chosen: np.ndarray
    accepted: np.ndarray
    overflow: np.ndarray

    def of(self, document_id: int) -> tuple[LabelIds, dict[int, float]] | None:
        """The suggested labels and the likely labels' probabilities; None for a document not yet ranked."""
        if (row := self._row(document_id)) is None:
            return None
        cells = slice(self.bounds[row], self.bounds[row + 1])
        labels = self.label_ids[cells]
        chances = dict(zip(labels.tolist(), self.chances[cells].tolist(), strict=True))
        return tuple(labels[self.chosen[cells]].tolist()), chances

    def is_accepted(self, document_id: int) -> bool | None:
        """Whether a waiting document is easy, and so accepted from the machine; None if it was not routed."""
        row = self._row(document_id) if len(self.accepted) else None
        return None if row is None else bool(self.accepted[row])

    def _row(self, document_id: int) -> int | None:
        row = int(self.document_ids.searchsorted(document_id))
        return row if row < len(self.document_ids) and self.document_ids[row] == document_id else None

    def documents_with(self, label_ids: list[int]) -> np.ndarray:
        """The ids of the documents for which any of these labels is suggested."""
        cells = np.flatnonzero(self.chosen & np.isin(self.label_ids, label_ids))
        return self.document_ids[np.unique(self.bounds.searchsorted(cells, "right") - 1)]


NOTHING: Any = np.zeros(0, np.int64)


def published_suggestions(project: Project) -> Suggested:
    if not (serial := ranking_of(project).serial):
        return Suggested(NOTHING, NOTHING, NOTHING, NOTHING, NOTHING.astype(bool), NOTHING, NOTHING)
    try:
        return artefacts.remembered(project, f"suggestions-{serial}", Suggested)
    except artefacts.ArtefactMissing as error:
        request_refresh(project)
        raise Refusal("The suggestions are being rebuilt. Try again in a moment.") from error
