"""Fitting the papers' learners: a classifier for each label over single words, calibrated on ten folds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ranking.arrays import to_cells
from ranking.problem import Answers, Method, Scheme
from ranking.published.boosting import mp_boost
from ranking.published.calibration import Calibration, calibrate, deal_folds, forced_margins, training_subsets
from ranking.published.learners import Learner, Linear, naive_bayes, svm
from ranking.scores import Scores
from ranking.shards import Shard, gather

LEARNERS: dict[str, tuple[Learner, str]] = {
    "svm": (svm, "tf-idf"),
    "mp-boost": (mp_boost, "presence"),
    "naive-bayes": (naive_bayes, "counts"),
}
MOST_WEIGHTS = 25_000_000  # words x labels: a model stays under 100 MB
MANY_DOCUMENTS = 1000  # From here on, a word that only one of them has is dropped.


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The `columns` of the word counts that a learner sees, as "counts", "presence" or "tf-idf"."""

    columns: np.ndarray
    idf: np.ndarray
    weighting: str

    @classmethod
    def of(cls, counts: csr_array, weighting: str, most: int | None = None) -> Self:
        """The `most` commonest words of these documents. It is never empty."""
        documents = np.bincount(counts.indices, minlength=1)
        found = np.flatnonzero(documents >= (2 if counts.shape[0] >= MANY_DOCUMENTS else 1))
        columns = np.union1d(found[np.argsort(-documents[found], kind="stable")[:most]], [0])
        idf = 1 + np.log((1 + counts.shape[0]) / (1 + documents[columns]), dtype=np.float32)
        return cls(columns, idf, weighting)

    def weigh(self, counts: csr_array) -> csr_array:
        """Float32 (documents, len(columns)). Tf-idf is logarithmic in the count, and of unit length."""
        x = counts[:, self.columns].astype(np.float32)
        if self.weighting == "presence":
            x.data[:] = 1
        elif self.weighting == "tf-idf":
            x.data = (1 + np.log(x.data)) * self.idf[x.indices]
            x.data /= to_cells(x, np.sqrt(x.power(2).sum(axis=1)))
        # LIBLINEAR takes 32-bit indices only.
        return csr_array((x.data, x.indices.astype(np.int32), x.indptr.astype(np.int32)), x.shape)


@dataclass(frozen=True, eq=False)
class TalkScorer:
    vocabulary: Vocabulary
    classifiers: Linear
    calibration: Calibration

    def probabilities(self, shard: Shard) -> np.ndarray:
        x = self.vocabulary.weigh(shard.features.words)
        return self.calibration.probabilities(self.classifiers.margins(x))


def learn_as_published(
    shards: Sequence[Shard],
    answers: Answers,
    scheme: Scheme,
    method: Method,
    copies: np.ndarray | None,
    progress: Callable[[float], object],
) -> tuple[TalkScorer, Scores]:
    """The scorer of `method.learner`, and held-out probabilities for the answers' rows."""
    learner, weighting = LEARNERS[method.learner]
    counts, label_count = gather(shards, answers.rows).features.words, len(scheme.names)
    vocabulary = Vocabulary.of(counts, weighting, MOST_WEIGHTS // max(label_count, 1))
    x = vocabulary.weigh(counts)
    folds = deal_folds(answers.rows, copies, method.seed)
    every_subset, known = training_subsets(folds), answers.known

    final = Linear(np.zeros((x.shape[1], label_count), np.float32), np.zeros(label_count, np.float32))
    held_out = np.zeros(answers.labels.shape, np.float32)
    for column, label in enumerate(answers.labels.T):
        subsets = every_subset & known[:, [column]]
        bias = forced_margins(label, subsets).astype(np.float32)
        weights = np.zeros((x.shape[1], len(bias)), np.float32)
        if (learnable := bias == 0).any():
            fitted = learner(x, label, subsets[:, learnable])
            weights[:, learnable], bias[learnable] = fitted.weights, fitted.bias
        held_out[:, column] = Linear(weights, bias).margins(x)[np.arange(len(folds)), folds]
        final.weights[:, column], final.bias[column] = weights[:, -1], bias[-1]
        progress((column + 1) / label_count)
    calibration = calibrate(held_out, answers, scheme, method)
    return TalkScorer(vocabulary, final, calibration), Scores.of(calibration.probabilities(held_out))
