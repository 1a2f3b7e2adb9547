"""All that the engine knows of a run of consecutive documents, and how to pick rows from many runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ranking.features import Features
from ranking.suggestions import Suggestions, concatenate_sources


@dataclass(frozen=True, eq=False)
class Shard:
    """`embeddings` is (documents, dimensions). They are used only if every shard has them."""

    features: Features
    embeddings: np.ndarray | None = None
    sources: tuple[Suggestions, ...] = ()

    def __len__(self) -> int:
        return len(self.features)

    def __getitem__(self, rows: slice | np.ndarray) -> Self:
        return type(self)(
            self.features[rows],
            None if self.embeddings is None else self.embeddings[rows],
            tuple(source[rows] for source in self.sources),
        )

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        vectors = [part.embeddings for part in parts if part.embeddings is not None]
        return cls(
            Features.concatenate([part.features for part in parts]),
            np.concatenate(vectors) if len(vectors) == len(parts) else None,
            concatenate_sources([(len(part), part.sources) for part in parts]),
        )


def gather(shards: Sequence[Shard], rows: np.ndarray) -> Shard:
    """The given rows of the whole corpus, in the order given. Each shard is loaded once."""
    order = np.argsort(rows, kind="stable")
    ascending, parts, first = rows[order], [], 0
    for shard in shards:
        low, high = np.searchsorted(ascending, [first, first + len(shard)])
        parts.append(shard[ascending[low:high] - first])
        first += len(shard)
    if len(rows) and not 0 <= ascending[0] <= ascending[-1] < first:
        raise ValueError(f"Rows must be between 0 and {first - 1}")
    return Shard.concatenate(parts)[np.argsort(order)]
