"""The paper's equations: what the machine alone, people alone and a split between them earn."""

import math
from dataclasses import dataclass

import numpy as np

from ranking.arrays import Parallel
from ranking.joint.costs import Cells, Costs, LabelMatrices
from ranking.joint.tariff import Tariff
from ranking.measures import Table, f_beta


@dataclass(frozen=True, eq=False)
class Ledger(Parallel):
    """For each document: the `value` of its suggestions, and what a review would `gain` and `cost`.

    `loss` is what the suggestions' errors cost. It is the gain too, if reviewers never err.
    """

    value: np.ndarray
    loss: np.ndarray
    gain: np.ndarray
    cost: np.ndarray

    @classmethod
    def of(
        cls, belief: np.ndarray, decided: np.ndarray, lengths: np.ndarray, costs: Costs, tariff: Tariff
    ) -> "Ledger":
        """Expected figures from probabilities, or true ones from the truth; both (documents, labels).

        A reviewer who errs is taken to err as badly as the machine does when it is wrong on that document.
        Where the machine cannot be wrong, the error costs what an average label's does.
        """
        worth = tariff.worth(belief, decided)
        gain = loss = np.maximum(worth.perfect - worth.machine, 0)
        if costs.error_rate:
            wrong = 1 - tariff.chance(np.asarray(belief, float), decided)
            tp, fp, fn, tn = tariff.value
            severity = np.full(len(loss), np.mean(tp - fn + tn - fp) / 2)
            gain = loss - costs.error_rate * np.divide(loss, wrong, out=severity, where=wrong > 1e-6)
        return cls(worth.machine, loss, gain, worth.checking + costs.handling(lengths))

    def merged(self, first: np.ndarray) -> "Ledger":
        """Each document's figures moved to position `first`, where one review serves all its duplicates."""
        value, loss, gain = (
            np.bincount(first, part, len(first)) for part in (self.value, self.loss, self.gain)
        )
        return Ledger(value, loss, gain, self.cost * (first == np.arange(len(first))))

    @property
    def net(self) -> np.ndarray:
        return self.gain - self.cost

    @property
    def machine_only(self) -> float:
        """A, equation 2."""
        return float(self.value.sum())

    @property
    def human_only(self) -> float:
        """H, equation 3."""
        return self.machine_only + float(self.net.sum())

    def joint(self, sent: np.ndarray) -> float:
        """G, equation 1, when people take the documents `sent` (positions or a mask)."""
        return self.machine_only + float(self.net[sent].sum())

    def value_cost_ratio(self, sent: np.ndarray | slice = slice(None)) -> float:
        """ΔV/ΔC, equation 4: people pay on these documents when it is at least 1. NaN for 0/0."""
        gain, cost = float(self.gain[sent].sum()), float(self.cost[sent].sum())
        return gain / cost if cost else math.copysign(math.inf, gain) if gain else math.nan

    def profit_curve(self, order: np.ndarray) -> np.ndarray:
        """G after 0, 1, ... len(order) documents have been sent in this order."""
        return self.machine_only + np.concatenate([[0], self.net[order].cumsum()])


def confusion(table: Table, beta: float = 1.0) -> np.ndarray:
    """C_β = 1 − micro F_β (equation 5), without the table's label axis."""
    return 1 - f_beta(table.pooled(), beta)[..., 0]


def r_score(table: Table, beta: float = 1.0) -> np.ndarray:
    """R_β = 1 / C_β (equation 7): the least value-to-cost constant R at which people pay on a set.

    It is infinite for a set without errors, and NaN for one with nothing to find and nothing claimed.
    """
    with np.errstate(divide="ignore"):
        return np.where(table.used.any(axis=-1), 1 / confusion(table, beta), np.nan)


def proportional_matrices(r: float, beta: float = 1.0) -> LabelMatrices:
    """The matrices under which ΔV/ΔC = R (1 − F_β), which is equation 6.

    The substitution that the paper prints before equation 6 does not give it; this one does.
    """
    return LabelMatrices(value=Cells(tp=r * beta**2, fp=-r), cost=Cells(tp=1 + beta**2, fp=1, fn=beta**2))
