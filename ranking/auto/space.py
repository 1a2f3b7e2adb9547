"""Texts as vectors, in ways that are fixed by the corpus alone and never by an answer."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ranking.arrays import Parallel, slices, unit, with_values
from ranking.auto.terms import VIEW_WEIGHTS, Lexicon
from ranking.features import WIDTH, Features
from ranking.shards import Shard

NEIGHBOURS = 8
OWN = 0.5
LANDMARKS = 5000
ROWS_AT_ONCE = 1000
WEIGHTS_AT_MOST = 12_000_000  # Terms times labels, which is the size of each linear model.
MOST_TOGETHER = 1_000  # With more labels than this, a panel of experts shares them.
PANEL_TERMS = 200_000  # It never writes its weights out, and rare terms are all that tells so many apart.


@dataclass(frozen=True, eq=False)
class Points(Parallel):
    """`terms` is TF-IDF. `meaning` is the centred embedding, and `context` that drawn towards its
    neighbours' in the corpus. Both are unit vectors, and have no columns where there are no embeddings.
    """

    terms: sparse.csr_array
    meaning: np.ndarray
    context: np.ndarray
    spelt: int  # How many leading terms are words or pairs.

    def __len__(self) -> int:
        return len(self.meaning)

    def leading(self, count: int) -> "Points":
        """`self[:count]` without the copy, which at 100,000 texts is half a gigabyte."""
        x, end = self.terms, self.terms.indptr[count]
        terms = sparse.csr_array((x.data[:end], x.indices[:end], x.indptr[: count + 1]), (count, x.shape[1]))
        return Points(terms, self.meaning[:count], self.context[:count], self.spelt)


@dataclass(frozen=True, eq=False)
class Space:
    """`landmarks` are the centred embeddings of a sample of the corpus."""

    vocabulary: Lexicon
    centre: np.ndarray
    landmarks: np.ndarray

    @classmethod
    def of(cls, sample: Shard, names: Features) -> Self:
        limit = max(WEIGHTS_AT_MOST // len(names), 30_000) if len(names) <= MOST_TOGETHER else PANEL_TERMS
        vocabulary = Lexicon.of(sample.features, names, limit)
        if sample.embeddings is None or not len(sample):
            return cls(vocabulary, np.zeros(0, np.float32), np.zeros((0, 0), np.float32))
        vectors = sample.embeddings[:: -(-len(sample) // LANDMARKS)].astype(np.float32)
        centre = vectors.sum(0) / (len(vectors) + 10)  # Shrunk, or two texts alone would become opposites.
        return cls(vocabulary, centre, unit(vectors - centre))

    def place(self, shard: Shard) -> Points:
        terms = self.vocabulary.encode(shard.features)
        spelt = int(np.searchsorted(self.vocabulary.columns, 2 * WIDTH))
        if not self.centre.size:
            nothing = np.zeros((len(shard), 0), np.float32)
            return Points(terms, nothing, nothing, spelt)
        if shard.embeddings is None:
            raise ValueError("The model was fitted with embeddings, and this shard has none")
        meaning = unit(shard.embeddings - self.centre)
        context, count = OWN * meaning, min(NEIGHBOURS, len(self.landmarks) // 50 + 1)
        for rows in slices(len(shard), ROWS_AT_ONCE):
            context[rows] += self.landmarks[_nearest(meaning[rows] @ self.landmarks.T, count)].mean(1)
        return Points(terms, meaning, unit(context), spelt)


@dataclass(frozen=True, eq=False)
class Names:
    """The labels' names and descriptions as `points`, with the mean and spread of texts' likeness to each."""

    points: Points
    words: sparse.csr_array
    runs: sparse.csr_array
    mean: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, space: Space, names: Shard) -> Self:
        if names.embeddings is None:
            names = Shard(names.features, np.tile(space.centre, (len(names), 1)))
        points = space.place(names)
        view = space.vocabulary.columns[points.terms.indices] // WIDTH
        words, runs = (
            with_values(points.terms, points.terms.data * (view == i) / VIEW_WEIGHTS[i]).T.tocsr()
            for i in (0, 2)
        )
        words.eliminate_zeros()
        runs.eliminate_zeros()
        likeness = space.landmarks @ points.meaning.T if space.centre.size else np.zeros((1, len(names)))
        return cls(points, words, runs, likeness.mean(0), likeness.std(0) + 0.01)

    def match(self, points: Points) -> dict[str, np.ndarray]:
        """How well each text matches each name, (texts, labels)."""
        found = {
            "words": (points.terms @ self.words).toarray(),
            "runs": (points.terms @ self.runs).toarray(),
            "share": (with_values(points.terms, 1) @ self.words.power(2)).toarray(),
        }
        if points.meaning.shape[1]:
            found["cosine"] = points.meaning @ self.points.meaning.T
            found["likeness"] = (found["cosine"] - self.mean) / self.spread / 3
        return found


def _nearest(likeness: np.ndarray, count: int) -> np.ndarray:
    """The columns of each row's `count` largest values, which it overwrites. Faster than a partition."""
    found = np.empty((len(likeness), count), np.intp)
    for place in range(count):
        found[:, place] = likeness.argmax(1)
        likeness[np.arange(len(found)), found[:, place]] = -np.inf
    return found
