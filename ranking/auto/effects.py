"""What each column says of the labels that the text does not.

A value's effect is the Mantel-Haenszel odds ratio between the answers and the text's held-out
probabilities. It holds however the answers were picked, and is nil where the text has said it all.
While the text is seldom wrong there is little to learn that from, so the ratio to each label's usual rate
is tried as well. Whichever best explains the text's errors is kept, if any does.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from ranking.auto.calibration import logistic
from ranking.auto.classifier import probabilities
from ranking.columns import WORDS
from ranking.problem import Scheme

BINS = (3, 8)  # Numbers are tried in this many ranges, and as they are.
CAUTIONS = (0.1, 0.5, 3.0)  # Surprises that every value is taken to have had, either way.
CONVINCING = 3.5  # Standard errors. A column that shows less changes nothing.
PRECISION = np.diag([1.0, 10.0, 1.0])  # Of the priors on the effect's weight, the text's, and a constant.


@dataclass(frozen=True, eq=False)
class Effect:
    """`shifts` has log-odds for each of `values` and then for any other, and a column for each label."""

    column: int
    edges: np.ndarray
    values: np.ndarray
    shifts: np.ndarray
    stretch: float = 1.0

    def revise(self, odds: np.ndarray, table: np.ndarray) -> np.ndarray:
        cells = _binned(table[:, self.column], self.edges)
        at = np.where(np.isin(cells, self.values), self.values.searchsorted(cells), -1)
        return self.stretch * odds + self.shifts[at]


@dataclass(frozen=True, eq=False)
class Effects:
    scheme: Scheme
    each: tuple[Effect, ...]

    def revise(self, p: np.ndarray, table: np.ndarray) -> np.ndarray:
        """For documents that were not learnt from."""
        odds = _odds(p)
        for effect in self.each:
            odds = effect.revise(odds, table)
        return probabilities(odds, self.scheme)

    @classmethod
    def fit(
        cls, p: np.ndarray, table: np.ndarray, labels: np.ndarray, known: np.ndarray, scheme: Scheme
    ) -> tuple[Self, np.ndarray] | None:
        """From held-out `p`, which it returns revised and still held out. None if no column tells."""
        odds, found = _odds(p), []
        unusual = (labels - (labels & known).sum(0) / (known.sum(0) + 1)).astype(np.float32) * known
        for column in range(table.shape[1]):
            chances = expit(odds)
            surprises, spread = (labels - chances) * known, chances * (1 - chances) * known
            # A label's own bias is no column's doing.
            errors = surprises - spread * surprises.sum(0) / (spread.sum(0) + 1)
            best, telling = CONVINCING, None
            for effect, lifts in chain.from_iterable(
                _candidates(column, table[:, column], each) for each in (surprises, unusual)
            ):
                if (shown := (lifts * errors).sum() / np.sqrt(((lifts * errors) ** 2).sum() + 1)) > best:
                    best, telling = shown, (effect, lifts)
            if telling:
                effect, lifts = telling
                x = np.column_stack([lifts[known], odds[known], np.ones(known.sum())])
                weight, more, shift = logistic(x, labels[known], np.ones(len(x)), odds[known], PRECISION)
                found.append(replace(effect, shifts=weight * effect.shifts + shift, stretch=1 + more))
                odds = (1 + more) * odds + weight * lifts + shift
        return (cls(scheme, tuple(found)), probabilities(odds, scheme)) if found else None


def _candidates(column: int, cells: np.ndarray, surprises: np.ndarray) -> Iterator[tuple[Effect, np.ndarray]]:
    """Ways to read the column, each with its effect on every answer as if that one had not been given."""
    ups, downs = surprises.clip(0), (-surprises).clip(0)
    balance = np.sqrt((downs.sum(0) + 1) / (ups.sum(0) + 1))
    ups, downs, numbers = ups * balance, downs / balance, cells[cells < WORDS]
    ranges = [np.quantile(numbers, np.arange(1, n) / n) for n in BINS if len(np.unique(numbers)) > n]
    for edges in (np.zeros(0), *ranges):
        values, at = np.unique(_binned(cells, edges), return_inverse=True)
        members = sparse.csr_array(
            (np.ones(len(at), np.float32), (at, np.arange(len(at)))), (len(values) + 1, len(at))
        )
        up, down = members @ ups, members @ downs
        for caution in CAUTIONS:
            effect = Effect(column, edges, values, np.log((up + caution) / (down + caution)))
            yield effect, np.log((up[at] - ups + caution) / (down[at] - downs + caution))


def _binned(cells: np.ndarray, edges: np.ndarray) -> np.ndarray:
    return np.where(cells < WORDS, edges.searchsorted(cells), cells) if len(edges) else cells


def _odds(p: np.ndarray) -> np.ndarray:
    return logit(p.clip(1e-6, 1 - 1e-6))
