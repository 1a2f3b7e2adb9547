"""The sure stop."""

import math

import numpy as np

from ranking.screening.reading import Reading

RISK = 0.05


def too_many(found: int, recall: float) -> int:
    """The fewest missed documents that would put the recall short."""
    return math.floor(found / recall - found + 1e-9) + 1


def reviews_to_stop(reading: Reading, recall: float) -> int:
    """If none of them is relevant. 0 means that the recall is reached."""
    missed, unread = too_many(reading.found, recall), len(reading.unread)
    finds = np.flatnonzero(reading.included)
    start = max(reading.since, finds[-1] + 1 if len(finds) else 0)
    pool = unread + int(reading.ranked[start:].sum())
    shares = np.linspace(0, 1, 1000, endpoint=False)
    share = shares[shares**missed / (1 - shares) <= RISK][-1]
    return max(unread - max(math.floor(share * pool), missed - 1), reading.undecided)
