"""The errors that an audit did not see, drawn many times over from those that it did.

Each stratum's unseen documents are drawn from its sample by Pólya's urn, with one imagined document
added: a wrong one for a lower bound, a right one for an upper bound. For a yes-or-no outcome in one
stratum that is the construction behind the exact (Clopper-Pearson) interval. With several strata the
imagined document goes where it weighs most. It is what keeps a sample without errors from
certifying perfection.
"""

import numpy as np

from ranking.audit.design import Design
from ranking.measures import Table


class Unseen:
    """Draws of the unsampled documents' errors. `truth` is bool, of the shape of `design.frozen`.

    Methods take `groups`, a 0/1 matrix (labels, groups) of the labels to pool, and a `side`: -1 for
    the lower bound of quality, +1 for the upper, 0 for the best guess. They return (draws, groups).
    """

    def __init__(self, design: Design, truth: np.ndarray, draws: int) -> None:
        rng = np.random.default_rng([design.seed, 1])
        self._design = design
        self._strata = [design.strata == stratum for stratum in range(len(design.population))]
        sizes, frozen = design.sizes[:, None], design.frozen
        self._false, self._missed = frozen * ~truth, (sizes - frozen) * truth
        sampled = np.bincount(design.strata)
        units = design.population - sampled
        self.seen = Table((frozen * truth).sum(0) + design.taken, self._false.sum(0), self._missed.sum(0))
        self.claims = design.claims - np.array([frozen[rows].sum(0) for rows in self._strata])
        self.sampled_claims = (frozen > 0).sum(0)
        self._room = (design.documents - np.bincount(design.strata, design.sizes))[:, None] - self.claims
        self.expected = design.expected * units.sum() / design.population.sum()
        self._weight, self._largest = units / sampled, design.largest[:, None]
        stands_for = design.sizes * (1 + self._weight[design.strata])
        self._labels_each = max(1.0, np.average(truth.sum(1), weights=stands_for))

        cells = np.hstack([frozen, self._false, self._missed])
        totals = np.zeros((draws, cells.shape[1]), np.float32)
        for rows, count in zip(self._strata, units, strict=True):
            totals += _urn(cells[rows], count, draws, rng)
        self._drawn_claims, self._drawn_false, self._drawn_missed = np.hsplit(totals, 3)
        imagined = rng.exponential(size=(draws, 1))
        share = imagined / (imagined + rng.gamma(sampled, size=(draws, len(sampled))))
        self._imagined = rng.binomial(units, share)

    def false_share(self, groups: np.ndarray, side: int) -> np.ndarray:
        """The share of each group's unseen claims that is false."""
        false, claims = self._drawn_false @ groups, self._drawn_claims @ groups
        if side == 0:
            overall = self._drawn_false.sum() / max(self._drawn_claims.sum(), 1)
            return np.where(claims > 0, false / np.maximum(claims, 1), overall)
        usual_claims, usual_false = (
            self._usual(self._design.frozen @ groups),
            self._usual(self._false @ groups),
        )
        its_claims = np.maximum(self._largest, usual_claims)
        if side < 0:
            its_claims = np.maximum(its_claims, self._most(self._false @ groups))
        more_false, more_claims = its_claims * (side < 0) - usual_false, its_claims - usual_claims
        share = false.sum(0) / np.maximum(claims.sum(0), 1)
        possible = self.claims @ groups > 0
        heaviest = self._heaviest(possible * (np.abs(more_false - share * more_claims) + 1e-9))
        false, claims = (
            false + self._imagine(more_false, heaviest),
            claims + self._imagine(more_claims, heaviest),
        )
        return np.where(claims > 0, np.clip(false / np.maximum(claims, 1e-9), 0, 1), float(side < 0))

    def misses(self, groups: np.ndarray, side: int) -> np.ndarray:
        """How many labels of each group the unseen documents lack."""
        drawn = self._drawn_missed @ groups
        if side < 0:
            drawn = drawn + self.imagined_misses(groups)
        elif side > 0:
            usual = self._usual(self._missed @ groups)
            drawn = drawn - self._imagine(usual, self._heaviest(usual))
        return np.clip(drawn, 0, self._room.sum(0) @ groups)

    def imagined_misses(self, groups: np.ndarray) -> np.ndarray:
        """What the imagined wrong document adds to the misses: it lacks as many labels as documents have."""
        missed = self._missed @ groups
        worst = np.maximum(self._largest * np.minimum(self._labels_each, groups.sum(0)), self._most(missed))
        more = (worst - self._usual(missed)) * (self._room @ groups > 0)
        return self._imagine(more, self._heaviest(more))

    def _usual(self, counts: np.ndarray) -> np.ndarray:
        """The mean of `counts` (sample, groups) in each stratum."""
        return np.array([counts[rows].mean(0) for rows in self._strata])

    def _most(self, counts: np.ndarray) -> np.ndarray:
        return np.array([counts[rows].max(0) for rows in self._strata])

    def _heaviest(self, effect: np.ndarray) -> np.ndarray:
        """For each group, the stratum in which an `effect` (strata, groups) counts most."""
        return (self._weight[:, None] * effect).argmax(0)

    def _imagine(self, effect: np.ndarray, strata: np.ndarray) -> np.ndarray:
        """The total `effect` of the unseen documents that take after the imagined one."""
        return self._imagined[:, strata] * effect[strata, np.arange(len(strata))]


def _urn(cells: np.ndarray, count: int, draws: int, rng: np.random.Generator) -> np.ndarray:
    """`draws` sums of `count` rows drawn from `cells` by Pólya's urn."""
    _, first, copies = np.unique(cells.view(f"V{cells.strides[0]}"), return_index=True, return_counts=True)
    # The urn alone understates a small sample's variance by (n - 1) / (n + 1).
    concentration = copies * max(len(cells) - 2, 1) / len(cells)
    drawn = rng.multinomial(count, rng.dirichlet(concentration, draws))
    return drawn.astype(np.float32) @ cells[first].astype(np.float32)
