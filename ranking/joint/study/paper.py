"""The paper's strategy (section 5): a naive Bayes learner, and a naive Bayes router for each label group."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ranking.joint.economics import confusion, r_score
from ranking.joint.study.nested import nested_suggestions
from ranking.measures import Table
from ranking.published.calibration import assign_folds
from ranking.published.learners import naive_bayes

RATES = tuple(step / 10 for step in range(11))
FOLDS = 100
# "We only allow a confusion score to be in the set ... if its size is greater than 50 items."
SMALLEST_SET = 50

Groups = Mapping[str, Sequence[int]]


@dataclass(frozen=True, eq=False)
class SetScores:
    """A set of documents at each discrimination rate.

    `r` is R_β of the set over all folds. `mean` and `sd` are over the folds in which it is finite.
    """

    size: np.ndarray
    r: np.ndarray
    mean: np.ndarray
    sd: np.ndarray

    @property
    def trusted(self) -> np.ndarray:
        """`r` under the 50-item rule: NaN where the set is too small."""
        return np.where(self.size > SMALLEST_SET, self.r, np.nan)


@dataclass(frozen=True, eq=False)
class Sweep:
    """One group at each of RATES. `routed_hard` and `truly_hard` are bool (documents, rates)."""

    easy: SetScores
    hard: SetScores
    all: SetScores
    routed_hard: np.ndarray
    truly_hard: np.ndarray

    @property
    def accuracy(self) -> np.ndarray:
        return (self.routed_hard == self.truly_hard).mean(0)

    @property
    def useful_range(self) -> tuple[float, float] | None:
        """The values of R for which people pay on some hard set and not on some easy one."""
        low = np.fmin.reduce(self.hard.trusted)
        high = np.fmax.reduce(self.easy.trusted)
        return (float(low), float(high)) if low < high else None


def is_hard(
    truth: np.ndarray, suggested: np.ndarray, rates: Sequence[float], beta: float = 1.0
) -> np.ndarray:
    """bool (documents, rates): a document is easy when its own confusion is under the rate."""
    # Rounded, so that a confusion of exactly 0.2 is not under 0.2 by a float's last digit.
    return confusion(_tables(truth, suggested), beta).round(9)[:, None] >= np.array(rates)


def sweep(
    counts: csr_array,
    labels: np.ndarray,
    groups: Groups,
    *,
    folds: int = FOLDS,
    beta: float = 1.0,
    seed: int = 0,
    progress: Callable[[float], object] = lambda share: None,
) -> dict[str, Sweep]:
    """Route every document at every rate, from word counts (documents, words) and the true labels.

    A fold's router learns from the other folds alone, and from confusions that were computed without it.
    """
    if not 3 <= folds <= len(labels):
        raise ValueError(f"Nested folds need from 3 folds to one a document ({len(labels)}), not {folds}.")
    fold = assign_folds(len(labels), folds, seed)
    nested = nested_suggestions(counts, labels, fold)
    columns = [list(members) for members in groups.values()]
    routed = np.zeros((len(labels), len(groups) * len(RATES)), bool)
    for own in range(folds):
        rest = fold != own
        truth, suggested = labels[rest], nested[own, rest]
        targets = np.hstack([is_hard(truth[:, c], suggested[:, c], RATES, beta) for c in columns])
        routed[~rest] = naive_bayes(counts[rest], targets).margins(counts[~rest]) > 0
        progress((own + 1) / folds)
    suggested = nested[fold, np.arange(len(fold))]
    return {
        name: _summarise(labels[:, c], suggested[:, c], hard, fold, beta)
        for name, c, hard in zip(groups, columns, np.hsplit(routed, len(groups)), strict=True)
    }


def out_of_fold(counts: csr_array, labels: np.ndarray, folds: int = 10, seed: int = 0) -> np.ndarray:
    """Naive Bayes' suggestions for each document, learnt from the other folds."""
    fold = assign_folds(len(labels), folds, seed)
    suggested = np.zeros_like(labels)
    for own in (fold == k for k in np.unique(fold)):
        suggested[own] = naive_bayes(counts[~own], labels[~own]).margins(counts[own]) > 0
    return suggested


def _tables(truth: np.ndarray, suggested: np.ndarray) -> Table:
    """Each document's own table, its labels pooled."""
    return Table(truth & suggested, ~truth & suggested, truth & ~suggested).pooled()


def _summarise(
    truth: np.ndarray, suggested: np.ndarray, routed: np.ndarray, fold: np.ndarray, beta: float
) -> Sweep:
    tables = _tables(truth, suggested)
    in_fold = (fold == np.arange(fold.max() + 1)[:, None]).astype(float)

    def scores(members: np.ndarray) -> SetScores:
        cells = [(in_fold @ (members * cell)).T for cell in (tables.tp, tables.fp, tables.fn)]
        by_fold = np.ma.masked_invalid(r_score(Table(*(cell[..., None] for cell in cells)), beta))
        mean, sd = by_fold.mean(1).filled(np.nan), by_fold.std(1).filled(np.nan)
        return SetScores(members.sum(0), r_score(Table(*cells), beta), mean, sd)

    truly_hard = is_hard(truth, suggested, RATES, beta)
    return Sweep(scores(~routed), scores(routed), scores(np.ones_like(routed)), routed, truly_hard)
