"""SVG charts for pages, reports and commands, styled by `static/charts.css`. No Django.

Every chart has `.svg()` for a page, `.svg(standalone=True)` for a file, and `.table()` for its numbers.
"""

from annotator.charts.axes import Axis
from annotator.charts.bar import Bar, BarChart
from annotator.charts.drawing import Chart
from annotator.charts.heatmap import Heatmap
from annotator.charts.line import LineChart, Series
from annotator.charts.plot import Mark

__all__ = ["Axis", "Bar", "BarChart", "Chart", "Heatmap", "LineChart", "Mark", "Series"]
