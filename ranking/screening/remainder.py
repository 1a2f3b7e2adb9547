"""How many relevant documents are probably unread, from the way in which finds have thinned out.

The share found is taken to follow a binormal ROC curve in the share of the other documents read, but for a
few relevant ones that look like any other and turn up at random. Each curve of a grid is weighed by how well
it explains the finds. It reads no model's probabilities, which are least reliable among the last documents.
"""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import betainc, ndtr, ndtri, softmax

from ranking.ranges import TAIL, Estimate
from ranking.screening.reading import Reading

FEWEST_FINDS, FEWEST_REVIEWS = 3, 20
STRETCHES, NEGLIGIBLE = 12, 1e-5
EARLY = 0.3  # This share of the finds makes one stretch, as their pace shows a model that is still learning.

# The curves: where half is found and how widely the finds spread, both in probits, and the share hidden.
MIDDLE, SPREAD, HIDDEN = (
    each.reshape(-1, 1)
    for each in np.meshgrid(np.linspace(-4, 0, 41), np.geomspace(0.3, 1.2, 8), [0.003, 0.02, 0.05, 0.12])
)
LOG_PRIOR = -0.5 * (((MIDDLE + 1.7) / 0.9) ** 2 + (np.log(SPREAD / 0.65) / 0.3) ** 2).ravel()


@dataclass(frozen=True, eq=False)
class Remainder:
    """Each curve has a weight, and says what share has been `reached` by these `finds`."""

    finds: int
    unread: int
    weights: np.ndarray
    reached: np.ndarray

    @classmethod
    def of(cls, reading: Reading) -> Self | None:
        """None with too little evidence, as just after new documents have arrived."""
        included, unread = reading.included[reading.ranked], reading.unread
        finds, others = int(included.sum()), int((~included).sum())
        if finds < FEWEST_FINDS or reading.ranked[reading.since :].sum() < FEWEST_REVIEWS:
            return None
        passed = (~included).cumsum()[included]  # The others read before each find.
        ends = np.unique(np.geomspace(passed[int(EARLY * finds)] + 1, others + 1, STRETCHES).round())
        counts = np.diff(np.searchsorted(passed, ends), prepend=0)
        read = ends / (others + unread + 2)
        reached = (1 - HIDDEN) * ndtr((ndtri(read) - MIDDLE) / SPREAD) + HIDDEN * read
        shares = np.diff(reached, prepend=0) / reached[:, -1:]
        weights = softmax(LOG_PRIOR + np.log(shares) @ counts)
        likely = weights > NEGLIGIBLE
        return cls(finds, unread, weights[likely], reached[likely, -1])

    def chance_of_at_most(self, count: int) -> float:
        """For each curve the number left is negative binomial. It cannot exceed the unread."""
        if count >= self.unread or not self._possible:
            return float(count >= self.unread)
        return self._unbounded(count) / self._possible

    def estimate(self) -> Estimate:
        """The median, and a 95% range."""
        counts, chances = range(self.unread + 1), (TAIL, 0.5, 1 - TAIL)
        return Estimate.around(*(bisect_left(counts, each, key=self.chance_of_at_most) for each in chances))

    @cached_property
    def _possible(self) -> float:
        return self._unbounded(self.unread)

    def _unbounded(self, count: int) -> float:
        return float(betainc(self.finds, count + 1, self.reached) @ self.weights)
