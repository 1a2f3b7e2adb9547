"""The experts and the calibrator of their evidence, fitted together."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from ranking.auto.calibration import Calibrator, Signals, row_slices
from ranking.auto.experts import Experts
from ranking.auto.panel import Panel, fit_experts
from ranking.auto.priors import prior
from ranking.auto.signals import signals
from ranking.auto.space import Names, Points
from ranking.problem import Scheme


@dataclass(frozen=True, eq=False)
class Classifier:
    """`counts` and `asked` are (labels,): how many answers had each label, and how many were asked it."""

    scheme: Scheme
    names: Names
    experts: Experts | Panel
    counts: np.ndarray
    asked: np.ndarray
    calibrator: Calibrator

    def log_odds(self, points: Points) -> np.ndarray:
        """For texts that were not learnt from, (texts, labels)."""
        parts = []
        for rows in row_slices((len(points), len(self.counts))):
            part = points[rows]
            evidence = self.experts.evidence(part) | self.names.match(part)
            parts.append(self.calibrator.log_odds(signals(evidence, self.counts, self.asked, self.scheme)))
        return np.concatenate(parts)

    @classmethod
    def fit(
        cls,
        points: Points,
        labels: np.ndarray,
        known: np.ndarray,
        names: Names,
        scheme: Scheme,
        seed: int,
        progress: Callable[[float], object],
    ) -> tuple[Self, np.ndarray]:
        """The classifier, and held-out log-odds for `points`.

        Rows of `labels` beyond those of `known` are guesses: they teach the experts, never the calibrator.
        """
        # Each label's name is one more example of it, which matters while it has few others.
        targets = np.vstack([labels, np.eye(len(scheme.names), dtype=bool)])
        usable = np.pad(known, ((0, len(targets) - len(known)), (0, 0)), constant_values=True)
        experts, evidence = fit_experts(points + names.points, targets, usable, progress)

        answered = labels & np.pad(known, ((0, len(labels) - len(known)), (0, 0)))
        counts, asked = answered.sum(0, dtype=np.float32), known.sum(0, dtype=np.float32)
        # A text should be left out of its labels' counts, but where counts are alike that gives them away.
        uneven = len(counts) >= 10 and np.log1p(counts).std() > 0.6

        def held_out(rows: slice) -> Signals:
            found = evidence(rows) | names.match(points[rows])
            return signals(found, counts - answered[rows] if uneven else counts, asked, scheme)

        start = prior(len(counts), points.meaning.shape[1] > 0)
        calibrator = Calibrator.fit(held_out, labels[: len(known)], known, start, seed)
        odds = np.concatenate([calibrator.log_odds(held_out(rows)) for rows in row_slices(labels.shape)])
        return cls(scheme, names, experts, counts, asked, calibrator), odds
