"""Texts as vectors for screening. The corpus alone fixes them, so they can be kept between fits."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ranking.arrays import Parallel, unit
from ranking.auto.terms import Lexicon
from ranking.features import WIDTH
from ranking.shards import Shard

# The lengths of a text's words and pairs, and of its embedding. Character runs add nothing here.
VIEW_WEIGHTS, MEANING = (0.63, 0.77), 0.45
MOST_TERMS = 500_000


@dataclass(frozen=True, eq=False)
class SearchVectors(Parallel):
    """A matrix in two parts, side by side. `meaning` has no columns where there are no embeddings."""

    terms: sparse.csr_array
    meaning: np.ndarray

    def times(self, weights: np.ndarray) -> np.ndarray:
        split = self.terms.shape[1]
        return self.terms @ weights[:split] + self.meaning @ weights[split:]

    def summed(self, shares: np.ndarray) -> np.ndarray:
        """The rows, added up in these shares."""
        return np.concatenate([self.terms.T @ shares, shares @ self.meaning])

    def squares(self) -> np.ndarray:
        return self.terms.power(2).sum(1) + np.square(self.meaning).sum(1)


@dataclass(frozen=True, eq=False)
class SearchSpace:
    """`centre` is the mean embedding, or empty if there are none."""

    lexicon: Lexicon
    centre: np.ndarray

    @classmethod
    def of(cls, shards: Iterable[Shard]) -> Self:
        """From every document, as a rare term may be all that marks the relevant ones."""
        frequency, size, sums, embedded = np.zeros(2 * WIDTH, int), 0, [], 0
        for shard in shards:
            views = shard.features.words, shard.features.pairs
            frequency += np.concatenate([np.bincount(view.indices, minlength=WIDTH) for view in views])
            size += len(shard)
            if shard.embeddings is not None:
                sums.append(shard.embeddings.sum(0, dtype=np.float32))
                embedded += int(shard.embeddings.any(1).sum())
        # Shrunk, or two texts alone would become opposites.
        centre = np.sum(sums, axis=0) / np.float32(embedded + 10) if sums else np.zeros(0, np.float32)
        return cls(Lexicon.counted(frequency, size, MOST_TERMS), centre)

    def place(self, shard: Shard) -> SearchVectors:
        """A text without an embedding is taken to mean nothing unusual."""
        meaning = np.zeros((len(shard), len(self.centre)), np.float32)
        if self.centre.size and shard.embeddings is not None:
            meaning = MEANING * unit(shard.embeddings - self.centre)
        return SearchVectors(self.lexicon.encode(shard.features, VIEW_WEIGHTS), meaning)
