"""How far the examples and the earlier reviews can speak for the documents to review."""

import numpy as np

from ranking.scores import Scores

CHOSEN_UNTIL = 30  # So few examples are wholly strange, and twice as many half so.
SURPRISING = 10  # Documents that so many reviews should have met, and none did, were not there yet.


def strangeness(examples: Scores, pool: Scores) -> float:
    """From 0, for many examples that the model sees as it sees the pool, to 1. The scores are held out.

    It is a chi-squared distance, beyond chance, in the labels' shares, in the number of labels and in
    doubt. A small set cannot show that it is typical, and most small sets are picked by hand.
    """
    if min(examples.shape[0], pool.shape[0]) < 2:
        return 1.0
    (ours, our_noise), (theirs, their_noise) = _profile(examples), _profile(pool)
    squares, means = (ours - theirs) ** 2 - our_noise - their_noise, (ours + theirs) / 2 + 1e-9
    shares = (squares[2:] / means[2:]).sum() / means[2:].sum()
    amounts = (squares[:2] / means[:2] ** 2).clip(0).sum()
    return float(min(max(shares, 0) + amounts + CHOSEN_UNTIL / examples.shape[0], 1))


def wave_starts(pool: np.ndarray, reviewed: np.ndarray) -> np.ndarray:
    """The rows at which documents begin that came after some of the `reviewed` rows, which are in order.

    New documents take the last rows, so the reviews show when they came, in files or one by one.
    """
    reach = np.maximum.accumulate(pool.searchsorted(reviewed)) + 1
    starts, since = [], 0
    for count in (np.flatnonzero(np.diff(reach, append=len(pool))) + 1).tolist():
        if (count - since) * (1 - reach[count - 1] / len(pool)) > SURPRISING:
            starts.append(pool[reach[count - 1]])
            since = count
    return np.array(starts, int)


def _profile(scores: Scores) -> tuple[np.ndarray, np.ndarray]:
    """The means of doubt, of the number of labels and of each label's probability, and their variances."""
    kept, (count, width) = scores.kept, scores.shape
    amounts = np.array([scores.doubt(), kept.sum(1)], float)
    means = np.concatenate([amounts.mean(1), np.bincount(kept.indices, kept.data, width) / count])
    squares = np.concatenate([(amounts**2).mean(1), np.bincount(kept.indices, kept.data**2, width) / count])
    return means, (squares - means**2) / (count - 1)
