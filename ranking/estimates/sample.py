"""The documents whose labels are open, and of very many, the sample that stands for them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ranking.estimates.slips import MOST_CELLS, Picks, at_even_steps
from ranking.standing import Standing

MOST_DOCUMENTS = 4000  # For one segment. It grows with the root of their number.


@dataclass(frozen=True, eq=False)
class Sample:
    """`picks` has one row for each group of duplicates that was taken, with the `chance` that it had.

    `copies` is 1 for each one's documents, (picks, documents). `passed` marks the unread documents that might
    have been left out. There are `groups` to take from, and unless it `is_part`, no open document is outside.
    """

    picks: Picks
    chance: np.ndarray
    copies: sparse.csr_array
    is_open: np.ndarray
    passed: np.ndarray
    groups: int
    is_part: bool

    @classmethod
    def of(cls, standing: Standing, members: sparse.csr_array, inside: np.ndarray) -> Self:
        answers, hasty = standing.answers, standing.hasty
        is_open, is_unread = np.zeros((2, len(inside)), bool)
        is_open[standing.unread] = is_unread[standing.unread] = is_open[hasty.rows[hasty.unread > 0]] = True
        if answers.asked is not None:
            is_open[answers.rows[~answers.known.all(1)]] = True
        rows = np.flatnonzero(is_open & inside)
        _, first, group, sizes = np.unique(standing.copies[rows], True, True, True)
        taken, chance = _take(standing, rows[first], sizes, members)
        parts = np.ones(len(rows), np.float32), (group, rows)
        copies, passed = (
            sparse.csr_array(parts, (len(sizes), len(inside)))[taken],
            np.zeros(len(inside), bool),
        )
        passed[rows] = is_unread[rows] & (chance[group] < 1)
        picks = _picks(standing, rows[first[taken]])
        return cls(picks, chance[taken], copies, is_open, passed, len(sizes), len(rows) < is_open.sum())

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.copies.indptr)


def _picks(standing: Standing, rows: np.ndarray) -> Picks:
    """An answer stands, but for the labels that were added since, and as far as it may be unread."""
    answers, place, unread = (
        standing.answers,
        np.full(len(standing.copies), -1),
        np.zeros(len(standing.copies)),
    )
    place[answers.rows], unread[standing.hasty.rows] = np.arange(len(answers.rows)), standing.hasty.unread
    answered = np.flatnonzero(place[rows] >= 0)
    picks, rows = Picks(standing, rows, answered), rows[answered]
    picks.odds[answered] *= np.where(answers.known[place[rows]], unread[rows, None], 1)
    return picks


def _take(
    standing: Standing, rows: np.ndarray, sizes: np.ndarray, members: sparse.csr_array
) -> tuple[np.ndarray, np.ndarray]:
    """The places among `rows` of those to take, and the chance that each row had.

    It follows the model's doubt, with a part for each label and for each segment, however small.
    """
    most = min(MOST_DOCUMENTS * members.shape[0] ** 0.5, 2 * MOST_CELLS / standing.scores.shape[1])
    if len(rows) <= most:
        return np.arange(len(rows)), np.ones(len(rows))
    variances = standing.scores.variances()
    by_label = variances.sum(0)
    worth = (variances @ (1 / (by_label + 1) + 1 / (by_label.mean() + 1)))[rows].astype(float)
    worth, inside = sizes * (worth + worth.mean() / 10 + 1e-12), members[:, rows]
    worth *= inside.T @ (1 / (inside @ worth + 1e-12))
    chance = (most * worth / worth.sum()).clip(1e-9, 1)
    # A segment's documents lie side by side, so that the steps reach every one.
    order = np.argsort(inside.T @ np.arange(members.shape[0]), kind="stable")
    return np.sort(order[at_even_steps(chance[order])]), chance
