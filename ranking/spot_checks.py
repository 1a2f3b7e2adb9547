"""Spot checks: documents drawn at random into the queue, to show what the unread ones are like."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ranking.arrays import Parallel
from ranking.auto.trust import answered_by
from ranking.history import Journal, Keys
from ranking.standing import Standing

HEAD = 1000  # The places of the queue that get spot checks.
FIRST_SHARE, LEAST_SHARE, HALVED_AFTER = 0.25, 0.015, 15  # The last is a number of spot checks.
# The part of the chances that is spread evenly, so that errors cannot hide where the model is sure.
EVEN_SHARE = {"labels": 0.5, "score": 0.2, "shares": 0.2}
BULK_DOUBT = 0.25  # The model has learnt from labels given in bulk, so its being sure of them says little.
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
    """The share of a correcting queue to draw. It is high while something is unchecked, and then fades.

    That is the pool, as far as the examples are unlike it, labels given in bulk, and new documents.
    """
    if not len(standing.waiting):
        return 1 if np.isneginf(standing.bulk_priority).all() else FIRST_SHARE
    checked = standing.answers.rows[standing.drawn > 0]
    has_none = not standing.answers.labels[standing.answers.examples :].any(1).all()
    due = max(standing.strange, standing.none_unshown * has_none) ** 1.5 / (1 + len(checked) / HALVED_AFTER)
    doubted = [standing.in_bulk.given] if standing.in_bulk else []
    if newest := standing.waves.max():
        doubted.append(standing.waves == newest)
    for inside in doubted:
        due = max(due, inside[standing.unread].mean() ** 0.5 / (1 + inside[checked].sum() / HALVED_AFTER))
    return float(LEAST_SHARE + FIRST_SHARE * due)


def offer(standing: Standing, held: np.ndarray, share: float, aim: str) -> tuple[np.ndarray, Draws]:
    """The head of the queue with that share of spot checks, and the draws. `held` rows take no place."""
    order = standing.head(HEAD)
    first = len(standing.answers.rows) + len(np.intersect1d(held, standing.unread))
    is_check = (first + np.arange(HEAD) + 1) * GOLDEN % 1 < share
    candidates = zip(*_draw(standing, held, 2 * int(is_check.sum()), aim), strict=True)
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


def _draw(standing: Standing, held: np.ndarray, count: int, aim: str) -> tuple[list[int], list[float]]:
    """Rows drawn one after another, and each one's chance at its turn.

    The chance grows with the spread of what a document and its duplicates add to the figure, which
    estimates their total best.
    """
    rows = standing.unread[~np.isin(standing.unread, held)]
    rows = rows[standing.copies[rows] == rows]
    if not count or not len(rows):
        return [], []
    variance, sizes = _variance(standing, aim), np.bincount(standing.copies[standing.unread])[rows]
    variance[standing.bulk] += BULK_DOUBT
    spread, even = np.sqrt(variance.clip(0))[rows], EVEN_SHARE[aim]
    weights = sizes * (spread + spread.mean() * even / (1 - even) + 1e-9)
    if aim == "score" and standing.sources:  # What no source answered says little about them.
        weights *= np.where(answered_by(standing.sources)[rows], 1, 1e-3)
    rng = np.random.default_rng([standing.method.seed, int(np.count_nonzero(standing.drawn))])
    lots = rng.exponential(size=len(variance))[rows] / weights
    first = np.argpartition(lots, min(count, len(rows)) - 1)[:count]
    first = first[np.argsort(lots[first])]
    left = weights.sum(dtype=float) - np.cumsum(weights[first], dtype=float) + weights[first]
    return rows[first].tolist(), (weights[first] / left).clip(max=1).tolist()


def _variance(standing: Standing, aim: str) -> np.ndarray:
    """How unsure the model is of what each document adds to the figure that is aimed at."""
    scores, scheme = standing.scores, standing.scheme
    if aim == "labels":
        return scores.doubt()
    variances = scores.variances()
    if aim == "shares":
        # Every share has to be known, so the one with the widest range counts most.
        open_by_label = variances[standing.unread].sum(0)
        return variances @ (open_by_label / max(open_by_label.max(initial=0), 1e-9)) ** 2
    # Of a single choice, only the chosen label's chance matters: it is right or it is not.
    said = [source.said for source in standing.sources] or [standing.decided]
    chosen = sum((variances * each) @ scheme.is_single for each in said) / len(said)
    return chosen + variances @ ~scheme.is_single
