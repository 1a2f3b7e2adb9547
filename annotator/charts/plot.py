"""The plotting area of a line chart: its scales, grid and axis labels, and the marks on it."""

from collections.abc import Sequence
from dataclasses import dataclass

from annotator.charts.axes import Scale
from annotator.charts.drawing import LINE_HEIGHT, Markup, shorten, tag, text, text_width, tick

Placed = tuple[float, float, float]  # A label's middle, as x and y, and its width.


@dataclass(frozen=True)
class Plot:
    x: Scale
    y: Scale
    left: float
    right: float
    top: float
    bottom: float

    @classmethod
    def lay_out(cls, x: Scale, y: Scale, width: int, top: float) -> "Plot":
        left = max((text_width(label) for _, label in y.ticks()), default=0) + 10
        return cls(x, y, left, width - 20, top + 28, top + 28 + 130 + width / 5)

    def across(self, value: float) -> float:
        return self.x.place(value, self.left, self.right)

    def up(self, value: float) -> float:
        return self.y.place(value, self.bottom, self.top)

    def axes(self) -> list[Markup]:
        # The y label lies flat above the plot: easier to read than rotated, and narrower.
        parts = [text(shorten(self.y.axis.label, self.right), 0, self.top - 20, "chart-label")]
        for value, label in self.y.ticks():
            y = self.up(value)
            parts.append(tag("line", "chart-grid", x1=self.left, x2=self.right, y1=y, y2=y))
            parts.append(tick(label, self.left - 8, y, "end"))
        parts.append(tag("line", "chart-axis", x1=self.left, x2=self.right, y1=self.bottom, y2=self.bottom))
        for value, label in self.x.ticks():
            x = self.across(value)
            parts.append(tag("line", "chart-axis", x1=x, x2=x, y1=self.bottom, y2=self.bottom + 4))
            parts.append(tick(label, x, self.bottom + 15))
        label = shorten(self.x.axis.label, self.right - self.left + 30)
        return [*parts, text(label, (self.left + self.right) / 2, self.bottom + 36, "chart-label", "middle")]


@dataclass(frozen=True)
class Mark:
    """A labelled line across the plot, level at `y` or upright at `x`. With both, it is a ringed point."""

    label: str
    x: float | None = None
    y: float | None = None


def draw_marks(marks: Sequence[Mark], plot: Plot) -> list[Markup]:
    shapes, labels = [], []
    taken: list[Placed] = []
    for mark in marks:
        label = shorten(mark.label, plot.right - plot.left - 8)
        width = text_width(label)
        if mark.x is not None and mark.y is not None:
            about = f"{mark.label}: {plot.y.axis.write(mark.y)} at {plot.x.axis.write(mark.x)}"
            ring = tag("circle", "", cx=plot.across(mark.x), cy=plot.up(mark.y), r=5)
            shapes.append(tag("g", "chart-point", tag("title", "", about), ring))
            x, y = plot.across(mark.x), plot.up(mark.y) - 17
            if min(x - plot.left, plot.right - x) < 1:
                # A line leaves a point on the edge steeply, so its label goes beside it.
                x, y = x + (width / 2 + 12) * (1 if x < plot.right - 1 else -1), min(y + 19, plot.bottom - 9)
        elif mark.y is not None:
            level = plot.up(mark.y)
            shapes.append(tag("line", "chart-rule", x1=plot.left, x2=plot.right, y1=level, y2=level))
            x, y = plot.left, level - 10
        else:
            at = plot.across(mark.x or 0)
            shapes.append(tag("line", "chart-rule", x1=at, x2=at, y1=plot.top, y2=plot.bottom))
            x, y = at + (width / 2 + 4) * (1 if at + width < plot.right else -1), plot.bottom - 12
        x = min(max(x, plot.left + 4 + width / 2), plot.right - width / 2)
        y = _free_height(x, y, width, taken, plot)
        taken.append((x, y, width))
        labels.append(text(label, x, y, "chart-note", "middle"))
    return shapes + labels


def _free_height(x: float, y: float, width: float, taken: list[Placed], plot: Plot) -> float:
    """The height nearest to `y` at which a label stays in the plot and covers no earlier label."""
    for shift in (0, 34, -LINE_HEIGHT, 52, -2 * LINE_HEIGHT, 70):
        inside = plot.top - 4 <= y + shift <= plot.bottom - 8
        if inside and all(abs(y + shift - v) >= 15 or abs(x - u) > (width + w) / 2 for u, v, w in taken):
            return y + shift
    return y
