"""The way from the first suggestions to today's labels, all judged by today's evidence.

E(0) is the error of each document's first suggestion. Judging it anew at every refresh keeps ER(n)
a comparison of like with like, whatever was retrained, undone or added in between.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ranking.estimates.figures import overall
from ranking.estimates.scoring import is_unseen
from ranking.estimates.worlds import FEWEST_WORLDS, Worlds
from ranking.measures import Table, error_reduction
from ranking.suggestions import Suggestions

STEPS = 30


@dataclass(frozen=True)
class CurvePoint:
    """F with its range and ER after so many reviews. A random order removes `random_er` on average."""

    reviewed: int
    low: float
    f: float
    high: float
    er: float
    random_er: float


def curve(worlds: Worlds, first: sparse.csr_array) -> list[CurvePoint]:
    """From no review to all of them. `first` is bool (documents, labels): the first suggestions."""
    standing, method = worlds.standing, worlds.standing.method
    reviewed = standing.answers.rows[standing.answers.examples :]
    suggested, answers = first[reviewed], standing.decided[reviewed]
    # For each answer, the review that gave it: that of the first of its duplicates.
    _, earliest, group = np.unique(standing.copies[reviewed], return_index=True, return_inverse=True)
    review, done = earliest.argsort().argsort()[group], len(earliest)
    steps = np.unique(np.linspace(0, done, STEPS + 1).round().astype(int))
    step = np.searchsorted(steps, review, "right")
    found, removed = (
        _running_count(cells, step, len(steps)) for cells in (answers > suggested, suggested > answers)
    )
    start, points = _start(worlds, first), []
    for gained, dropped in zip(found, removed, strict=True):
        figure = overall(start + Table(gained, -dropped, -gained), method)
        points.append((figure.low, figure.value, figure.high))
    # What learning gained on the documents that still wait is spread evenly over the reviews.
    now = overall(worlds.now, method)
    learnt = np.array([now.low, now.value, now.high]) - points[-1]
    ends = np.sort(np.clip(points + learnt * (steps[:, None] / done if done else 1), 0, 1))
    reduction = error_reduction(ends[:, 1], ends[0, 1]) * (steps > 0)
    in_all = np.count_nonzero(np.bincount(standing.copies[standing.pool]))
    return [
        CurvePoint(n, low, f, high, er, n / in_all)
        for n, (low, f, high), er in zip(steps.tolist(), ends.tolist(), reduction.tolist(), strict=True)
    ]


def _start(worlds: Worlds, first: sparse.csr_array) -> Table:
    """The table of the first suggestions. An earlier model may have known what today's does not."""
    standing, given = worlds.standing, np.ones(len(worlds.inside), bool)
    # Of an example it has our model's view, which says nothing of another's.
    given[standing.answers.rows[: standing.answers.examples]] = not standing.sources
    if is_unseen(standing, earlier := Suggestions("first", given, first, first)):
        worlds = Worlds(standing, others=[earlier], most=FEWEST_WORLDS)
    return worlds.table(first, standing.pool)


def _running_count(cells: sparse.csr_array, step: np.ndarray, steps: int) -> np.ndarray:
    """How many cells of each label are set in the rows up to each step, (steps, labels)."""
    rows, columns = cells.nonzero()
    counts = np.zeros((steps, cells.shape[1]))
    np.add.at(counts, (step[rows], columns), 1)
    return counts.cumsum(axis=0)
