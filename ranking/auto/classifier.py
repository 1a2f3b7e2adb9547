"""The experts and the calibrator of their opinions, fitted together."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit, log_expit, softmax

from ranking.arrays import by_rows
from ranking.auto.calibration import Calibrator, Lessons, Signals
from ranking.auto.panel import Fitted, fit_experts
from ranking.auto.priors import MANY, prior
from ranking.auto.signals import signals
from ranking.auto.space import Names, Points
from ranking.problem import Scheme
from ranking.resemblance import strangeness
from ranking.scores import Scores

PROBED = 500  # Texts of the pool that the examples are compared with.


@dataclass(frozen=True, eq=False)
class Classifier:
    """`counts` and `asked` are (labels,): how many answers had each label, and how many were asked it."""

    scheme: Scheme
    names: Names
    experts: Fitted
    counts: np.ndarray
    asked: np.ndarray
    calibrator: Calibrator
    strange: float = 0.0

    def log_odds(self, points: Points, out: np.ndarray | None = None) -> np.ndarray:
        """For texts that were not learnt from, (texts, labels)."""

        def part(rows: slice) -> np.ndarray:
            some = points[rows]
            opinions = self.experts.opinions(some) | self.names.match(some)
            return self.calibrator.log_odds(signals(opinions, self.counts, self.asked, self.scheme))

        return by_rows(part, np.empty((len(points), len(self.counts)), np.float32) if out is None else out)

    @classmethod
    def fit(
        cls,
        points: Points,
        lessons: Lessons,
        names: Names,
        scheme: Scheme,
        progress: Callable[[float], object] = float,
        *,
        others: Points,
        guesses: np.ndarray | None = None,
    ) -> tuple[Self, np.ndarray]:
        """The classifier, and held-out log-odds for `points` and then for `others` of the pool.

        `points` are those of `lessons`, then those of `guesses`. Guesses teach only the experts.
        """
        known = lessons.known
        labels = lessons.labels if guesses is None else np.vstack([lessons.labels, guesses])
        # Each label's name is one more example of it, which matters while it has few others.
        targets = np.vstack([labels, np.eye(len(scheme.names), dtype=bool)])
        usable = np.pad(known, ((0, len(targets) - len(known)), (0, 0)), constant_values=True)
        experts, opinions = fit_experts(points + names.points, targets, usable, progress)
        del targets, usable

        answered = labels if guesses is None else np.vstack([lessons.labels, np.zeros_like(guesses)])
        counts, asked = answered.sum(0, dtype=np.float32), known.sum(0, dtype=np.float32)

        def held_out(rows: slice) -> Signals:
            found = opinions(rows) | names.match(points[rows])
            return signals(found, counts - answered[rows] if len(counts) >= MANY else counts, asked, scheme)

        odds = np.empty((len(labels) + len(others), labels.shape[1]), np.float32)

        def seen_by(calibrator: Calibrator) -> np.ndarray:
            return by_rows(lambda rows: calibrator.log_odds(held_out(rows)), odds[: len(labels)])

        start = prior(len(counts), points.meaning.shape[1] > 0).covering(held_out(slice(0, 1)))
        fitted = cls(scheme, names, experts, counts, asked, Calibrator.fit(held_out, lessons, start))
        if guesses is None and 0 < lessons.examples < len(known):
            seen, step = seen_by(fitted.calibrator), len(others) // PROBED + 1
            pool = _scores(seen[lessons.examples :: step], scheme)
            pool += _scores(fitted.log_odds(others[::step]), scheme)
            strange = strangeness(_scores(seen[: lessons.examples], scheme), pool)
            calibrator = Calibrator.fit(held_out, replace(lessons, strange=strange), start)
            fitted = replace(fitted, calibrator=calibrator, strange=strange)
        seen_by(fitted.calibrator)
        fitted.log_odds(others, odds[len(labels) :])
        return fitted, odds


def probabilities(odds: np.ndarray, scheme: Scheme) -> np.ndarray:
    p = expit(odds)
    for group in scheme.single_choice:
        p[:, group] = softmax(log_expit(odds[:, group]), axis=1)
    return p


def _scores(odds: np.ndarray, scheme: Scheme) -> Scores:
    return Scores.by_rows(lambda rows: probabilities(odds[rows], scheme), odds.shape)
