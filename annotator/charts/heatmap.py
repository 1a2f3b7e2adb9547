"""Heatmaps over a grid of two numeric axes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from annotator.charts.axes import Axis, Scale
from annotator.charts.drawing import Chart, Markup, Table, shorten, tag, text, text_width, tick


@dataclass(frozen=True, eq=False)
class Heatmap(Chart):
    """`values[i][j]` lies at `ys[i]` and `xs[j]`, the first row lowest. NaN leaves a cell empty.

    The shade grows with the distance from zero, in another colour and hatched below it. `value.low` and
    `value.high` clip the shade; the figures stay exact.
    """

    title: str
    x: Axis
    y: Axis
    value: Axis
    xs: Sequence[float]
    ys: Sequence[float]
    values: ArrayLike

    def draw(self, width: int) -> tuple[list[Markup], float]:
        values = np.asarray(self.values, float)
        scale = Scale.fit(self.value, [0, *values.flat], 5)
        left, top = max(text_width(self.y.write(y)) for y in self.ys) + 10, 24
        across, up = (width - 12 - left) / len(self.xs), (130 + width / 4) / len(self.ys)
        bottom = top + up * len(self.ys)
        parts = [text(shorten(self.y.label, width), 0, 9, "chart-label")]
        for (i, j), value in np.ndenumerate(values):
            if not math.isnan(value):
                box = (left + j * across, bottom - (i + 1) * up, across - 1, up - 1)
                parts.append(self._cell(self.xs[j], self.ys[i], value, scale, box))
        for i in range(0, len(self.ys), math.ceil(17 / up)):
            parts.append(tick(self.y.write(self.ys[i]), left - 8, bottom - (i + 0.5) * up, "end"))
        names = [self.x.write(x) for x in self.xs]
        for j in range(0, len(names), math.ceil((max(map(text_width, names)) + 6) / across)):
            parts.append(tick(names[j], left + (j + 0.5) * across, bottom + 12))
        label = text(shorten(self.x.label, width), (left + width) / 2, bottom + 33, "chart-label", "middle")
        return [*parts, label, *self._key(scale, left, bottom + 58, width)], bottom + 104

    def table(self) -> Table:
        lines = zip(self.ys, np.asarray(self.values, float).tolist(), strict=True)
        rows = [[self.y.write(y), *map(self.value.write, values)] for y, values in lines]
        return [f"{self.y.label} \\ {self.x.label}", *map(self.x.write, self.xs)], rows

    def _cell(self, x: float, y: float, value: float, scale: Scale, box: tuple[float, ...]) -> Markup:
        left, top, width, height = box
        about = [f"{a.label}: {a.write(v)}" for a, v in ((self.value, value), (self.x, x), (self.y, y))]
        parts = [tag("title", "", "\n".join(about)), _shade(value, scale, box)]
        figure = self.value.write(value)
        if max(text_width(figure) * 0.85, 28) <= width - 2 and height >= 14:
            parts.append(text(figure, left + width / 2, top + height / 2 - 0.5, "chart-figure", "middle"))
        elif value < 0:
            hatch = f"M{left:.1f} {top + height:.1f}l{width:.1f} {-height:.1f}"
            parts.append(tag("path", "chart-axis", d=hatch))
        return tag("g", "", *parts)

    def _key(self, scale: Scale, left: float, top: float, width: int) -> list[Markup]:
        length, steps = 240, 20
        parts = [text(shorten(self.value.label, width - left), left, top, "chart-label")]
        for step, value in enumerate(np.linspace(scale.low, scale.high, steps)):
            parts.append(_shade(value, scale, (left + step * length / steps, top + 11, length / steps, 10)))
        for value, label in scale.ticks():
            parts.append(tick(label, scale.place(value, left, left + length), top + 33))
        return parts


def _shade(value: float, scale: Scale, box: tuple[float, ...]) -> Markup:
    # Never fully saturated, so that a figure on it stays readable in both themes.
    opacity = 0.04 + 0.66 * min(abs(value) / max(abs(scale.low), abs(scale.high)), 1)
    place = dict(zip(("x", "y", "width", "height"), box, strict=True))
    return tag("rect", f"chart-bar chart-series-{1 + (value < 0)}", fill_opacity=f"{opacity:.2f}", **place)
