"""One logistic regression over (text, label) pairs, so that rare labels borrow strength from common ones."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit

from ranking.arrays import row_slices

EASY = 0.03  # Negatives that the prior finds less likely than this are thinned out, and weighted up.
SAMPLED_AT_MOST, SAMPLED_OF_A_TEXT = 200_000, 20  # The prior finds too many of thousands of labels likely.
LABEL_STIFFNESS = 3.0  # The precision of the prior on each label's departure from the shared weights.
EXAMPLES_APART = 0.45  # How far wholly strange examples may differ from the pool, in spreads of the prior.

Signals = dict[str, np.ndarray]  # Each of shape (texts, labels), or one that broadcasts to it.


@dataclass(frozen=True)
class Prior:
    """Each signal's weight before any answer. Its standard deviation is 1, or as in `spreads`.

    Those named in `by_label` may weigh differently for each label. `scale_spread` is the standard
    deviation of a factor that stretches all the weights together.
    """

    weights: Mapping[str, float]
    spreads: Mapping[str, float]
    by_label: tuple[str, ...] = ()
    scale_spread: float = 0.3

    def covering(self, names: Iterable[str]) -> Self:
        """Signals that it has no weight for start with none."""
        return replace(
            self, weights=dict(self.weights) | {name: 0.0 for name in names if name not in self.weights}
        )

    @property
    def precision(self) -> np.ndarray:
        mean = np.array(list(self.weights.values()))
        own = np.diag([self.spreads.get(name, 1.0) ** 2 for name in self.weights])
        return np.linalg.inv(own + self.scale_spread**2 * np.outer(mean, mean))


@dataclass(frozen=True, eq=False)
class Lessons:
    """`labels` and `known` are bool (texts, labels). The first texts are `examples`, and this `strange`."""

    labels: np.ndarray
    known: np.ndarray
    seed: int = 0
    examples: int = 0
    strange: float = 0.0


@dataclass(frozen=True, eq=False)
class Calibrator:
    """`coefficients` is (len(names), labels): the weight of each named signal in each label's log-odds."""

    names: tuple[str, ...]
    coefficients: np.ndarray

    def log_odds(self, signals: Signals) -> np.ndarray:
        total = np.zeros(np.broadcast_shapes(*(signal.shape for signal in signals.values())), np.float32)
        for name, weights in zip(self.names, self.coefficients, strict=True):
            total += signals[name] * weights
        return total

    @classmethod
    def at(cls, prior: Prior, label_count: int) -> Self:
        weights = np.array(list(prior.weights.values()), np.float32)
        return cls(tuple(prior.weights), np.repeat(weights[:, None], label_count, 1))

    @classmethod
    def fit(cls, signals: Callable[[slice], Signals], lessons: Lessons, prior: Prior) -> Self:
        """The most probable coefficients for the pool. `signals` has held-out ones for rows of `lessons`."""
        labels = lessons.labels
        start, names = cls.at(prior, labels.shape[1]), tuple(prior.weights)
        if not lessons.known.any():
            return start
        x, y, weight, row, column = _sample(start, signals, lessons)
        mean, precision, design = start.coefficients[:, 0], prior.precision, x
        if lessons.strange:
            # Strange examples get further weights of their own, so that a few reviews can overrule them.
            design = np.hstack([x, x * (row < lessons.examples)[:, None] * EXAMPLES_APART * lessons.strange])
            precision = np.kron(np.eye(2), precision)
        shared = logistic(design, y, weight, x @ mean, precision)

        coefficients, odds = start.coefficients + shared[: len(names), None], x @ mean + design @ shared
        own = [i for i, name in enumerate(names) if name in prior.by_label]
        order, precision = np.argsort(column, kind="stable"), LABEL_STIFFNESS * np.eye(len(own))
        ends = np.cumsum(np.bincount(column, minlength=labels.shape[1]))
        for label, cells in enumerate(np.split(order, ends[:-1])):
            change = logistic(x[cells][:, own], y[cells], weight[cells], odds[cells], precision)
            coefficients[own, label] += change
        return cls(names, coefficients.astype(np.float32))


def _sample(
    prior: Calibrator, signals: Callable[[slice], Signals], lessons: Lessons
) -> tuple[np.ndarray, ...]:
    """Pairs to learn from: their signals, answers, weights, rows and columns."""
    parts, labels, known, rng = [], lessons.labels, lessons.known, np.random.default_rng(lessons.seed)
    most = max(SAMPLED_AT_MOST / len(labels), SAMPLED_OF_A_TEXT)
    for rows in row_slices(labels.shape):
        found, y = signals(rows), labels[rows]
        rate = (expit(prior.log_odds(found)) / EASY).clip(min(1, 30_000 / labels.size), 1)
        rate *= np.minimum(most / rate.sum(1, keepdims=True), 1)
        rate = np.where(y, 1, rate * min(1, 20_000 / len(labels)))
        cells = np.nonzero(known[rows] & (rng.random(y.shape, np.float32) < rate))
        x = np.column_stack([np.broadcast_to(found[name], y.shape)[cells] for name in prior.names])
        parts.append((x.astype(float), y[cells], 1 / rate[cells], rows.start + cells[0], cells[1]))
    return tuple(np.concatenate(part) for part in zip(*parts, strict=True))


def logistic(
    x: np.ndarray, y: np.ndarray, weight: np.ndarray, offset: np.ndarray, precision: np.ndarray
) -> np.ndarray:
    """Newton's method under a Gaussian prior. scikit-learn takes neither an offset nor a full prior."""

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        odds = offset + x @ coefficients
        misfit = np.maximum(odds, 0) + np.log1p(np.exp(-np.abs(odds))) - y * odds
        return weight @ misfit + coefficients @ precision @ coefficients / 2, odds

    coefficients = np.zeros(x.shape[1])
    lowest, odds = loss(coefficients)
    for _ in range(50):
        p = expit(odds)
        slope = (weight * (y - p)) @ x - precision @ coefficients
        scaled = x * np.sqrt(weight * p * (1 - p))[:, None]
        step = np.linalg.solve(scaled.T @ scaled + precision, slope)
        if slope @ step < 1e-2:
            return coefficients + step
        while (trial := loss(coefficients + step))[0] > lowest:
            step /= 2
        coefficients, (lowest, odds) = coefficients + step, trial
    return coefficients
