"""How long a review takes and how often it is wrong, measured from the reviews made."""

import math

import numpy as np
from numpy.typing import ArrayLike

FEWEST_TIMED = 20
FEWEST_PAIRS = 20
# A document left open over lunch did not take an hour of work.
LONGEST_IN_MEDIANS = 5


def at_work(seconds: ArrayLike) -> np.ndarray:
    """The times of reviews, without the breaks in them."""
    return np.minimum(seconds, LONGEST_IN_MEDIANS * np.median(np.asarray(seconds, float)))


def measure_pace(lengths: ArrayLike, seconds: ArrayLike) -> tuple[float, float] | None:
    """(seconds a document, seconds for each 1,000 characters), neither negative; None from too few reviews.

    The line passes through the mean, as it is the mean time that is paid for.
    """
    if np.size(seconds) < FEWEST_TIMED:
        return None
    thousands, taken = np.asarray(lengths, float) / 1000, at_work(seconds)
    slope = 0.0
    if np.ptp(thousands) > 0:
        slope = np.clip(np.polyfit(thousands, taken, 1)[0], 0, taken.mean() / thousands.mean())
    return max(float(taken.mean() - slope * thousands.mean()), 0.0), float(slope)


def measure_error_rate(disagreeing: int, pairs: int) -> float | None:
    """The share of documents that one reviewer gets wrong, from pairs of independent reviews.

    Two reviews agree when both are right, so this misses errors that both make alike.
    """
    if pairs < FEWEST_PAIRS:
        return None
    return 1 - math.sqrt(1 - min(disagreeing, pairs - 1) / pairs)
