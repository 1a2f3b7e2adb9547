"""Horizontal bar charts, which leave room for long names."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from annotator.charts.axes import Axis, Scale
from annotator.charts.drawing import Chart, Markup, Table, linked, shorten, tag, text, text_width, tick

ROW_HEIGHT, NAME_HEIGHT = 24, 15


@dataclass(frozen=True)
class Bar:
    """With `low` and `high` the bar has a whisker. `colour` is 1 to 6, and `note` precedes its figure."""

    name: str
    value: float
    low: float | None = None
    high: float | None = None
    colour: int = 1
    note: str = ""
    link: str = ""


@dataclass(frozen=True)
class BarChart(Chart):
    """`category` says what the bars' names are, such as "Label"."""

    title: str
    category: str
    value: Axis
    bars: Sequence[Bar]

    def draw(self, width: int) -> tuple[list[Markup], float]:
        longest = max((text_width(bar.name) for bar in self.bars), default=0)
        figures = [bar.note + self.value.write(bar.value) for bar in self.bars]
        right = width - 12 - max(map(text_width, figures), default=8)
        # Names that would leave the bars no room go above them.
        above = NAME_HEIGHT if longest > min(width * 0.42, right - 110) else 0
        left, pitch = 10 + (0 if above else longest), ROW_HEIGHT + above
        ends = [0, *(end for bar in self.bars for end in (bar.value, bar.low, bar.high))]
        scale = Scale.fit(self.value, ends, max(2, int((right - left) / 56)))
        bottom = 4 + pitch * len(self.bars)
        parts = []
        for value, label in scale.ticks():
            x = scale.place(value, left, right)
            parts.append(tag("line", "chart-grid" if value else "chart-axis", x1=x, x2=x, y1=0, y2=bottom))
            parts.append(tick(label, x, bottom + 12))
        for row, bar in enumerate(self.bars):
            y = 2 + pitch * (row + 1) - ROW_HEIGHT / 2
            about = f"{bar.name}: {self.value.write(bar.value)}"
            shapes = []
            if not math.isnan(bar.value):
                start, end = sorted(scale.place(value, left, right) for value in (0, bar.value))
                shapes.append(tag("rect", "chart-bar", x=start, y=y - 7, width=end - start, height=14, rx=2))
            if bar.low is not None and bar.high is not None:
                low, high = scale.place(bar.low, left, right), scale.place(bar.high, left, right)
                shapes.append(tag("path", "chart-whisker", d=f"M{low:.1f} {y - 4}v8m0-4H{high:.1f}m0-4v8"))
                about += f" ({self.value.write(bar.low)} to {self.value.write(bar.high)})"
            if above:
                name = text(shorten(bar.name, width - left), left + 4, y - 17, "chart-name")
            else:
                name = text(bar.name, left - 8, y, anchor="end")
            figure = text(figures[row], width - 1, y, anchor="end")
            if bar.link:
                shapes.append(tag("rect", "chart-hover", x=0, y=2 + pitch * row, width=width, height=pitch))
            group = tag("g", f"chart-series-{bar.colour}", tag("title", "", about), *shapes, name, figure)
            parts += linked(bar.link, about, group)
        label = text(shorten(self.value.label, width), width / 2, bottom + 33, "chart-label", "middle")
        return [*parts, label], bottom + 45

    def table(self) -> Table:
        ranged = any(bar.low is not None for bar in self.bars)
        rows = []
        for bar in self.bars:
            values = [bar.value, bar.low, bar.high] if ranged else [bar.value]
            rows.append([bar.name, *("" if value is None else self.value.write(value) for value in values)])
        return [self.category, self.value.label, *(["Low", "High"] if ranged else [])], rows
