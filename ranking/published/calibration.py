"""The talk's cross-validation, and its sigmoid from a classifier's margins to probabilities.

A margin is infinite where the classifier had only one class of that label to learn from.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from ranking.problem import Answers, Method, Scheme

FOLDS = 10
SIGMAS = np.geomspace(0.02, 4, 60)  # in typical margins, whose scale differs from learner to learner


def assign_folds(documents: int, folds: int, seed: int) -> np.ndarray:
    """Each document's fold, at random and in equal shares."""
    return np.random.default_rng(seed).permutation(documents) % folds


def deal_folds(rows: np.ndarray, copies: np.ndarray | None, seed: int) -> np.ndarray:
    """A fold for each of `rows`, from 0 to FOLDS - 1. Duplicates share one."""
    groups, group = np.unique(rows if copies is None else copies[rows], return_inverse=True)
    return assign_folds(len(groups), FOLDS, seed)[group]


def training_subsets(folds: np.ndarray) -> np.ndarray:
    """Bool (rows, FOLDS + 1): all but each fold in turn, and last, all rows."""
    return folds[:, None] != np.arange(FOLDS + 1)


def forced_margins(label: np.ndarray, subsets: np.ndarray) -> np.ndarray:
    """For each subset: -inf if none of it has the label, inf if all of it has, and 0 if it can be learnt."""
    return np.select([~subsets[label].any(axis=0), ~subsets[~label].any(axis=0)], [-np.inf, np.inf], 0)


@dataclass(frozen=True, eq=False)
class Calibration:
    """P(label) = 1 / (1 + exp(-margin / sigma)); in a single-choice group, the softmax of the same ratios.

    `sigma` is (labels,). `surprise` is the chance of a class that the examples never showed.
    """

    sigma: np.ndarray
    surprise: float
    single_choice: tuple[tuple[int, ...], ...]

    def probabilities(self, margins: np.ndarray) -> np.ndarray:
        ratios = margins / self.sigma
        p = expit(ratios)
        p = np.where(np.isinf(margins), p.clip(self.surprise, 1 - self.surprise), p)
        for group in self.single_choice:
            p[:, group] = _choice(ratios[:, group]) * (1 - self.surprise) + self.surprise / len(group)
        return p


def calibrate(held_out: np.ndarray, answers: Answers, scheme: Scheme, method: Method) -> Calibration:
    """From held-out margins, shaped like `answers.labels`.

    One sigma makes the expected and the true number of positives agree: label by label for macro, pooled
    for micro. Those always agree in a single-choice group, so its own sigma does the same for the number
    of right choices.
    """
    usable = np.isfinite(held_out) & answers.known
    sizes = np.abs(held_out[usable])
    sigmas = (SIGMAS * (np.median(sizes) if sizes.any() else 1) + 1e-9).astype(np.float32)
    sigma = np.empty(len(scheme.names), np.float32)
    free = ~scheme.is_single
    for group in scheme.single_choice:
        margins = held_out[:, group]
        right = answers.labels[:, group][np.arange(len(margins)), margins.argmax(axis=1)].sum()
        sigma[list(group)] = min(sigmas, key=lambda s: abs(_choice(margins / s).max(axis=1).sum() - right))

    margins = np.where(usable, held_out, -np.inf)[:, free]
    positives = (answers.labels & usable)[:, free].sum(axis=0)

    def mismatch(sigma: float) -> float:
        gaps = expit(margins / sigma).sum(axis=0, dtype=np.float64) - positives
        return np.abs(gaps).sum() if method.average == "macro" else abs(gaps.sum())

    sigma[free] = min(sigmas, key=mismatch)
    return Calibration(sigma, 0.5 / (len(held_out) + 2), scheme.single_choice)


def _choice(ratios: np.ndarray) -> np.ndarray:
    return softmax(np.nan_to_num(ratios, posinf=1e9, neginf=-1e9), axis=1)
