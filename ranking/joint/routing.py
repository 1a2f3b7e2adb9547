"""Our router: a document is hard when a review's expected gain in value exceeds its expected cost."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from ranking.arrays import row_slices
from ranking.joint.costs import Costs
from ranking.joint.economics import Ledger
from ranking.joint.tariff import Tariff
from ranking.standing import Standing
from ranking.suggestions import Suggestions

# (Document, label) pairs handled at once; the working arrays then stay in the processor's cache.
BLOCK = 100_000


@dataclass(frozen=True, eq=False)
class Routing:
    """The waiting documents of a standing, divided between people and the machine.

    `ledger` is parallel to `standing.waiting`. `order` holds positions in it, hardest first, one for each
    possible review: duplicates are reviewed once, so the first of them carries the figures of all.
    `first` gives each position the one that stands for it.
    """

    standing: Standing
    ledger: Ledger
    order: np.ndarray
    first: np.ndarray

    @property
    def count(self) -> int:
        """How many reviews are worth their cost."""
        return int((self.ledger.net > 0).sum())

    @property
    def hard(self) -> np.ndarray:
        """Bool, parallel to `standing.waiting`."""
        return self.ledger.net[self.first] > 0

    @property
    def accepted(self) -> int:
        """How many documents stay with the machine, duplicates included."""
        return int((~self.hard).sum())

    @property
    def profit(self) -> np.ndarray:
        """The expected profit after 0, 1, ... len(order) reviews. It is highest at `count`."""
        return self.ledger.profit_curve(self.order)

    def hardest(self, count: int | None = None) -> np.ndarray:
        """The rows of the `count` hardest documents; by default, of all that are worth their cost."""
        return self.standing.waiting[self.order[: self.count if count is None else count]]


def route(standing: Standing, costs: Costs | None = None, lengths: np.ndarray | None = None) -> Routing:
    """Routes the standing's suggestions as they are. `lengths` has every row's length in characters.

    Without costs each wrong label costs 1 and review is free, so the order is by expected wrong labels.
    """
    costs = costs or Costs()
    tariff = Tariff(costs, standing.scheme)
    lengths = np.zeros(standing.scores.shape[0]) if lengths is None else np.asarray(lengths)
    ledger = Ledger.concatenate(
        [
            Ledger.of(belief, standing.labels(rows), lengths[rows], costs, tariff)
            for rows, belief in _blocks(standing)
        ]
    )
    _, reviews, group = np.unique(standing.copies[standing.waiting], return_index=True, return_inverse=True)
    first = reviews[group]
    ledger = ledger.merged(first)
    return Routing(standing, ledger, reviews[np.argsort(-ledger.net[reviews], kind="stable")], first)


def for_profit(
    standing: Standing, costs: Costs, lengths: np.ndarray | None = None, fixed: Suggestions | None = None
) -> Routing:
    """Decides anew for profit in place of F, but for the labels that are `fixed`, and routes the result.

    The result's `standing` has those suggestions, and each review's expected net gain as its `gain`.
    """
    tariff = Tariff(costs, standing.scheme)
    chosen = sparse.vstack(
        [sparse.csr_array(tariff.decide(belief)) for _, belief in _blocks(standing)], "csr"
    )
    chosen = fixed[standing.waiting].over(chosen) if fixed else chosen
    settled = np.concatenate([standing.answers.rows, standing.bulk])
    stacked = sparse.vstack([chosen, standing.decided[settled]], "csr")
    decided = stacked[np.argsort(np.concatenate([standing.waiting, settled]))]
    routing = route(replace(standing, decided=decided), costs, lengths)
    return replace(routing, standing=replace(routing.standing, gain=routing.ledger.net, priority=None))


def _blocks(standing: Standing) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The waiting rows in one or more blocks, each with its dense probabilities."""
    for some in row_slices((len(standing.waiting), standing.scores.shape[1]), BLOCK):
        yield standing.waiting[some], standing.scores.dense(standing.waiting[some])
