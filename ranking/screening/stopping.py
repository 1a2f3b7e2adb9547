"""The sure stop: a sequential test that too many relevant documents are unread.

If `missed` were among `unread`, and the order were no worse than random, a review would find nothing with
a chance of at most 1 - missed / unread. Each such review adds minus the logarithm of that to the evidence.
A find takes some away, though never below zero (Page's cumulative sum). Screening may stop when the evidence
passes a bar that allows for every look, past and future.
"""

import math

import numpy as np

from ranking.screening.reading import Reading

COST_OF_A_FIND = 1.5


def too_many(found: int, recall: float) -> int:
    """The fewest missed documents that would put the recall short."""
    return math.floor(found / recall - found + 1e-9) + 1


def bar(missed: int) -> float:
    """The evidence that a random order reaches too early in under 5% of screenings.

    One look would need log(20), about 3. The more may be missed, the more finds come close to the end, and
    each gives the evidence a new start. A test works out the exact risk.
    """
    return 3 + 1.7 * math.log1p(missed / 7.5)


def reviews_to_stop(reading: Reading, recall: float) -> int:
    """How many more are needed, if none of them is relevant. 0 means that the recall is reached."""
    missed, unread = too_many(reading.found, recall), reading.unread
    if unread < missed:
        return 0
    lacking = bar(missed) - _cumulative_sum(reading, missed)
    ahead = _surprise(np.arange(unread, missed, -1), missed).cumsum()
    needed = int(np.searchsorted(ahead, lacking)) + 1 if lacking > 0 else 0
    # Doubtful documents are the likeliest to be relevant, so an order without them proves nothing.
    return max(needed, min(reading.undecided, unread - missed + 1))


def _cumulative_sum(reading: Reading, missed: int) -> float:
    """Reviews made before a document arrived could not have found it, so they do not count."""
    included, ranked = reading.included[reading.since :], reading.ranked[reading.since :]
    unread = reading.unread + np.arange(len(included), 0, -1)
    walk = np.where(included, -COST_OF_A_FIND, ranked * _surprise(unread, missed)).cumsum()
    return float(walk[-1] - walk.min(initial=0)) if len(walk) else 0


def _surprise(unread: np.ndarray, missed: int) -> np.ndarray:
    return -np.log1p(-missed / unread)
