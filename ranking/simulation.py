"""Replaying a review against an answer key, to measure what an order buys."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from ranking import inputs
from ranking.measures import Table, averaged, error_reduction
from ranking.problem import Scheme
from ranking.published.orders import oracle_priority
from ranking.review import Review

BATCH = 10
MOST_BATCHES = 400  # A refresh costs as much as the pool is large, so a large pool gets larger batches.
STATIC_ORDERS = ("utility", "confidence", "random")
STATIC_BATCH = 2000


@dataclass(frozen=True, eq=False)
class Replay:
    """`f[n]` is the true F after n reviews, for n from 0 to N. `positions` are the N texts as served."""

    f: np.ndarray
    positions: np.ndarray

    @property
    def start(self) -> float:
        return float(self.f[0])

    @property
    def er(self) -> np.ndarray:
        """ER(n): the share of the starting error, 1 - F, that n reviews removed."""
        return error_reduction(self.f, self.start)

    def er_at(self, share: float) -> float:
        """ER once that share of the texts is reviewed."""
        return float(self.er[round(share * len(self.positions))])

    def ener(self, share: float) -> float:
        """The mean of ER(n) - n/N for a reviewer who may stop at any time, on average after that share.

        A random order scores about 0.
        """
        if not 0 < share <= 1:
            raise ValueError(f"share must be above 0 and at most 1, not {share!r}")
        size = len(self.positions)
        n, goes_on = np.arange(1, size + 1), max(1 - 1 / (share * size), 0)
        stops = goes_on ** (n - 1) * np.where(n < size, 1 - goes_on, 1)
        return float(stops @ (self.er[1:] - n / size))

    def reviews_for(self, target: float) -> int:
        """The fewest reviews that bring F to `target`."""
        if not 0 <= target <= 1:
            raise ValueError(f"target must be from 0 to 1, not {target!r}")
        return int(np.argmax(self.f >= target - 1e-12))


def simulate(
    review: Review,
    truth: Iterable[Collection[str]],
    orders: Sequence[str] | None = None,
    *,
    batch: int | None = None,
    progress: Callable[[float], object] | None = None,
) -> dict[str, Replay]:
    """Reviews every text in each of `orders` (by default the review's own), answering from `truth`.

    All orders start from one model, and `review` is left as it was. Only "oracle" sees an answer before
    it asks. The order is refreshed every `batch` reviews: by default 10, or 1/400 of a larger pool.
    `progress` is called with the fraction done.
    """
    answers = [inputs.label_set(labels, "Each entry of truth") for labels in truth]
    standing = review.standing
    if len(answers) != len(standing.pool) or not answers:
        raise ValueError(
            f"truth needs an entry for each text: it has {len(answers)} for {len(standing.pool)}"
        )
    if len(standing.waiting) < len(standing.pool):
        raise ValueError("A simulation starts from a review with nothing recorded")
    if unknown := set().union(*answers).difference(review.scheme.names):
        raise ValueError(f"truth has {min(unknown)!r}, which the review lacks: name it in labels=[...]")
    if batch is not None and batch < 1:
        raise ValueError(f"batch must be at least 1, not {batch!r}")
    orders = list(dict.fromkeys(orders or [review.method.order]))

    def report(finished: int, fraction: float) -> None:
        if progress:
            progress((finished + fraction) / len(orders))

    size = batch or max(BATCH, len(answers) // MOST_BATCHES)
    return {
        order: _replay(review, answers, order, size, partial(report, i)) for i, order in enumerate(orders)
    }


def _replay(
    first: Review, answers: list[set[str]], order: str, batch: int, progress: Callable[[float], None]
) -> Replay:
    # The oracle picks its own documents, but its model retrains when that of the talk's other orders would.
    review = first.with_order("random" if order == "oracle" else order, copies=False)
    method, scheme, examples = review.method, review.scheme, review.standing.answers.examples
    truth = scheme.encode(answers)
    sparse_truth = sparse.csr_array(truth)
    stays_single = set(scheme.single_choice) <= set(Scheme.guess(scheme.names, truth).single_choice)
    if order in STATIC_ORDERS and not method.learns_from_reviews(examples) and stays_single:
        batch = STATIC_BATCH  # No answer can change the order or a suggestion.

    f, served = np.empty(len(truth) + 1), list[int]()
    while len(served) < len(truth):
        positions = review.next(batch)
        decided = review.standing.decided[examples:]
        if order == "oracle":
            waiting = review.standing.waiting - examples
            priority = oracle_priority(truth, decided.toarray(), method)[waiting]
            positions = waiting[np.argsort(-priority, kind="stable")[:batch]].tolist()
        tables = _corrected(Table.of(sparse_truth, decided), truth[positions], decided[positions].toarray())
        # The next batch writes this one's last point again, with whatever its refresh changed.
        f[len(served) : len(served) + len(positions) + 1] = averaged(tables, method.average, method.beta)
        for position in positions:
            review.record(position, answers[position])
        served += positions
        progress(len(served) / len(truth))
    return Replay(f, np.array(served))


def _corrected(table: Table, truth: np.ndarray, decided: np.ndarray) -> Table:
    """`table` as it is, then after each of these documents is corrected in turn."""
    found, removed = (
        np.pad(errors, ((1, 0), (0, 0))).cumsum(axis=0) for errors in (truth & ~decided, decided & ~truth)
    )
    return Table(table.tp + found, table.fp - removed, table.fn - found)
