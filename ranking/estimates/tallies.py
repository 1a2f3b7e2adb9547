"""(Document, label) cells counted by label and by band of probability.

Everything that is estimated works on these tallies, so only this pass grows with the corpus.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ranking.arrays import to_cells
from ranking.scores import Scores

# Bands are one unit of log-odds wide; the first and the last are open.
LOWEST, BANDS = -10, 17
CENTRES = LOWEST + 0.5 + np.arange(BANDS)


@dataclass(frozen=True, eq=False)
class Tally:
    """The number of cells and the sum of their probabilities, each (labels, BANDS)."""

    count: np.ndarray
    mass: np.ndarray

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.count + other.count, self.mass + other.mass)

    def __sub__(self, other: "Tally") -> "Tally":
        return Tally(self.count - other.count, self.mass - other.mass)

    @property
    def log_odds(self) -> np.ndarray:
        """Of each band's mean probability."""
        mean = np.clip(self.mass / np.maximum(self.count, 1e-6), 1e-7, 1 - 1e-4)
        return np.log(mean / (1 - mean))


def tally(scores: Scores, cells: sparse.csr_array | None = None) -> Tally:
    """Of the `cells` that are set (bool, shaped like `scores`), or of all."""
    kept, rest, (documents, labels) = scores.kept, scores.rest, scores.shape
    if cells is None:
        counted = _count(kept.indices, kept.data, labels)
        others = documents - counted.count.sum(1)
        mass = rest.sum(dtype=np.float64) - np.bincount(kept.indices, to_cells(kept, rest), labels)
    else:
        rows, columns = cells.nonzero()
        chance = kept[rows, columns] if len(rows) else np.zeros(0)
        listed = chance > 0
        counted = _count(columns[listed], chance[listed], labels)
        others = np.bincount(columns[~listed], minlength=labels)
        mass = np.bincount(columns[~listed], rest[rows[~listed]], labels)
    # The cells that Scores does not list are the least likely, and share the first band.
    counted.count[:, 0] += others
    counted.mass[:, 0] += mass
    return counted


def sided_tally(scores: Scores, claimed: sparse.csr_array, cells: sparse.csr_array | None = None) -> Tally:
    """With twice the bands: those of the cells that are not `claimed`, then those of the ones that are."""
    yes = tally(scores, claimed if cells is None else claimed * cells)
    no = tally(scores, cells) - yes
    return Tally(np.hstack([no.count, yes.count]), np.hstack([no.mass, yes.mass]))


def _count(columns: np.ndarray, chance: np.ndarray, labels: int) -> Tally:
    bounded = np.clip(chance, np.float32(1e-7), np.float32(1 - 1e-6))
    band = np.clip(np.log(bounded / (1 - bounded)) - LOWEST, 0, BANDS - 1).astype(np.intp)
    band += columns * BANDS
    count, mass = (np.bincount(band, weights, labels * BANDS) for weights in (None, chance))
    return Tally(count.astype(float).reshape(labels, BANDS), mass.astype(float).reshape(labels, BANDS))
