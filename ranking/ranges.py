"""A figure with its 95% range: the one shape in which estimates, forecasts and audits answer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

TAIL = 0.025
Number = float | np.ndarray
Ends = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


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


def central(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ends of a range that misses as seldom on each side. It suits a figure that must reach a target."""
    return lower(draws), upper(draws)


def nearest(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ends of the draws nearest to their mean. It suits a figure that must be known to a margin."""
    distance = np.abs(draws - draws.mean(0))
    is_near = distance <= np.quantile(distance, 1 - 2 * TAIL, axis=0, method="higher")
    return draws.min(0, initial=np.inf, where=is_near), draws.max(0, initial=-np.inf, where=is_near)
