"""What further reviews will buy. It is plain data, so a stored one answers a planner without the corpus."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ranking.ranges import Estimate

Band = Sequence[Sequence[float]]
LUCK = np.array(
    [1.6, 1.05, 0.75]
)  # The model improves, and the spread of what is left is itself an estimate.


@dataclass(frozen=True)
class Forecast:
    """F and recall after each of `reviews` further reviews, each as three rising curves: low, value, high."""

    reviews: Sequence[int]
    f: Band
    recall: Band

    def after(self, reviews: int, measure: str = "f") -> Estimate:
        """The quality to expect after so many more reviews. More than there are documents buys no more."""
        if reviews < 0:
            raise ValueError(f"The number of reviews cannot be negative, as {reviews} is.")
        return Estimate.around(*(np.interp(reviews, self.reviews, line) for line in self._band(measure)))

    def needed(self, target: float, measure: str = "f") -> Estimate:
        """How many more reviews reach `target`, in whole numbers."""
        if not 0 < target <= 1:
            raise ValueError(f"A target must be above 0 and at most 1, not {target}.")
        most, usual, fewest = (self._crossing(line, target) for line in self._band(measure))
        return Estimate(fewest, usual, most)

    def _band(self, measure: str) -> Band:
        if measure not in ("f", "recall"):
            raise ValueError(f"A forecast is of f or recall, not of {measure!r}.")
        return self.f if measure == "f" else self.recall

    def _crossing(self, line: Sequence[float], target: float) -> int:
        at = int(np.searchsorted(line, target))
        if at in (0, len(line)):
            return self.reviews[min(at, len(line) - 1)]
        return int(np.ceil(np.interp(target, line[at - 1 : at + 1], self.reviews[at - 1 : at + 1])))


@dataclass(frozen=True)
class Narrowing:
    """How a range narrows as documents are drawn at random from the `unread` ones, duplicates as one.

    What is known already is worth as much as `evidence` such draws.
    """

    evidence: float
    unread: int

    def needed(self, margin: float, goal: float) -> Estimate:
        """How many more reviews take a range that reaches as far as `margin` to one that reaches `goal`."""
        if margin <= goal:
            return Estimate(0, 0, 0)
        # A sample of n, with u documents unread, leaves a variance in proportion to u / n.
        n, u, left = self.evidence, self.unread, ((goal / margin) ** 2 * LUCK).clip(max=1)
        return Estimate(*np.ceil(n * u * (1 - left) / (n + u * left + 1e-9)).clip(1).tolist())
