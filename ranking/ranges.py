"""A figure with its 95% range: the one shape in which estimates, forecasts and audits answer."""

from dataclasses import dataclass
from typing import Self

import numpy as np

TAIL = 0.025
Number = float | np.ndarray


@dataclass(frozen=True)
class Estimate:
    """`low <= value <= high`."""

    low: float
    value: float
    high: float

    @classmethod
    def around(cls, low: Number, value: Number, high: Number) -> Self:
        """Plain floats, with the range stretched to hold `value` if it did not."""
        value = float(value)
        return cls(min(float(low), value), value, max(float(high), value))

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def margin(self) -> float:
        """The furthest that the range reaches from the value."""
        return max(self.value - self.low, self.high - self.value)


def lower(draws: np.ndarray) -> np.ndarray:
    """The range's lower end over the first axis."""
    return np.quantile(draws, TAIL, axis=0, method="lower")


def upper(draws: np.ndarray) -> np.ndarray:
    """The range's upper end over the first axis."""
    return np.quantile(draws, 1 - TAIL, axis=0, method="higher")
