"""Ridge regression, which gives every text an exact leave-one-out score from one fit."""

import numpy as np
from scipy import sparse
from scipy.linalg import blas, lapack

from ranking.arrays import slices
from ranking.auto.priors import MANY

PENALTY = 0.3
ONE_QUESTION_PENALTY = 0.5
MOST_LENIENT = 5


class Ridge:
    """The system of a float32 `kernel`, which it overwrites, with a `penalty` for each row or for all."""

    def __init__(self, kernel: np.ndarray, penalty: np.ndarray | float) -> None:
        kernel[np.diag_indices_from(kernel)] += penalty
        self._penalty = penalty
        # LAPACK itself, as SciPy's wrappers take half as long again. The transpose spares it a copy.
        self._factor, failed = lapack.spotrf(kernel.T, lower=True, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("The texts' kernel is not positive definite")

    def solve(self, targets: np.ndarray) -> np.ndarray:
        """The coefficients, shaped like `targets`."""
        return lapack.spotrs(self._factor, targets, lower=True)[0] if targets.size else targets

    def leave_one_out(self, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The coefficients, and how much of each fitted score is owed to the row's own target.

        The score less that part is the leave-one-out score. This uses the system up.
        """
        root = lapack.strtri(self._factor, lower=True, overwrite_c=True)[0]
        dual = blas.strmm(1, root, blas.strmm(1, root, targets, lower=True), lower=True, trans_a=True)
        return dual, dual * (1 / np.einsum("ij,ij->j", root, root) - self._penalty)[:, None]


def gram(x: sparse.csr_array) -> np.ndarray:
    """x xᵀ, dense. Common terms go through BLAS, which is far faster for them than a sparse product."""
    frequency = np.bincount(x.indices, minlength=x.shape[1])
    common = frequency > max(x.shape[0] / 32, 20)
    dense, rare = x[:, np.flatnonzero(common)].toarray(), x[:, np.flatnonzero(~common & (frequency > 0))]
    kernel = dense @ dense.T
    by_term = rare.T.tocsr()
    for rows in slices(len(kernel), 1000):
        kernel[rows] += (rare[rows] @ by_term).toarray()
    return kernel


def penalties(labels: np.ndarray) -> np.ndarray:
    """Each text's penalty. Texts of a plentiful kind are fitted more loosely, so rare labels weigh more."""
    classes = np.column_stack([labels, ~labels.any(1)])
    sizes = classes.sum(0)
    rarest = np.where(classes, sizes.astype(np.float32), np.inf).min(1)
    typical = np.quantile(sizes[sizes > 0], 0.5, method="lower")
    least = PENALTY if labels.shape[1] >= MANY else ONE_QUESTION_PENALTY
    return least * np.sqrt(rarest / typical).clip(1, MOST_LENIENT)


def solve(
    kernel: np.ndarray, penalty: np.ndarray, targets: np.ndarray, known: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`Ridge.leave_one_out`, where a label learns from the rows in which it is `known`.

    Labels known in about as many rows share a fit.
    """
    coefficients, own = np.zeros(targets.shape, np.float32), np.zeros(targets.shape, np.float32)
    tiers = np.ceil(2 * np.log2(len(known) / known.sum(0).clip(1)))
    for tier in np.unique(tiers):
        columns = np.flatnonzero(tiers == tier)
        rows = np.flatnonzero(known[:, columns].all(1) | targets[:, columns].any(1))
        if len(rows):
            matrix = kernel.copy() if len(rows) == len(kernel) else kernel[np.ix_(rows, rows)]
            cells = np.ix_(rows, columns)
            coefficients[cells], own[cells] = Ridge(matrix, penalty[rows]).leave_one_out(targets[cells])
    return coefficients, own
