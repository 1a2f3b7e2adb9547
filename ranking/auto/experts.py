"""The experts, each of which scores every (text, label) pair in its own way: about 0 for no and 1 for yes.

A further one's scores would reach the calibrator with no weight, and get as much as the answers bear out.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ranking.auto.regressions import Opinions, Regressions
from ranking.auto.space import Points
from ranking.auto.terms import FLOOR, cautious_floor


@dataclass(frozen=True, eq=False)
class Experts:
    """`bold` weighs terms boldly where the `regressions` are cautious, for questions of keywords."""

    regressions: Regressions
    bold: Regressions | None

    @classmethod
    def fit(
        cls, points: Points, labels: np.ndarray, known: np.ndarray, progress: Callable[[float], object]
    ) -> tuple[Self, Opinions]:
        """As `Regressions.fit`."""
        regressions, found = Regressions.fit(points, labels, known, progress)
        if cautious_floor(labels) == FLOOR:
            return cls(regressions, None), found
        bare = replace(points, meaning=points.meaning[:, :0], context=points.context[:, :0])
        bold, boldly = Regressions.fit(bare, labels, known, float, FLOOR)
        return cls(regressions, bold), found | {"bold": boldly["terms"]}

    def opinions(self, points: Points) -> Opinions:
        found = self.regressions.opinions(points)
        if self.bold:
            found["bold"] = self.bold.linear.scores(self.bold.terms.weigh(points.terms))
        return found
