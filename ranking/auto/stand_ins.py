"""Vectors guessed from terms, for the texts that have yet to be embedded.

Those that have been show what each term means. That needs no answers, so thousands of texts teach it.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ranking.arrays import unit
from ranking.auto.linear import LinearWeights
from ranking.auto.ridge import Ridge, gram
from ranking.auto.terms import Lexicon
from ranking.shards import Shard, gather

TEACHERS = 6500  # Texts at most, as the fit is cubic in them.
TERMS = 60_000
PENALTY = 0.05


@dataclass(frozen=True, eq=False)
class StandIns:
    lexicon: Lexicon
    mean: np.ndarray
    weights: LinearWeights

    @classmethod
    def fit(cls, embedded: Shard) -> Self:
        assert embedded.embeddings is not None
        lexicon = Lexicon.of(embedded.features, embedded.features[:1], TERMS)
        x, vectors = lexicon.encode(embedded.features), embedded.embeddings.astype(np.float32)
        mean = vectors.mean(0)
        dual = Ridge(gram(x), PENALTY).solve(vectors - mean)
        return cls(lexicon, mean, LinearWeights.of([x], [dual], x.shape[1]))

    def fill(self, shard: Shard) -> Shard:
        vectors = np.array(self._padded(shard).embeddings)
        lacking = np.flatnonzero(~vectors.any(1))
        vectors[lacking] = unit(self.mean + self.weights.scores(self.lexicon.encode(shard.features[lacking])))
        return replace(shard, embeddings=vectors)

    def gather(self, shards: Iterable[Shard], rows: np.ndarray) -> Shard:
        """Those rows of the corpus, each with a vector."""
        return self.fill(gather(map(self._padded, shards), rows))

    def _padded(self, shard: Shard) -> Shard:
        """With zeros, if it has no vectors at all."""
        if shard.embeddings is not None:
            return shard
        return replace(shard, embeddings=np.zeros((len(shard), len(self.mean)), np.float16))
