"""All that the engine knows of a run of consecutive documents, and how to pick rows from many runs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ranking.features import Features
from ranking.suggestions import Suggestions, concatenate_sources


@dataclass(frozen=True, eq=False)
class Shard:
    """`embeddings` is (documents, dimensions), with zeros for a text that has no vector yet.

    `columns` is as from `ranking.columns.encode`. Either is used only if every shard has it.
    """

    features: Features
    embeddings: np.ndarray | None = None
    sources: tuple[Suggestions, ...] = ()
    columns: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.features)

    def __getitem__(self, rows: slice | np.ndarray) -> Self:
        return type(self)(
            self.features[rows],
            None if self.embeddings is None else self.embeddings[rows],
            tuple(source[rows] for source in self.sources),
            None if self.columns is None else self.columns[rows],
        )

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        return cls(
            Features.concatenate([part.features for part in parts]),
            joined([part.embeddings for part in [part for part in parts if len(part)] or parts]),
            concatenate_sources([(len(part), part.sources) for part in parts]),
            joined([part.columns for part in parts]),
        )


def joined(parts: Sequence[np.ndarray | None]) -> np.ndarray | None:
    there = [part for part in parts if part is not None]
    return np.concatenate(there) if len(there) == len(parts) else None


def gather(shards: Iterable[Shard], rows: np.ndarray) -> Shard:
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
