"""Macro averages from an audit, which sees too little of a rare label to judge it alone.

Labels of like size are pooled to measure their errors. The lower bound then places those errors on
the labels where they cost most, and the upper bound where they cost little, so that neither assumes
that labels of like size are alike. The best guess lies midway
between their mean and an even spread.
"""

import numpy as np

from ranking.audit.resampling import Unseen
from ranking.measures import Table

# A label with this many claims in the sample is judged by itself.
ENOUGH_CLAIMS = 10


def macro_draws(unseen: Unseen, weights: tuple[float, float], side: int) -> np.ndarray:
    """Draws of the macro average of TP / (TP + a FP + b FN), for `weights` (a, b) and a side as in Unseen."""
    seen, open_claims = unseen.seen, unseen.claims.sum(0)
    alone = unseen.sampled_claims >= ENOUGH_CLAIMS
    claims = seen.tp + seen.fp + open_claims
    groups = _tiers(claims, alone, base=8)
    false_share = unseen.false_share(groups, side) @ groups.T

    # A label that nobody claims scores 0 if even one document has it, and a sample seldom finds that one.
    # The best guess asks the model, or it would run high. The bounds never do.
    presumed = (claims == 0) * -np.expm1(-unseen.expected) * (side == 0 and weights[1] > 0)

    def mean(scores: np.ndarray) -> np.ndarray:
        present = np.maximum(scores[1], presumed).sum(-1)
        return np.where(present > 0, scores[0].sum(-1) / np.maximum(present, 1e-12), 1)

    def table(false: np.ndarray | float, misses: np.ndarray) -> Table:
        return Table(seen.tp + (1 - false) * open_claims, seen.fp + false * open_claims, seen.fn + misses)

    def kindest() -> np.ndarray:
        # A measure is convex in the misses, so the lumps in which they are drawn flatter it.
        return mean(_scores(table(false_share, unseen.misses(np.eye(len(claims)), side)), weights))

    def harshest() -> np.ndarray:
        tiers, usual = _tiers(claims, alone, base=2), false_share.mean(0)
        misses = np.zeros_like(false_share)
        before = table(usual, np.zeros(len(claims)))
        for tier, count in zip(tiers.T > 0, unseen.misses(tiers, 0).T, strict=True):
            misses[:, tier] = _place(count, before, weights, tier)
        if side:
            everywhere = np.ones((len(claims), 1))
            count = unseen.imagined_misses(everywhere)[:, 0]
            misses += _place(count, table(usual, misses.mean(0)), weights, everywhere[:, 0] > 0)
        # It is concave in the false claims, so at worst a pooled label's claims are all false or all true.
        even, false, true = (_scores(table(x, misses), weights) for x in (false_share, 1.0, 0.0))
        return mean(np.where(alone, even, false_share * false + (1 - false_share) * true))

    def even() -> np.ndarray:
        # A rare label's misses mostly escape the sample, so it takes a share of its pool's.
        shares = groups * np.sqrt(claims)[:, None]
        misses = unseen.misses(groups, 0) @ (shares / np.maximum(shares.sum(0), 1)).T
        return mean(_scores(table(false_share, misses), weights))

    if side == 0:
        return (kindest() + harshest() + 2 * even()) / 4
    return kindest() if side > 0 else harshest()


def _tiers(claims: np.ndarray, alone: np.ndarray, base: int) -> np.ndarray:
    """Groups (labels, groups): each label of `alone` by itself, the others by powers of `base`."""
    tier = np.where(claims > 0, 1 + np.floor(np.log(np.maximum(claims, 1)) / np.log(base) + 1e-9), 0)
    names, group = np.unique(np.where(alone, -1 - np.arange(len(claims)), tier), return_inverse=True)
    return np.eye(len(names))[group]


def _place(count: np.ndarray, table: Table, weights: tuple[float, float], among: np.ndarray) -> np.ndarray:
    """Spread each of `count` misses over the labels `among`, the costliest first: a column for each."""
    labels = np.flatnonzero(among)
    if len(labels) == 1:
        return count[:, None]
    steps = np.unique(np.r_[0, np.ceil(1.3 ** np.arange(np.log(count.max() + 2) / np.log(1.3) + 1))])
    score, presence = _scores(Table(table.tp, table.fp, table.fn + steps[:, None]), weights)
    cost = -np.diff((score + 1 - presence)[:, labels], axis=0) / np.diff(steps)[:, None]
    order = np.argsort(-cost, axis=None, kind="stable")
    step, label = np.unravel_index(order, cost.shape)
    size = np.diff(steps)[step]
    spent = np.r_[0, np.cumsum(size)]
    taken = np.pad(np.cumsum(size * (label == np.arange(len(labels))[:, None]), axis=1), ((0, 0), (1, 0)))
    return np.column_stack([np.interp(count, spent, its_own) for its_own in taken])


def _scores(table: Table, weights: tuple[float, float]) -> np.ndarray:
    """Each label's score times its presence, and its presence: a fraction of a document counts in part."""
    on_fp, on_fn = weights
    presence = np.minimum(1, table.tp + (on_fp > 0) * table.fp + (on_fn > 0) * table.fn)
    total = table.tp + on_fp * table.fp + on_fn * table.fn
    return np.array([presence * table.tp / np.maximum(total, 1e-12), presence])
