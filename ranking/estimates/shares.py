"""How many documents truly have each label, in any segments of them."""

from dataclasses import dataclass

import numpy as np

from ranking.estimates.evidence import can_estimate
from ranking.estimates.worlds import Worlds
from ranking.ranges import Estimate, nearest
from ranking.standing import Standing

FEWEST_ASKED = 30  # Until so many answers know of a label added later, its range allows for anything.


@dataclass(frozen=True, eq=False)
class LabelCounts:
    """`sizes` is (segments,). The others are (segments, labels), and `labelled` counts today's labels."""

    sizes: np.ndarray
    labelled: np.ndarray
    low: np.ndarray
    value: np.ndarray
    high: np.ndarray

    def shares(self, segment: int) -> list[Estimate]:
        ends = np.column_stack([self.low[segment], self.value[segment], self.high[segment]])
        return [Estimate(*each) for each in (ends / self.sizes[segment]).tolist()]


def shares_of(standing: Standing, rows: np.ndarray) -> dict[str, Estimate]:
    return dict(zip(standing.scheme.names, count_labels(Worlds(standing, [rows])).shares(0), strict=True))


def count_labels(worlds: Worlds) -> LabelCounts:
    """In each of the worlds' segments. With too little evidence, the range allows for any answers."""
    standing, members = worlds.standing, worlds.members
    answers, sizes = standing.answers, np.diff(members.indptr)
    read = answers.only(~np.isin(answers.rows, standing.hasty.rows[standing.hasty.unread > 0]))
    answered, labelled = members[:, read.rows], (members @ standing.decided).toarray().astype(float)
    settled = answered @ read.labels
    most = settled + sizes[:, None] - answered @ read.known
    if not can_estimate(standing):
        return LabelCounts(sizes, labelled, settled, labelled, most)
    draws = worlds.true_counts(members)
    low, high = nearest(draws)
    if answers.asked is not None:
        is_new = answers.known.sum(0) < FEWEST_ASKED
        low, high = np.where(is_new, settled, low), np.where(is_new, most, high)
    low, value, high = np.clip([low, draws.mean(0), high], settled, most)
    return LabelCounts(sizes, labelled, np.minimum(low, value), value, np.maximum(high, value))
