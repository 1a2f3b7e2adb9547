"""The learner for screening: ridge regression on terms and embeddings, with both answers weighing alike.

It is fitted closely to each inclusion, so that one find of a new kind brings up the rest of its kind. It is
cheap enough to refit after every few answers.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit

from ranking.auto.stand_ins import StandIns
from ranking.features import featurize
from ranking.problem import Answers, Scheme
from ranking.scores import Scores
from ranking.screening.space import SearchSpace, SearchVectors
from ranking.shards import Shard, gather

INCLUSION, MOST_FOR_AN_EXCLUSION, CRITERIA = 3.0, 0.6, 8.0  # Weights in the fit.
INTERCEPT = 0.1  # Its prior variance. Being small, it makes the average document count as an exclusion.
SAMPLE = 3000  # Texts that show what the average document is.
# The log-odds at a score of a half, and their slope, before any answer.
USUAL_CURVE, CURVE_SPREAD, LEAST_SLOPE = np.array([0.0, 12.0]), np.array([1.0, 2.0]), 2.0
OWN = 0.7  # The share of an answer's part in its own score that the others would not make up without it.


@dataclass(frozen=True, eq=False)
class Finder:
    """A text's log-odds of having the first of the `labels` are `weights` times its vector, plus `offset`."""

    space: SearchSpace
    weights: np.ndarray
    offset: float
    labels: int

    def probabilities(self, shard: Shard) -> np.ndarray:
        """For texts that were not learnt from, (texts, labels)."""
        return self.of_vectors(self.space.place(shard))

    def of_vectors(self, vectors: SearchVectors) -> np.ndarray:
        return _as_table(vectors.times(self.weights) + self.offset, self.labels)


@dataclass(frozen=True, eq=False)
class SearchSetup:
    """All that a fit needs but the answers. `average` is the mean vector of the corpus."""

    space: SearchSpace
    average: np.ndarray
    criteria: SearchVectors
    scheme: Scheme

    @classmethod
    def of(
        cls, space: SearchSpace, sample: SearchVectors, scheme: Scheme, embedded: np.ndarray | None
    ) -> Self:
        """`embedded` has the labels' vectors."""
        count = len(sample.meaning)
        criteria = Shard(featurize(scheme.phrases[:1]), None if embedded is None else embedded[:1])
        return cls(space, sample.summed(np.ones(count, np.float32) / count), space.place(criteria), scheme)

    def fit(self, answered: SearchVectors, answers: Answers, copies: np.ndarray) -> tuple[Finder, np.ndarray]:
        """The model, and each answer's probabilities, roughly as if it had been left out.

        The criteria are one more inclusion. Without any, the label's name is, until there is a real one.
        """
        _, first, group = np.unique(copies[answers.rows], return_index=True, return_inverse=True)
        x, included, known = answered[first], answers.labels[first, 0], answers.known[first, 0]
        guides = bool(self.scheme.descriptions[0].strip()) or not included.any()
        balance = (INCLUSION * included.sum() + CRITERIA * guides) / max((known & ~included).sum(), 1)
        importance = known * np.where(included, INCLUSION, min(balance, MOST_FOR_AN_EXCLUSION))
        weights, offset, duals = self._regress(
            x + self.criteria, np.append(included, True), np.append(importance, CRITERIA * guides)
        )
        own = x.squares() - 2 * x.times(self.average) + self.average @ self.average
        held_out = x.times(weights) + offset - OWN * duals[:-1] * own
        middle, slope = _calibrate(held_out[known] - 0.5, included[known])
        finder = Finder(self.space, slope * weights, middle + slope * (offset - 0.5), len(self.scheme.names))
        return finder, _as_table(middle + slope * (held_out[group] - 0.5), finder.labels)

    def _regress(
        self, x: SearchVectors, targets: np.ndarray, importance: np.ndarray
    ) -> tuple[np.ndarray, float, np.ndarray]:
        """Weights, offset and dual coefficients, on the vectors less their average.

        Conjugate gradients take a few dozen passes over the answers, however many there are.
        """
        root = np.sqrt(importance, dtype=np.float32)

        def model(duals: np.ndarray) -> tuple[np.ndarray, float]:
            weights = x.summed(duals) - duals.sum() * self.average
            return weights, float(INTERCEPT * duals.sum() - weights @ self.average)

        def apply(values: np.ndarray) -> np.ndarray:
            weights, offset = model(root * values)
            return values + root * (x.times(weights) + offset)

        system = LinearOperator((len(root), len(root)), apply, dtype=np.float32)
        duals = root * cg(system, root * targets, rtol=1e-3, maxiter=100)[0]
        return *model(duals), duals


class KeptSearch:
    """For a corpus in memory, whose vectors are worked out once. It gives what `learn` and scoring would."""

    def __init__(self, shard: Shard, scheme: Scheme, label_embeddings: np.ndarray | None) -> None:
        space = SearchSpace.of([shard])
        self._vectors = space.place(shard)
        self._search = SearchSetup.of(space, self._vectors[_sampled(len(shard))], scheme, label_embeddings)

    def scores(self, answers: Answers, copies: np.ndarray) -> Scores:
        finder, held_out = self._search.fit(self._vectors[answers.rows], answers, copies)
        p = finder.of_vectors(self._vectors)
        p[answers.rows] = held_out
        return Scores.of(p)


def learn(
    shards: Sequence[Shard],
    answers: Answers,
    scheme: Scheme,
    label_embeddings: np.ndarray | None,
    copies: np.ndarray,
    stand_ins: StandIns | None,
) -> tuple[Finder, np.ndarray, Scores]:
    """The scorer, the rows that it must not be asked about, and their held-out probabilities."""
    rows, space = np.concatenate([answers.rows, _sampled(len(copies))]), SearchSpace.of(shards)
    texts = stand_ins.gather(shards, rows) if stand_ins else gather(shards, rows)
    answered, sample = space.place(texts[: len(answers.rows)]), space.place(texts[len(answers.rows) :])
    finder, held_out = SearchSetup.of(space, sample, scheme, label_embeddings).fit(answered, answers, copies)
    return finder, answers.rows, Scores.of(held_out)


def _sampled(size: int) -> np.ndarray:
    return np.arange(0, size, size // SAMPLE + 1)


def _calibrate(scores: np.ndarray, included: np.ndarray) -> list[float]:
    """A logistic curve. It always rises, so that the order is that of the scores."""
    x = np.column_stack([np.ones(len(scores)), scores])

    def cost(curve: np.ndarray) -> tuple[float, np.ndarray]:
        odds, off = x @ curve, (curve - USUAL_CURVE) / CURVE_SPREAD
        loss = np.logaddexp(0, odds).sum() - odds[included].sum() + off @ off / 2
        return loss, (expit(odds) - included) @ x + off / CURVE_SPREAD

    return minimize(cost, USUAL_CURVE, jac=True, bounds=[(None, None), (LEAST_SLOPE, None)]).x.tolist()


def _as_table(odds: np.ndarray, labels: int) -> np.ndarray:
    """Any other labels are not learnt."""
    return np.pad(expit(odds)[:, None], ((0, 0), (0, labels - 1)))
