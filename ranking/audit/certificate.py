"""An audit's result: 95% confidence intervals for the frozen labels."""

from functools import cached_property

import numpy as np

from ranking.audit.design import Design
from ranking.audit.macro import macro_draws
from ranking.audit.resampling import Unseen
from ranking.measures import Table, averaged, error_weights
from ranking.ranges import Estimate, lower, upper

DRAWS = 4000


class Certificate:
    """`low`, `value` and `high` are the interval for the design's own F; the methods give the others.

    `truth` holds the blind answers: bool, of the shape of `design.frozen`. `settled` adds documents
    outside the design.
    """

    def __init__(
        self, design: Design, truth: np.ndarray, *, draws: int = DRAWS, settled: Table | None = None
    ) -> None:
        if truth.shape != design.frozen.shape:
            raise ValueError(f"The audit needs answers of shape {design.frozen.shape}, not {truth.shape}.")
        self.design = design
        self.wrong_documents = int((truth * design.sizes[:, None] != design.frozen).any(1).sum())
        self._unseen = Unseen(design, truth, draws)
        if settled:
            self._unseen.seen += settled

    def __repr__(self) -> str:
        return f"Certificate(low={self.low:.4f}, value={self.value:.4f}, high={self.high:.4f})"

    @cached_property
    def f(self) -> Estimate:
        return self.interval()

    @property
    def low(self) -> float:
        return self.f.low

    @property
    def value(self) -> float:
        return self.f.value

    @property
    def high(self) -> float:
        return self.f.high

    def interval(self, measure: str = "f", average: str | None = None) -> Estimate:
        """The interval for "f", "precision" or "recall", "micro" or "macro" (default: the design's)."""
        weights = error_weights(measure, self.design.beta)
        label_count = self.design.frozen.shape[1]
        if average not in (None, "micro", "macro"):
            raise ValueError(f"The average must be micro or macro, not {average!r}.")
        if (average or self.design.average) == "micro" or label_count == 1:
            return self._pooled(np.ones((label_count, 1)), measure)[0]
        low, value, high = (macro_draws(self._unseen, weights, side) for side in (-1, 0, 1))
        return Estimate.around(lower(low), np.median(value), upper(high))

    def by_label(self, measure: str = "f") -> list[Estimate | None]:
        """Each label's own 95% interval; None for a label that is neither claimed nor found by the sample."""
        used = self._unseen.seen.used | self.design.claims.any(0)
        intervals = self._pooled(np.eye(len(used)), measure)
        return [interval if shown else None for interval, shown in zip(intervals, used, strict=True)]

    def _pooled(self, groups: np.ndarray, measure: str) -> list[Estimate]:
        unseen, seen = self._unseen, self._unseen.seen
        open_claims = unseen.claims.sum(0) @ groups

        def draws(side: int) -> np.ndarray:
            false = (unseen.false_share(groups, side) * open_claims).round(4)
            if side:
                false = np.ceil(false) if side < 0 else np.floor(false)
            table = Table(
                (seen.tp @ groups + open_claims - false)[..., None],
                (seen.fp @ groups + false)[..., None],
                (seen.fn @ groups + unseen.misses(groups, side))[..., None],
            )
            return averaged(table, "micro", self.design.beta, measure=measure)

        ends = zip(lower(draws(-1)), np.median(draws(0), axis=0), upper(draws(1)), strict=True)
        return [Estimate.around(*end) for end in ends]
