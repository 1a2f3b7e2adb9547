"""What has been read so far, as the stop and the estimate may use it. Duplicates count once."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ranking.arrays import firsts
from ranking.problem import Rows
from ranking.standing import Standing


@dataclass(frozen=True, eq=False)
class StopFacts:
    """`unranked` rows were answered without the queue choosing them. `undecided` ones were read and have no
    answer yet. `arrived` gives each row the number of answers that there were when it came.
    """

    unranked: Rows = ()
    undecided: Rows = ()
    arrived: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Reading:
    """`included` and `ranked` are bool, and run over the reviews in the order made.

    A review is `ranked` if the queue chose its document. Of the `unread` documents, `undecided` were passed
    over. The latest of them arrived after `since` reviews.
    """

    examples_found: int
    included: np.ndarray
    ranked: np.ndarray
    unread: int
    undecided: int = 0
    since: int = 0

    @classmethod
    def of(cls, standing: Standing, facts: StopFacts, skipped: np.ndarray) -> Self:
        answers, copies, arrived = standing.answers, standing.copies, facts.arrived
        undecided = np.union1d(np.asarray(facts.undecided, np.int64), skipped)
        groups = copies[answers.rows]
        is_found, is_read = np.zeros((2, len(copies)), bool)
        is_found[groups[standing.counts_once & answers.labels[:, 0]]], is_read[groups] = True, True
        first = firsts(groups)
        examples, reviews = first[first < answers.examples], first[first >= answers.examples]
        unread = np.unique(copies[~is_read[copies]])
        return cls(
            int(is_found[groups[examples]].sum()),
            is_found[groups[reviews]],
            ~np.isin(groups[reviews], copies[np.asarray(facts.unranked, np.int64)]),
            len(unread),
            int(np.isin(unread, copies[undecided]).sum()),
            0 if arrived is None else int(np.searchsorted(reviews, arrived[unread].max(initial=0))),
        )

    @property
    def found(self) -> int:
        return self.examples_found + int(self.included.sum())


def likeliest_first(standing: Standing) -> np.ndarray:
    """The waiting rows' priority. Duplicates share theirs, as the queue adds them up."""
    groups = standing.copies[standing.waiting]
    return standing.scores.dense(standing.waiting)[:, 0] / np.bincount(groups)[groups]
