"""Axes: how a value is written, which values get a tick, and where a value lies."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

MINUS = "−"
Values = Sequence[float | None]


@dataclass(frozen=True)
class Axis:
    """`percent` takes fractions, and `month` counts months from January of the year 0.

    `low` and `high` fix an end; otherwise it follows the data.
    `decimals` fixes those of a number, as for money; by default they follow its size.
    """

    label: str
    format: Literal["number", "integer", "percent", "month"] = "number"
    low: float | None = None
    high: float | None = None
    decimals: int | None = None

    def write(self, value: float) -> str:
        """A value as a tooltip or a table shows it."""
        if math.isnan(value):
            return ""
        if math.isinf(value):
            return "∞" if value > 0 else f"{MINUS}∞"
        if self.format == "month":
            return f"{round(value) // 12}-{round(value) % 12 + 1:02}"
        if self.format == "percent":
            return _fixed(100 * value, 1).removesuffix(".0") + "%"
        if self.decimals is not None:
            return _fixed(value, self.decimals)
        if self.format == "integer" or abs(value) >= 1000 or value == round(value):
            return _fixed(value, 0)
        return _fixed(value, max(2 if abs(value) >= 1 else 3, 1 - math.floor(math.log10(abs(value)))))

    def write_tick(self, value: float, step: float) -> str:
        """As few digits as still tell neighbouring ticks apart."""
        if self.format == "month":
            return self.write(value)
        suffix, divisor = "", 1.0
        if self.format == "percent":
            suffix, divisor = "%", 0.01
        elif value and step >= 1e5:
            suffix, divisor = ("M", 1e6) if abs(value) >= 1e6 else ("k", 1e3)
        elif value and step >= 5e3:
            suffix, divisor = "k", 1e3
        return _fixed(value / divisor, max(0, -math.floor(math.log10(step / divisor) + 1e-9))) + suffix


def _fixed(value: float, decimals: int) -> str:
    return f"{value:z,.{decimals}f}".replace("-", MINUS)


@dataclass(frozen=True)
class Scale:
    """An axis fitted to its data."""

    axis: Axis
    low: float
    high: float
    step: float

    @classmethod
    def fit(cls, axis: Axis, values: Values, intervals: int, *, round_out: bool = True) -> "Scale":
        """At most about `intervals` steps of 1, 2 or 5 times a power of ten; `round_out` ends on ticks."""
        finite = np.asarray(values, float)
        finite = finite[np.isfinite(finite)]
        least, most = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
        low = least if axis.low is None else axis.low
        high = most if axis.high is None else axis.high
        if high - low <= 1e-9 * max(abs(low), abs(high)):
            room = 1 if axis.format == "month" else max(abs(low) / 10, 1 if axis.format == "integer" else 0.1)
            low, high = (high - room, high) if axis.high is not None or low > 0 else (low, low + room)
        power = 10.0 ** math.floor(math.log10((high - low) / intervals))
        step = next(m * power for m in (1, 2, 5, 10) if (high - low) / (m * power) <= intervals + 1e-9)
        if axis.format == "integer":
            step = max(step, 1)
        if axis.format == "month":
            step = next((months for months in (1, 2, 3, 6) if months >= step), math.ceil(step / 12) * 12)
        if round_out and axis.low is None:
            low = math.floor(low / step + 1e-9) * step
        if round_out and axis.high is None:
            high = math.ceil(high / step - 1e-9) * step
        return cls(axis, low, high, step)

    def ticks(self) -> list[tuple[float, str]]:
        first, last = math.ceil(self.low / self.step - 1e-6), math.floor(self.high / self.step + 1e-6)
        values = [count * self.step for count in range(first, last + 1)]
        return [(value, self.axis.write_tick(value, self.step)) for value in values]

    def place(self, value: float, start: float, end: float) -> float:
        """The coordinate between `start` and `end`. A value beyond the scale sits on its edge."""
        return start + (end - start) * min(max((value - self.low) / (self.high - self.low), 0), 1)
