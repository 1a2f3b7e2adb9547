"""What a project remembers between refreshes, because no later model could rebuild it.

It is kept by ids, as rows and columns change when documents and labels come and go.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ranking.arrays import marked


@dataclass(frozen=True, eq=False)
class Keys:
    """The lasting ids of the rows, ascending, and of the columns.

    `columns` gives the column of every label id that still counts, those of merged labels included.
    """

    document_ids: np.ndarray
    label_ids: np.ndarray
    columns: Mapping[int, int]

    @classmethod
    def counted(cls, documents: int, labels: int) -> Self:
        """For a corpus that grows only at its ends."""
        return cls(np.arange(documents), np.arange(labels), dict(enumerate(range(labels))))

    def rows_of(self, document_ids: np.ndarray) -> np.ndarray:
        """The row of each, or -1 for one that is gone."""
        rows = np.searchsorted(self.document_ids, document_ids)
        return np.where(np.append(self.document_ids, -1)[rows] == document_ids, rows, -1)

    def columns_of(self, label_ids: np.ndarray) -> np.ndarray:
        """The column of each, or -1 for one that is gone."""
        return np.array([self.columns.get(key, -1) for key in label_ids.tolist()], int)


@dataclass(frozen=True, eq=False)
class KeptLabels:
    """`labels` is bool (documents, labels)."""

    document_ids: np.ndarray
    label_ids: np.ndarray
    labels: sparse.csr_array

    def recall(self, keys: Keys) -> tuple[sparse.csr_array, np.ndarray]:
        """`labels` in today's rows and columns, and which of today's rows it has nothing for."""
        shape = len(keys.document_ids), len(keys.label_ids)
        if np.array_equal(self.document_ids, keys.document_ids) and np.array_equal(
            self.label_ids, keys.label_ids
        ):
            return self.labels, np.zeros(shape[0], bool)
        moved, (rows, columns) = keys.rows_of(self.document_ids), self.labels.nonzero()
        rows, columns = moved[rows], keys.columns_of(self.label_ids)[columns]
        remains, is_new = (rows >= 0) & (columns >= 0), np.ones(shape[0], bool)
        is_new[moved[moved >= 0]] = False
        return marked(rows[remains], columns[remains], shape), is_new


@dataclass(frozen=True, eq=False)
class Journal:
    """The spot checks, made and on offer. `chances` has the chance with which each was drawn.

    `places` has an offer's place in the queue. It is negative for one that somebody has taken up.
    `answered` is the number of answers that there were.
    """

    document_ids: np.ndarray
    chances: np.ndarray
    places: np.ndarray
    answered: int
