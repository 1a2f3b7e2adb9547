"""Naive Bayes over nested folds, by subtracting the left-out folds' word counts from the totals.

It gives what `naive_bayes` would give if fitted anew for each pair of folds: 4,950 fits for 100 folds.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csc_array, csr_array

# The most counts of a word with a label in a fold to hold at once.
BLOCK = 1_000_000


def nested_suggestions(counts: csr_array, labels: np.ndarray, fold: np.ndarray) -> np.ndarray:
    """bool (folds, documents, labels): [k, d] comes from a learner that saw neither fold k nor d's fold.

    So [fold[d], d] is d's plain out-of-fold suggestion.
    """
    folds = int(fold.max()) + 1
    member = csr_array((np.ones(len(fold), np.float32), (fold, np.arange(len(fold)))))
    counts = counts.astype(np.float32)
    words_by_fold = (member @ counts).T.toarray(order="C")
    vocabularies = _vocabularies(words_by_fold > 0)
    pairs = _Pairs.of(counts, labels, fold)
    lengths = counts.sum(axis=1, dtype=np.float64)
    tallies = [
        member @ part for part in (labels, ~labels, labels * lengths[:, None], ~labels * lengths[:, None])
    ]

    suggested = np.zeros((folds, *labels.shape), bool)
    for own, vocabulary in enumerate(vocabularies):
        rows = np.flatnonzero(fold == own)
        words = np.unique(counts[rows].indices)
        x = counts[rows][:, words].tocsc()
        left = _leaving_out(words_by_fold[words], own)
        with_label, without, words_in, words_out = (_leaving_out(tally.T, own) for tally in tallies)
        # An unseen word adds log 1 - log 1 to the sums, so only this term has to leave it out.
        known_words = x @ (left > 0).astype(np.float32)
        margins = known_words[:, None] * np.log((words_out + vocabulary) / (words_in + vocabulary))
        margins += pairs.log_ratios(x, words, left, own)
        margins *= with_label * without > 0
        margins += np.log(np.maximum(with_label, 0.5) / np.maximum(without, 0.5))
        suggested[:, rows] = (margins > 0).transpose(2, 0, 1)
    return suggested


@dataclass(frozen=True, eq=False)
class _Pairs:
    """The pairs of a word and a label that share a document, which are few among all that could.

    `numbers` (words, labels) counts them from 1, and `by_fold` (pairs, folds) has the word's count in each
    fold's documents with the label.
    """

    numbers: csr_array
    by_fold: csr_array

    @classmethod
    def of(cls, counts: csr_array, labels: np.ndarray, fold: np.ndarray) -> Self:
        document, label = np.nonzero(labels)
        folds, shape = int(fold.max()) + 1, (counts.shape[1], labels.shape[1])
        columns = label * folds + fold[document]
        member = csr_array(
            (np.ones(len(label), np.float32), (document, columns)), (len(fold), shape[1] * folds)
        )
        found = (counts.T @ member).tocsr().sorted_indices().tocoo()
        # In this order, a pair's folds are neighbours.
        label, in_fold = np.divmod(found.col, folds)
        starts = np.flatnonzero(np.diff(found.row, prepend=-1) | np.diff(label, prepend=-1))
        return cls(
            csr_array((np.arange(len(starts)) + 1, (found.row[starts], label[starts])), shape),
            csr_array((found.data, in_fold, np.append(starts, found.nnz)), (len(starts), folds)),
        )

    def log_ratios(self, x: csc_array, words: np.ndarray, left: np.ndarray, own: int) -> np.ndarray:
        """(documents, labels, folds): the sum over words of log (count with the label + 1) / (without + 1).

        `x` has the columns `words`, and `left` (words, folds) their counts in the folds that are learnt from.
        """
        documents, label_count = x.shape[0], self.numbers.shape[1]
        found = self.numbers[words].tocoo()
        added = np.zeros((documents * label_count, left.shape[1]), np.float32)
        step = max(1, BLOCK // left.shape[1])
        for start in range(0, found.nnz, step):
            word, label, number = (part[start : start + step] for part in (*found.coords, found.data))
            within, total = _leaving_out(self.by_fold[number - 1].toarray(), own), left[word] + 1
            # Each pair's column of counts goes to the rows of its own label.
            spread = x[:, word]
            rows = spread.indices * label_count + np.repeat(label, np.diff(spread.indptr))
            spread = csc_array((spread.data, rows, spread.indptr), (len(added), len(word)))
            added += spread @ np.log((within + 1) * total / (total - within))
        # A word that never occurs with a label weighs the same against each.
        return added.reshape(documents, label_count, -1) - (x @ np.log1p(left))[:, None]


def _vocabularies(occurs: np.ndarray) -> np.ndarray:
    """(folds, folds): how many words are left without two folds (on the diagonal, one). At least 1."""
    spread = occurs.sum(1)
    only_in_one, in_two = occurs[spread == 1].sum(0), occurs[spread == 2].astype(np.float32)
    lost = only_in_one + only_in_one[:, None] + in_two.T @ in_two
    np.fill_diagonal(lost, only_in_one)
    return np.maximum(np.count_nonzero(spread) - lost, 1)


def _leaving_out(by_fold: np.ndarray, own: int) -> np.ndarray:
    """Along the last axis: the total without fold `own` and without each fold in turn."""
    rest = by_fold.sum(-1, keepdims=True) - by_fold[..., own, None]
    left = rest - by_fold
    left[..., own] = rest[..., 0]
    return left
