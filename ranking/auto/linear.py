"""The weights of terms for labels, kept in whichever form is the smaller."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Self

import numpy as np
from scipy import sparse


@dataclass(frozen=True, eq=False)
class LinearWeights:
    """The matrix (terms, columns) that is `texts.T @ values`, or `values` itself if there are no `texts`.

    Only the rows of the `written_out` commonest terms are multiplied out, when they are first needed.
    """

    texts: sparse.csr_array | None
    values: np.ndarray
    written_out: int

    @classmethod
    def of(cls, blocks: Sequence[sparse.csr_array], duals: Sequence[np.ndarray], written_out: int) -> Self:
        """From each block of texts, and its dual coefficients."""
        factored = sum(2 * x.nnz + dual.size for x, dual in zip(blocks, duals, strict=True))
        if factored < blocks[0].shape[1] * duals[0].shape[1]:
            return cls(sparse.vstack(blocks, "csr"), np.vstack(duals), written_out)
        products = (x.T @ dual for x, dual in zip(blocks, duals, strict=True))
        return cls(None, reduce(np.add, products), written_out)

    def scores(self, x: sparse.csr_array) -> np.ndarray:
        """`x` times the matrix."""
        common, weights, rare = self._parts
        if rare is None:
            return x @ weights
        return x[:, common].toarray() @ weights + (x @ rare).toarray() @ self.values

    @cached_property
    def _parts(self) -> tuple[np.ndarray | None, np.ndarray, sparse.csr_array | None]:
        """The common terms, their weights, and the other terms' texts as (terms, texts)."""
        texts = self.texts
        if texts is None or self.written_out >= texts.shape[1]:
            return None, self.values if texts is None else texts.T @ self.values, None
        frequency = np.bincount(texts.indices, minlength=texts.shape[1])
        common = np.sort(np.argsort(-frequency, kind="stable")[: self.written_out])
        rare = texts.copy()
        rare.data[np.isin(rare.indices, common)] = 0
        rare.eliminate_zeros()
        return common, texts[:, common].T @ self.values, rare.T.tocsr()
