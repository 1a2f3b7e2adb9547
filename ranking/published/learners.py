"""The papers' linear SVM and naive Bayes, from word counts to plain arrays.

A Learner takes documents (n, words), one label (n,), and subsets (n, k) that each mark documents to learn
from, with both classes among them. It returns k classifiers.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class Linear:
    """Classifiers side by side: float32 weights (words, classifiers) and bias (classifiers,)."""

    weights: np.ndarray
    bias: np.ndarray

    def margins(self, x: csr_array) -> np.ndarray:
        """(documents, classifiers); positive means yes, and further from 0 means surer."""
        return x @ self.weights + self.bias


Learner = Callable[[csr_array, np.ndarray, np.ndarray], Linear]


def naive_bayes(counts: csr_array, labels: np.ndarray, subsets: np.ndarray | None = None) -> Linear:
    """Multinomial naive Bayes with add-one smoothing. Margins are log odds.

    It is a Learner; without `subsets`, it fits each column of `labels` on every document. Words that no
    document has carry no weight. A column with one class only always gets that class.
    """
    labels = labels[:, None] if labels.ndim == 1 else labels
    yes, no = (labels, ~labels) if subsets is None else (labels & subsets, ~labels & subsets)
    inside, outside = (counts.T @ side.astype(np.float32) for side in (yes, no))
    used = np.flatnonzero(np.bincount(counts.indices))
    inside, outside = inside[used].astype(np.float64), outside[used].astype(np.float64)
    seen = (inside + outside > 0) & yes.any(axis=0) & no.any(axis=0)

    def log_shares(words: np.ndarray) -> np.ndarray:
        return np.log((words + 1) / np.maximum((words + seen).sum(axis=0), 1))

    weights = np.zeros((counts.shape[1], yes.shape[1]), np.float32)
    weights[used] = (log_shares(inside) - log_shares(outside)) * seen
    odds = np.maximum(yes.sum(axis=0), 0.5) / np.maximum(no.sum(axis=0), 0.5)
    return Linear(weights, np.log(odds, dtype=np.float32))


def svm(x: csr_array, label: np.ndarray, subsets: np.ndarray) -> Linear:
    """The Learner of linear SVMs with C = 1."""
    # Imported here, as scikit-learn takes a second to load and serving a document has no use for it.
    from sklearn import config_context
    from sklearn.svm import LinearSVC

    with config_context(assume_finite=True, skip_parameter_validation=True):
        # 0.1 is LIBLINEAR's own tolerance for this solver. Documents of weight 0 are left out.
        fits = [LinearSVC(dual=True, tol=0.1, random_state=0).fit(x, label, subset) for subset in subsets.T]
    weights = np.column_stack([fit.coef_[0] for fit in fits]).astype(np.float32)
    return Linear(weights, np.array([fit.intercept_[0] for fit in fits], np.float32))
