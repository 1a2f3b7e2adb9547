"""The labelled documents that read most like a given one, to show beside it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ranking.arrays import slices
from ranking.published.training import Vocabulary
from ranking.shards import Shard, gather

LEAST_SIMILARITY = 0.1
COMMON = 1000  # A word that more labelled documents have finds no candidates, which bounds the search.
CANDIDATES = 30
ROWS_AT_ONCE = 200


def most_similar(
    shards: Sequence[Shard], rows: ArrayLike, labelled: ArrayLike, count: int = 3
) -> list[list[tuple[int, float]]]:
    """For each of `rows`, up to `count` pairs of a row in `labelled` and its similarity, nearest first.

    Similarity is the cosine of the words' tf-idf, from 0.1 to 1. A row is never its own neighbour.
    """
    rows, labelled = np.asarray(rows, np.int64), np.asarray(labelled, np.int64)
    counts = gather(shards, np.concatenate([rows, labelled])).features.words
    x = Vocabulary.of(counts, "tf-idf").weigh(counts)
    queries, known = x[: len(rows)], x[len(rows) :]
    telling = np.flatnonzero(np.bincount(known.indices, minlength=x.shape[1]) <= COMMON)
    index = known[:, telling].T.tocsr()

    result = []
    for some in slices(len(rows), ROWS_AT_ONCE):
        block = queries[some]
        rough = block[:, telling] @ index
        shortlists = []
        for low, high in zip(rough.indptr[:-1], rough.indptr[1:], strict=True):
            keep = min(CANDIDATES + count, high - low)
            best = np.argpartition(-rough.data[low:high], keep - 1)[:keep] if keep else slice(0)
            shortlists.append(np.sort(rough.indices[low:high][best]))
        sizes = list(map(len, shortlists))
        exact = (block[np.repeat(np.arange(len(sizes)), sizes)] * known[np.concatenate(shortlists)]).sum(
            axis=1
        )
        parts = np.split(exact, np.cumsum(sizes)[:-1])
        for row, shortlist, cosines in zip(rows[some], shortlists, parts, strict=True):
            found = labelled[shortlist]
            near = np.flatnonzero((cosines >= LEAST_SIMILARITY) & (found != row))
            near = near[np.argsort(-cosines[near], kind="stable")[:count]]
            result.append([(int(found[i]), round(float(cosines[i]), 3)) for i in near])
    return result
