"""The experts, each of which scores every (text, label) pair in its own way.

To add one, write a class that follows `Expert` and name it in `AnyExpert`. Its scores reach the calibrator
with no weight, and get as much as the answers bear out.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self, get_args

import numpy as np

from ranking.auto.regressions import Evidence, Regressions
from ranking.auto.space import Points
from ranking.auto.terms import FLOOR, cautious_floor


class Expert(Protocol):
    """A dataclass that `ranking.storage` can keep. Scores are about 0 for no and 1 for yes."""

    @classmethod
    def fit(
        cls, points: Points, labels: np.ndarray, known: np.ndarray, progress: Callable[[float], object]
    ) -> tuple[Self, Evidence] | None:
        """Itself and its held-out scores for `points`, or None if it has nothing to add here."""

    def evidence(self, points: Points) -> Evidence:
        """Its scores by name, each (texts, labels), for texts that it has not seen."""


@dataclass(frozen=True, eq=False)
class Bold:
    """A regression that weighs terms boldly where the others are cautious, for questions of keywords."""

    regressions: Regressions

    @classmethod
    def fit(
        cls, points: Points, labels: np.ndarray, known: np.ndarray, progress: Callable[[float], object]
    ) -> tuple[Self, Evidence] | None:
        if cautious_floor(labels) == FLOOR:
            return None
        bare = replace(points, meaning=points.meaning[:, :0], context=points.context[:, :0])
        regressions, found = Regressions.fit_at(bare, labels, known, FLOOR, progress)
        return cls(regressions), {"bold": found["terms"]}

    def evidence(self, points: Points) -> Evidence:
        return {"bold": self.regressions.linear.scores(self.regressions.terms.weigh(points.terms))}


AnyExpert = Regressions | Bold  # Also the classes that a stored model may hold.


@dataclass(frozen=True, eq=False)
class Experts:
    """All that have something to add, as one."""

    members: tuple[AnyExpert, ...]

    @classmethod
    def fit(
        cls, points: Points, labels: np.ndarray, known: np.ndarray, progress: Callable[[float], object]
    ) -> tuple[Self, Evidence]:
        members: list[Any] = []
        evidence: Evidence = {}
        kind: type[Expert]
        for kind in get_args(AnyExpert):
            # The first takes nearly all the time.
            if fitted := kind.fit(points, labels, known, float if members else progress):
                members.append(fitted[0])
                evidence |= fitted[1]
        return cls(tuple(members)), evidence

    def evidence(self, points: Points) -> Evidence:
        return {name: scores for member in self.members for name, scores in member.evidence(points).items()}
