"""Spot checks: documents drawn at random into the queue, to show what the unread ones are like."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ranking.arrays import Parallel
from ranking.history import Journal, Keys
from ranking.standing import Standing

HEAD = 1000  # The places of the queue that get spot checks.
FIRST_SHARE, LEAST_SHARE, HALVED_AFTER = 0.25, 0.015, 15  # The last is a number of spot checks.
TAKEN = -1
SLACK = 10  # An offer answered from further down than people have got was looked up, not served.
GOLDEN = (5**0.5 - 1) / 2  # Its multiples spread evenly, so the checks do at any share.


@dataclass(frozen=True, eq=False)
class Draws(Parallel):
    """A journal in today's rows."""

    rows: np.ndarray
    chances: np.ndarray
    places: np.ndarray

    @classmethod
    def taken_up(cls, journal: Journal | None, keys: Keys, answered: np.ndarray, held: np.ndarray) -> Self:
        """Those that are answered, or `held`: in somebody's hands, or skipped. Other offers lapse."""
        if journal is None:
            return cls(np.zeros(0, int), np.zeros(0), np.zeros(0, int))
        rows = keys.rows_of(journal.document_ids)
        reached = max(len(answered) - journal.answered, 0) + len(held) + SLACK
        kept = np.isin(rows, np.concatenate([answered, held])) & (journal.places < reached)
        return cls(rows[kept], journal.chances[kept], np.full(kept.sum(), TAKEN))


def share_due(standing: Standing) -> float:
    """The share of the next reviews to draw: most at first, and the more the stranger the examples are."""
    fading = 1 + np.count_nonzero(standing.drawn) / HALVED_AFTER
    return float(LEAST_SHARE + FIRST_SHARE * standing.strange**1.5 / fading)


def offer(standing: Standing, held: np.ndarray, share: float) -> tuple[np.ndarray, Draws]:
    """The head of the queue with that share of spot checks, and the draws. `held` rows take no place."""
    order = standing.head(HEAD)
    first = len(standing.answers.rows) + len(np.intersect1d(held, standing.waiting))
    is_check = (first + np.arange(HEAD) + 1) * GOLDEN % 1 < share
    candidates = zip(*_draw(standing, held, 2 * int(is_check.sum())), strict=True)
    is_held, ordinary = set(held.tolist()), iter(order.tolist())
    queue: dict[int, None] = {}
    offers = []
    for place, checks in enumerate(is_check.tolist()):
        if checks and (drawn := next((pair for pair in candidates if pair[0] not in queue), None)):
            queue[drawn[0]] = None
            offers.append((*drawn, place))
            continue
        for row in ordinary:
            fills = row not in queue and row not in is_held
            queue[row] = None
            if fills:
                break
        else:
            break
    rows, chances, places = np.array(offers).reshape(-1, 3).T
    return np.array(list(queue), int), Draws(rows.astype(int), chances, places.astype(int))


def _draw(standing: Standing, held: np.ndarray, count: int) -> tuple[list[int], list[float]]:
    """Rows drawn one after another, and each one's chance at its turn.

    The chance grows with the spread of a document's error, which estimates the total best. Half of it is
    even, so that errors cannot hide where the model is sure.
    """
    rows = standing.waiting[~np.isin(standing.waiting, held)]
    rows = rows[standing.copies[rows] == rows]
    if not count or not len(rows):
        return [], []
    spread = np.sqrt(standing.scores.doubt())
    weights = spread[rows] + spread[rows].mean() + 1e-9
    rng = np.random.default_rng([standing.method.seed, int(np.count_nonzero(standing.drawn))])
    lots = rng.exponential(size=len(spread))[rows] / weights
    first = np.argpartition(lots, min(count, len(rows)) - 1)[:count]
    first = first[np.argsort(lots[first])]
    left = weights.sum(dtype=float) - np.cumsum(weights[first], dtype=float) + weights[first]
    return rows[first].tolist(), (weights[first] / left).clip(max=1).tolist()
