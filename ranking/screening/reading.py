"""What has been read so far, as the stop and the estimate may use it. Duplicates count once."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ranking.standing import Standing


@dataclass(frozen=True, eq=False)
class Reading:
    """`included`, `ranked` and `rows` run over the reviews in the order made.

    A review is `ranked` if the queue chose its document. `unread` has the rows that wait, of which
    `undecided` were passed over. The latest of them arrived after `since` reviews.
    """

    examples_found: int
    rows: np.ndarray
    included: np.ndarray
    ranked: np.ndarray
    unread: np.ndarray
    undecided: int
    since: int

    @classmethod
    def of(
        cls, standing: Standing, unranked: np.ndarray, undecided: np.ndarray, arrived: np.ndarray | None
    ) -> Self:
        answers, once = standing.answers, standing.counts_once
        copies = np.arange(standing.scores.shape[0]) if standing.copies is None else standing.copies
        is_review = once & (np.arange(len(once)) >= answers.examples)
        included, groups = answers.labels[:, 0], copies[answers.rows]
        waiting = standing.waiting[~np.isin(copies[standing.waiting], groups)]
        unread = waiting[np.unique(copies[waiting], return_index=True)[1]]
        latest = 0 if arrived is None else int(arrived[unread].max(initial=0))
        return cls(
            int(included[once & ~is_review].sum()),
            answers.rows[is_review],
            included[is_review],
            ~np.isin(answers.rows[is_review], unranked),
            unread,
            int(np.isin(copies[unread], copies[undecided]).sum()),
            int(is_review[:latest].sum()),
        )

    @property
    def found(self) -> int:
        return self.examples_found + int(self.included.sum())
