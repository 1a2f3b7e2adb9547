"""A routing summed up in a few plain numbers, to show or to store."""

import math
from dataclasses import dataclass

import numpy as np

from ranking.joint.costs import Costs
from ranking.joint.economics import r_score
from ranking.joint.routing import Routing
from ranking.measures import Table

CURVE_POINTS = 101


@dataclass(frozen=True)
class PlanSide:
    """The hard documents, the easy ones, or all. `ratio` is ΔV/ΔC and `r` is R_β; None where not finite."""

    documents: int
    gain: float
    cost: float
    hours: float
    wrong_labels: float
    ratio: float | None
    r: float | None


@dataclass(frozen=True)
class ProfitPlan:
    """Expected figures for the waiting documents. Duplicates count as one document.

    `profits` is the joint profit when `sent` of them go to people, hardest first.
    """

    machine_only: float
    human_only: float
    joint: float
    hard: PlanSide
    easy: PlanSide
    all: PlanSide
    sent: list[int]
    profits: list[float]

    @classmethod
    def of(cls, routing: Routing, costs: Costs, lengths: np.ndarray) -> "ProfitPlan":
        standing, ledger = routing.standing, routing.ledger
        scores, decided = standing.scores[standing.waiting], standing.decided[standing.waiting]
        excess, claimed = scores.excess(), decided.sum(axis=1)
        hits = (excess * decided).sum(axis=1) + scores.rest * claimed
        present = excess.sum(axis=1) + scores.rest * scores.shape[1]
        seconds = costs.review_seconds(lengths[standing.waiting])
        stands_alone = routing.first == np.arange(len(routing.first))

        def side(members: np.ndarray) -> PlanSide:
            table = Table(
                *(np.array([cell[members].sum()]) for cell in (hits, claimed - hits, present - hits))
            )
            return PlanSide(
                documents=int((members & stands_alone).sum()),
                gain=float(ledger.gain[members].sum()),
                cost=float(ledger.cost[members].sum()),
                hours=float(seconds[members & stands_alone].sum() / 3600),
                wrong_labels=float((table.fp + table.fn)[0]),
                ratio=finite(ledger.value_cost_ratio(members)),
                r=finite(float(r_score(table, standing.method.beta))),
            )

        hard, profit = routing.hard, routing.profit
        sent = np.union1d(np.linspace(0, len(routing.order), CURVE_POINTS).astype(int), [routing.count])
        totals = ledger.machine_only, ledger.human_only, ledger.joint(hard)
        return cls(*totals, side(hard), side(~hard), side(hard | ~hard), sent.tolist(), profit[sent].tolist())

    @property
    def useful_range(self) -> tuple[float, float] | None:
        """The values of R for which people pay on the hard set and not on the easy one."""
        if self.hard.r is None or self.easy.r is None or self.hard.r >= self.easy.r:
            return None
        return self.hard.r, self.easy.r


def finite(value: float) -> float | None:
    """JSON has neither infinity nor NaN."""
    return value if math.isfinite(value) else None
