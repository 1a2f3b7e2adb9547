"""Weights for terms (words, pairs and character runs): by rarity, and by what they say of the labels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ranking.arrays import slices, to_cells, with_values
from ranking.auto.priors import MANY
from ranking.features import WIDTH, Features

VIEW_WEIGHTS = np.array([0.58, 0.55, 0.6], np.float32)
FLOOR = 0.4  # The least weight. It is about what one chance meeting of a term and a rare label earns.
ENOUGH = 200  # With one question and fewer texts on its rarer side, the floor rises and rarity alone counts.
ENCODED_AT_ONCE = 10_000  # Texts. The working arrays take three times the room of the result.
DENSE_AT_MOST = 16_000_000
SHARPNESS = 8  # Sums of this power stand in for a maximum, as one text's part in a sum can be taken out.


@dataclass(frozen=True, eq=False)
class Lexicon:
    """`columns` are the terms kept, ascending, counted through the three views laid side by side."""

    columns: np.ndarray
    idf: np.ndarray

    @classmethod
    def of(cls, features: Features, names: Features, limit: int) -> Self:
        """The `limit` commonest terms that occur twice or more, and those of the labels' names."""
        frequency = np.concatenate([np.bincount(view.indices, minlength=WIDTH) for view in features.views])
        return cls.counted(frequency, len(features), limit, sparse.hstack(names.views, "csr").indices)

    @classmethod
    def counted(cls, frequency: np.ndarray, texts: int, limit: int, named: np.ndarray | None = None) -> Self:
        """The same, from the number of the `texts` that have each term."""
        columns = np.flatnonzero(frequency > 1)
        if len(columns) > limit:
            columns = columns[np.argsort(-frequency[columns], kind="stable")[:limit]]
        columns = np.sort(columns) if named is None else np.union1d(columns, named)
        idf = 1 + np.log((2 + texts) / (1 + frequency[columns]))
        return cls(columns.astype(np.int32), idf.astype(np.float32))

    def encode(self, features: Features, weights: Sequence[float] = tuple(VIEW_WEIGHTS)) -> sparse.csr_array:
        """TF-IDF, float32 (texts, terms). Each view is scaled to the length of its weight, if it has one."""
        if len(features) > ENCODED_AT_ONCE:
            blocks = [self.encode(features[rows], weights) for rows in slices(len(features), ENCODED_AT_ONCE)]
            return sparse.vstack(blocks, "csr")
        bounds = np.searchsorted(self.columns, WIDTH * np.arange(len(VIEW_WEIGHTS) + 1))
        parts = []
        for i, view in enumerate(features.views[: len(weights)]):
            span = slice(bounds[i], bounds[i + 1])
            counts = view[:, self.columns[span] - i * WIDTH]
            values = (1 + np.log(counts.data, dtype=np.float32)) * self.idf[span][counts.indices]
            parts.append(unit_rows(counts, values, weights[i]))
        return sparse.hstack(parts, "csr")


@dataclass(frozen=True, eq=False)
class TermWeights:
    """`weights` (terms,) says how strongly a term goes with any label.

    `keywords` (terms, labels) is the share of a term's texts that have the label, to the power SHARPNESS.
    """

    weights: np.ndarray
    keywords: sparse.csr_array

    def weigh(self, x: sparse.csr_array) -> sparse.csr_array:
        return unit_rows(x, x.data * self.weights[x.indices])

    def best_keyword(self, x: sparse.csr_array) -> np.ndarray:
        """Roughly the precision of each text's most telling term for each label, (texts, labels)."""
        return (with_values(x, 1) @ self.keywords).toarray() ** (1 / SHARPNESS)


