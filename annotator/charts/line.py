"""Line charts, with range bands, dashed forecasts and values on hover."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from annotator.charts.axes import Axis, Scale
from annotator.charts.drawing import LINE_HEIGHT, Chart, Markup, Table, linked, shorten, tag, text, text_width
from annotator.charts.plot import Mark, Plot, draw_marks

FEW_POINTS, MOST_POINTS = 12, 400
MOST_TABLE_ROWS = 101
# Each colour has its own shape, so that series can be told apart without colour.
SHAPES = (
    "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
    "m-3.3-3.3h6.6v6.6h-6.6z",
    "m0-4.6l4.4 8h-8.8z",
    "m0-4.8l4.6 4.8l-4.6 4.8l-4.6-4.8z",
    "m0 4.6l4.4-8h-8.8z",
    "m-1.6-4.6h3.2v3h3v3.2h-3v3h-3.2v-3h-3v-3.2h3z",
)


@dataclass(frozen=True, eq=False)
class Series:
    """A line, with a band where `low` and `high` are given. None or NaN leaves a gap.

    `colour` (1 to 6) defaults to the series' place; a forecast can take that of the line it continues.
    """

    name: str
    x: ArrayLike
    y: ArrayLike
    low: ArrayLike | None = None
    high: ArrayLike | None = None
    dashed: bool = False
    colour: int | None = None

    @cached_property
    def points(self) -> np.ndarray:
        """Rows of (x, y, low, high), by x."""
        given = (self.x, self.y, self.low, self.high)
        absent = np.full(np.shape(self.x), np.nan)
        points = np.column_stack([absent if part is None else np.asarray(part, float) for part in given])
        return points[np.argsort(points[:, 0], kind="stable")]

    @cached_property
    def thinned(self) -> np.ndarray:
        """The ends, and the lowest and highest point of each stretch, so that no peak is lost."""
        if len(self.points) <= MOST_POINTS:
            return self.points
        keep, y = {0, len(self.points) - 1}, self.points[:, 1]
        for stretch in np.array_split(np.arange(len(y)), MOST_POINTS // 2):
            keep.update(stretch[[y[stretch].argmin(), y[stretch].argmax()]].tolist())
        return self.points[sorted(keep)]


@dataclass(frozen=True)
class LineChart(Chart):
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    marks: Sequence[Mark] = ()
    links: Mapping[float, str] = field(default_factory=dict)  # Where a click leads, by x.

    def draw(self, width: int) -> tuple[list[Markup], float]:
        legend, top = self._legend(width)
        points = np.vstack([np.empty((0, 4)), *(series.thinned for series in self.series)])
        xs = [*points[:, 0], *(mark.x for mark in self.marks)]
        ys = [*points[:, 1:].ravel(), *(mark.y for mark in self.marks)]
        steps = width // 85 if self.x.format == "month" else max(5, width // 68)
        x, y = Scale.fit(self.x, xs, steps, round_out=False), Scale.fit(self.y, ys, 6)
        plot = Plot.lay_out(x, y, width, top)
        parts = [*legend, *plot.axes()]
        for layer in (_band, self._line):
            parts += [tag("g", self._classes(s), *layer(s, plot)) for s in self.series]
        if not np.isfinite(points[:, 1]).any():
            parts.append(text("No data yet", width / 2, (plot.top + plot.bottom) / 2, "chart-note", "middle"))
        return [*parts, *self._hover(plot), *draw_marks(self.marks, plot)], plot.bottom + 48

    def table(self) -> Table:
        """A row for each x, thinned evenly if they are many."""
        xs = np.unique(np.concatenate([[], *(series.points[:, 0] for series in self.series)]))
        if len(xs) > MOST_TABLE_ROWS:
            xs = xs[np.linspace(0, len(xs) - 1, MOST_TABLE_ROWS).round().astype(int)]
        header, rows = [self.x.label], [[self.x.write(x)] for x in xs.tolist()]
        for series in self.series:
            names = [series.name]
            if series.low is not None:
                names += [f"{series.name}, low", f"{series.name}, high"]
            header += names
            at = {point[0]: point[1 : 1 + len(names)] for point in series.points.tolist()}
            for x, row in zip(xs.tolist(), rows, strict=True):
                row += map(self.y.write, at.get(x, [math.nan] * len(names)))
        return header, rows

    def _colour(self, series: Series) -> int:
        return ((series.colour or self.series.index(series) + 1) - 1) % len(SHAPES)

    def _classes(self, series: Series) -> str:
        return f"chart-series-{self._colour(series) + 1}" + " chart-dashed" * series.dashed

    def _is_marked(self, series: Series) -> bool:
        """Shapes tell solid lines apart. A long line that is the only one reads better without."""
        solid = sum(not each.dashed for each in self.series)
        return not series.dashed and (solid > 1 or len(series.points) <= FEW_POINTS)

    def _marker(self, series: Series, x: float, y: float) -> Markup:
        return tag("path", "chart-marker", d=f"M{x:.1f} {y:.1f}{SHAPES[self._colour(series)]}")

    def _legend(self, width: int) -> tuple[list[Markup], float]:
        parts, x, y = [], 0.0, 9.0
        for series in self.series:
            name = shorten(series.name, width - 34)
            if x and x + 32 + text_width(name) > width:
                x, y = 0.0, y + LINE_HEIGHT
            key = [tag("path", "chart-line", d=f"M{x + 1:.1f} {y}h24")]
            if series.low is not None:
                key.insert(0, tag("rect", "chart-band", x=x, y=y - 6, width=26, height=12))
            if self._is_marked(series):
                key.append(self._marker(series, x + 13, y))
            parts += [tag("g", self._classes(series), *key), text(name, x + 32, y)]
            x += 44 + text_width(name)
        return parts, y + 15

    def _line(self, series: Series, plot: Plot) -> list[Markup]:
        parts = []
        for run in _unbroken(series.thinned[:, :2]):
            parts.append(tag("path", "chart-line", d=_path(run, plot)))
            if len(run) > 1 and not self._is_marked(series):
                continue
            if len(run) > FEW_POINTS:
                # Staggered by colour, so that lines that coincide do not hide each other's shapes.
                places = (np.arange(5) + (self._colour(series) + 1) / 7) / 5
                run = run[np.searchsorted(run[:, 0], run[0, 0] + places * (run[-1, 0] - run[0, 0]))]
            parts += [self._marker(series, plot.across(x), plot.up(y)) for x, y in run]
        return parts

    def _hover(self, plot: Plot) -> list[Markup]:
        """Upright strips, each with the values of the points in it as its tooltip."""
        xs = np.unique(np.concatenate([[], *(series.thinned[:, 0] for series in self.series)]))
        if not len(xs):
            return []
        wanted = np.linspace(xs[0], xs[-1], int((plot.right - plot.left) / 10))
        xs = np.unique(xs[np.abs(xs - wanted[:, None]).argmin(1)])
        edges = [plot.x.low, *((xs[1:] + xs[:-1]) / 2), plot.x.high]
        strips = []
        for x, start, end in zip(xs, edges, edges[1:], strict=False):
            lines = [f"{self.x.label}: {self.x.write(x)}"]
            lines += filter(None, (self._reading(series, x, start, end) for series in self.series))
            left, right = plot.across(start), plot.across(end)
            box = {"x": left, "y": plot.top, "width": right - left, "height": plot.bottom - plot.top}
            strip = tag("rect", "chart-hover", tag("title", "", "\n".join(lines)), **box)
            strips += linked(self.links.get(x, ""), ". ".join(lines), strip)
        return strips

    def _reading(self, series: Series, x: float, start: float, end: float) -> str | None:
        if not len(series.thinned):
            return None
        at, y, low, high = series.thinned[np.abs(series.thinned[:, 0] - x).argmin()]
        if math.isnan(y) or not start <= at <= end:
            return None
        band = "" if math.isnan(low) else f" ({self.y.write(low)} to {self.y.write(high)})"
        return f"{series.name}: {self.y.write(y)}{band}" + ("" if at == x else f" at {self.x.write(at)}")


def _band(series: Series, plot: Plot) -> list[Markup]:
    outlines = [np.vstack([run[:, [0, 2]], run[::-1, [0, 3]]]) for run in _unbroken(series.thinned)]
    return [tag("path", "chart-band", d=_path(outline, plot) + "Z") for outline in outlines]


def _unbroken(points: np.ndarray) -> list[np.ndarray]:
    rows = np.flatnonzero(np.isfinite(points).all(1))
    return [points[run] for run in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1) if len(run)]


def _path(points: np.ndarray, plot: Plot) -> str:
    return "M" + "L".join(f"{plot.across(x):.1f} {plot.up(y):.1f}" for x, y in points.tolist())
