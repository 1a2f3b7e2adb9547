import math
from xml.etree import ElementTree

import numpy as np
import pytest

from annotator.charts import Axis, Bar, BarChart, Heatmap, LineChart, Mark, Series
from annotator.charts.axes import Scale

AWKWARD = '<script>alert("x")</script> & \x00co'


def line_chart(*series, marks=()):
    return LineChart("Quality", Axis("Reviews", "integer"), Axis("F1"), series, marks)


def with_class(chart, name):
    root = ElementTree.fromstring(chart.svg(standalone=True))
    return [node for node in root.iter() if name in node.get("class", "").split()]


def charts_named(name):
    axis = Axis(name)
    return [
        LineChart(name, axis, axis, [Series(name, [0, 1], [1, 2])], [Mark(name, 1, 2), Mark(name, y=1)]),
        BarChart(name, name, axis, [Bar(name, 1, 0.5, 2)]),
        Heatmap(name, axis, axis, axis, [0, 1], [0, 1], [[1, -2], [math.nan, math.inf]]),
    ]


@pytest.mark.parametrize("chart", charts_named(AWKWARD))
def test_users_text_stays_text(chart):
    for markup in (chart.svg(), chart.svg(standalone=True)):
        root = ElementTree.fromstring(markup)
        assert not [node for node in root.iter() if node.tag.endswith("script")]
        assert 'alert("x")' in "".join(root.itertext())


@pytest.mark.parametrize("chart", charts_named("Plain"))
def test_a_page_gets_no_inline_style_and_a_file_carries_its_own(chart):
    assert "style" not in chart.svg()
    assert 'role="img" aria-label="Plain"' in chart.svg()
    assert ".chart-line" in chart.svg(standalone=True)


@pytest.mark.parametrize(
    ("axis", "values", "ticks"),
    [
        (Axis(""), [0.71, 0.93], ["0.70", "0.75", "0.80", "0.85", "0.90", "0.95"]),
        (Axis("", "percent"), [0, 1], ["0%", "20%", "40%", "60%", "80%", "100%"]),
        (Axis("", "integer"), [0, 2], ["0", "1", "2"]),
        (Axis("", "integer"), [0, 900_000], ["0", "200k", "400k", "600k", "800k", "1.0M"]),
        (Axis(""), [-130, 90], ["−150", "−100", "−50", "0", "50", "100"]),
    ],
)
def test_ticks_are_round(axis, values, ticks):
    assert [label for _, label in Scale.fit(axis, values, 5).ticks()] == ticks


@pytest.mark.parametrize("y", [[], [0.0], [1.0, 1.0], [None, None], [-3.0], [math.inf, 1.0]])
def test_empty_and_flat_series_are_drawn(y):
    chart = line_chart(Series("F1", range(len(y)), y))
    assert "nan" not in chart.svg()
    assert len(with_class(chart, "chart-tick")) >= 4


def test_a_missing_value_breaks_the_line():
    chart = line_chart(Series("F1", range(5), [1, 2, None, 4, 5]))
    _legend_key, *pieces = with_class(chart, "chart-line")
    assert [piece.get("d").count("L") for piece in pieces] == [1, 1]


def test_a_long_series_is_thinned_and_keeps_its_peak():
    y = np.zeros(100_000)
    y[54_321] = 7
    series = Series("F1", np.arange(len(y)), y)
    assert [54_321, 7] in series.thinned[:, :2].tolist()
    assert len(line_chart(series).svg()) < 50_000


def test_a_marked_point_lies_on_the_line_through_it():
    chart = line_chart(Series("F1", [0, 5, 10], [0.2, 0.9, 0.4]), marks=[Mark("Best", 5, 0.9)])
    ring = with_class(chart, "chart-point")[0][-1]
    assert f"L{ring.get('cx')} {ring.get('cy')}L" in with_class(chart, "chart-line")[-1].get("d")


def test_hover_and_table_give_the_values():
    chart = line_chart(
        Series("Now", [0, 10], [0.5, 0.75], [0.4, 0.7], [0.6, 0.8]), Series("Later", [20], [0.9])
    )
    assert "Reviews: 10\nNow: 0.750 (0.700 to 0.800)" in chart.svg()
    header, rows = chart.table()
    assert header == ["Reviews", "Now", "Now, low", "Now, high", "Later"]
    assert rows[1:] == [["10", "0.750", "0.700", "0.800", ""], ["20", "", "", "", "0.900"]]


def test_bars_are_as_long_as_their_values():
    short, long = with_class(BarChart("", "Label", Axis("F1"), [Bar("a", 1), Bar("b", 4)]), "chart-bar")
    assert float(long.get("width")) == pytest.approx(4 * float(short.get("width")), abs=0.5)


def test_a_heatmap_clips_the_shade_but_not_the_figure():
    chart = Heatmap("", Axis("x"), Axis("y"), Axis("R", low=0, high=10), [0, 1, 2], [0], [[5, 10, 250]])
    half, full, beyond = (float(cell.get("fill-opacity")) for cell in with_class(chart, "chart-bar")[:3])
    assert half < full == beyond
    assert chart.table()[1] == [["0", "5", "10", "250"]]
