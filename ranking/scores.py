"""Probabilities for every document and label, kept small enough for a million documents."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ranking.arrays import Parallel, row_slices, to_cells, with_values
from ranking.problem import Rows

FLOOR = 1e-4
LIKELY = 0.05
KEPT = 16
CELLS = 8_000_000


def affordable(documents: int) -> int:
    """How many probabilities to keep for each document. Under macro, a rare label's small ones matter."""
    return max(CELLS // max(documents, 1), KEPT)


@dataclass(frozen=True, eq=False)
class Scores(Parallel):
    """`kept` is float32 (documents, labels) and holds each document's larger probabilities.

    `rest` is float32 (documents,): the mean probability of the labels left out of that row, which each
    of them is taken to have. A row's total is therefore exact.
    """

    kept: sparse.csr_array
    rest: np.ndarray

    @classmethod
    def of(cls, probabilities: np.ndarray, most: int = KEPT) -> Self:
        """From a dense block. Keeps a row's `most` largest that reach FLOOR, and all that are likely."""
        p = np.asarray(probabilities, np.float32)
        keep = p >= FLOOR
        if p.shape[1] > most:
            keep &= (p > np.partition(p, -most - 1)[:, -most - 1, None]) | (p >= LIKELY)
        counts = keep.sum(1)
        rest = np.where(keep, 0, p).sum(1) / np.maximum(p.shape[1] - counts, 1)
        bounds = np.concatenate([[0], np.cumsum(counts)]).astype(np.int32)
        kept = sparse.csr_array((p[keep], np.nonzero(keep)[1].astype(np.int32), bounds), p.shape)
        return cls(kept, rest.astype(np.float32))

    @classmethod
    def by_rows(cls, part: Callable[[slice], np.ndarray], shape: tuple[int, ...], most: int = KEPT) -> Self:
        """From a table too large to hold at once, of which `part` gives any run of rows."""
        return cls.concatenate([cls.of(part(rows), most) for rows in row_slices(shape)])

    @property
    def shape(self) -> tuple[int, int]:
        return self.kept.shape

    def dense(self, rows: slice | Rows = slice(None)) -> np.ndarray:
        """Probabilities, float32 (len(rows), labels)."""
        part = self[rows if isinstance(rows, slice) else np.asarray(rows, np.int64)]
        p = np.repeat(part.rest[:, None], self.shape[1], 1)
        p[to_cells(part.kept, np.arange(len(p))), part.kept.indices] = part.kept.data
        return p

    def excess(self) -> sparse.csr_array:
        """`kept` less each row's `rest`: the probabilities are `excess() + rest[:, None]`."""
        return with_values(self.kept, self.kept.data - to_cells(self.kept, self.rest))

    def doubt(self) -> np.ndarray:
        """The variance of each document's number of wrong labels, (documents,)."""
        return self.variances().sum(1)

    def variances(self) -> sparse.csr_array:
        return with_values(self.kept, self.kept.data * (1 - self.kept.data))

    def totals(self) -> np.ndarray:
        """The expected number of documents of each label, float64 (labels,)."""
        excess = self.excess()
        return np.bincount(excess.indices, excess.data, self.shape[1]) + self.rest.sum(dtype=np.float64)
