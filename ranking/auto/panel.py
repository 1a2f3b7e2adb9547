"""Experts for thousands of labels, where a table of texts by labels would not fit in memory.

The labels are dealt among several sets of experts. Each learns from the texts that have one of its labels,
and from some of the others, so that memory grows with the answers and not with answers times labels.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ranking.auto.experts import Experts
from ranking.auto.regressions import Opinions, Regressions
from ranking.auto.space import MOST_TOGETHER, Points
from ranking.auto.terms import FLOOR

LABELS, FEWEST_LABELS = 250, 50  # For each set.
FEWEST_TEXTS, MOST_TEXTS = 1_500, 3_000
WRITTEN_OUT = 500


@dataclass(frozen=True, eq=False)
class Panel:
    """`columns` has the labels of each of the `members`."""

    members: tuple[Regressions, ...]
    columns: tuple[np.ndarray, ...]

    def opinions(self, points: Points) -> Opinions:
        """As `Experts.opinions`."""
        found = [member.opinions(points) for member in self.members]
        order = np.argsort(np.concatenate(self.columns))
        return {kind: np.hstack([part[kind] for part in found]).take(order, 1) for kind in found[0]}


Fitted = Experts | Regressions | Panel


def fit_experts(
    points: Points,
    labels: np.ndarray,
    known: np.ndarray,
    progress: Callable[[float], object],
    *,
    which: type[Experts | Regressions] = Experts,
) -> tuple[Fitted, Callable[[slice], Opinions]]:
    """The experts, and a function that gives their held-out opinions on some rows of `points`."""
    if labels.shape[1] <= MOST_TOGETHER:
        experts, opinions = which.fit(points, labels, known, progress)
        return experts, lambda rows: {name: scores[rows] for name, scores in opinions.items()}

    positives, shuffled = sparse.csc_array(labels), np.random.default_rng(0).permutation(len(labels))
    width, by_size = labels.shape[1], np.argsort(np.diff(positives.indptr), kind="stable")
    count = max(-(-width // LABELS), min(positives.nnz // MOST_TEXTS + 1, width // FEWEST_LABELS))
    members, parts = [], []
    for number in range(count):
        columns = np.sort(by_size[number::count])
        rows = _texts_for(positives[:, columns], shuffled)
        cells = np.ix_(rows, columns)
        member, found = Regressions.fit(points[rows], labels[cells], known[cells], float, FLOOR, WRITTEN_OUT)
        members.append(member)
        parts.append((rows, columns, {kind: scores.astype(np.float16) for kind, scores in found.items()}))
        progress((number + 1) / count)
    panel = Panel(tuple(members), tuple(columns for _, columns, _ in parts))

    def held_out(wanted: slice) -> Opinions:
        opinions = panel.opinions(points[wanted])
        for rows, columns, found in parts:
            learnt = slice(*np.searchsorted(rows, [wanted.start, wanted.stop]))
            for kind, scores in found.items():
                opinions[kind][np.ix_(rows[learnt] - wanted.start, columns)] = scores[learnt]
        return opinions

    return panel, held_out


def _texts_for(positives: sparse.csc_array, shuffled: np.ndarray) -> np.ndarray:
    """Ascending. The labels take turns to choose one of their texts, and then any others fill the room."""
    positives = positives[shuffled].tocsc()
    positives.sort_indices()
    turn = np.full(len(shuffled), len(shuffled))
    own_turn = np.arange(positives.nnz) - np.repeat(positives.indptr[:-1], np.diff(positives.indptr))
    np.minimum.at(turn, positives.indices, own_turn)
    count = np.clip(2 * (turn < len(shuffled)).sum(), FEWEST_TEXTS, MOST_TEXTS)
    return np.sort(shuffled[np.argsort(turn, kind="stable")[:count]])