class TermCounts:
    """How often each term goes with each label, from which any one text's own part can be taken out.

    Weights that had seen a text's label would flatter its held-out score. "No label" counts as a label.
    """

    def __init__(self, x: sparse.csr_array, labels: np.ndarray, spelt: int, floor: float = FLOOR) -> None:
        """Only the first `spelt` terms can be keywords: character runs would repeat their words."""
        classes = _with_none(labels)
        self._sizes = classes.sum(0) + np.float32(0.1)
        self._rates = self._sizes / np.float32(len(labels) + 1)
        self._frequency = np.bincount(x.indices, minlength=x.shape[1]).astype(np.float32)
        self._spelt = spelt
        joint = (classes.T.tocsr() @ with_values(x, 1)).tocoo()
        # A dense table is several times quicker to look up.
        self._joint = joint.toarray() if math.prod(joint.shape) <= DENSE_AT_MOST else joint.tocsr()
        (label, term), count = joint.coords, joint.data
        frequency = self._frequency[term]

        def strengths(frequency: np.ndarray) -> np.ndarray:
            return np.bincount(term, self._strength(count, frequency, label), x.shape[1]) + floor**SHARPNESS

        def keywords(frequency: np.ndarray) -> sparse.csr_array:
            values = _keyword(count, frequency) * (term < spelt)
            at = np.flatnonzero(values)
            return sparse.csr_array((values[at], (term[at], label[at])), joint.shape[::-1])[:, :-1]

        weights = strengths(frequency) ** (1 / SHARPNESS)
        self.terms = TermWeights(weights.astype(np.float32), keywords(frequency))
        # As they would be without one text that has the term and lacks the label.
        self._other_strengths, self._other_keywords = strengths(frequency - 1), keywords(frequency - 1)

    def held_out(self, x: sparse.csr_array, labels: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
        """`terms.weigh` and `terms.best_keyword` for counted texts, each as if it had not been counted."""
        rows, columns = _with_none(labels).nonzero()
        entries = sparse.csr_array((np.arange(x.nnz), x.indices, x.indptr), x.shape)[rows]
        pair = to_cells(entries, np.arange(len(rows)))
        term, label = entries.indices, columns[pair]
        count, frequency = self._joint[label, term], self._frequency[term] - 1

        own = self._strength(count, frequency, label) - self._strength(count - 1, frequency, label)
        strength = self._other_strengths[x.indices] - np.bincount(entries.data, own, x.nnz)
        weights = strength.clip(0).astype(np.float32) ** np.float32(1 / SHARPNESS)

        keyword = np.pad((with_values(x, 1) @ self._other_keywords).toarray(), ((0, 0), (0, 1)))
        keyword[rows, columns] = np.bincount(
            pair, _keyword(count - 1, frequency) * (term < self._spelt), len(rows)
        )
        return unit_rows(x, x.data * weights), keyword[:, :-1] ** (1 / SHARPNESS)

    def _strength(self, count: np.ndarray, frequency: np.ndarray, label: np.ndarray) -> np.ndarray:
        """The excess of texts with both term and label over chance, scaled much as in a chi-squared test."""
        excess = (count - frequency * self._rates[label]).clip(0)
        strength = excess / np.sqrt(frequency + 3) * (self._sizes**-0.25)[label]
        return _sharpen(strength.astype(np.float64))


def cautious_floor(labels: np.ndarray) -> float:
    """The least weight of a term. With one question, it is high until both answers are plentiful."""
    if labels.shape[1] >= MANY:
        return FLOOR
    rarer = len(labels) + 1 - _with_none(labels).sum(0).max()
    return FLOOR * float(max(ENOUGH / rarer, 1))


def unit_rows(x: sparse.csr_array, values: np.ndarray, length: float = 1) -> sparse.csr_array:
    """`with_values`, and each row that is not empty scaled to `length`."""
    norms = np.sqrt(with_values(x, values * values) @ np.ones(x.shape[1], np.float32))
    return with_values(x, values * to_cells(x, length / norms.clip(1e-15)))


def _with_none(labels: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array(np.column_stack([labels, ~labels.any(1)]), dtype=np.float32)


def _keyword(count: np.ndarray, frequency: np.ndarray) -> np.ndarray:
    share = count / (frequency + 1)
    return _sharpen(share * (share > 0.15))


def _sharpen(values: np.ndarray) -> np.ndarray:
    return np.square(np.square(np.square(values)))  # The power SHARPNESS, several times faster.
