"""The charts of the dashboard and the report."""

from typing import Any

import numpy as np

from annotator.charts import Axis, Bar, BarChart, LineChart, Mark, Series
from annotator.quality.planner.goals import GoalPlan
from annotator.quality.planner.models import Goal
from annotator.training.figures import Figures, Rows

REVIEWS = Axis("Reviews", "integer", low=0)
ESTIMATE, TRUTH, RANDOM = 1, 2, 6
FORECAST_STEPS, MOST_BARS = 20, 10


def column(points: Rows, name: str) -> list[Any]:
    return [point[name] for point in points]


def f_chart(
    figures: Figures, goal: Goal | None = None, plan: GoalPlan | None = None, *, ahead: bool = True
) -> LineChart:
    name, curve, series, marks = figures.name, figures.curve, [], []
    if curve:
        x, y, low, high = (column(curve, key) for key in ("reviewed", "f", "low", "high"))
        series.append(Series("Estimate", x, y, low, high, colour=ESTIMATE))
    if ahead and (forecast := figures.forecast) and forecast.reviews[-1]:
        # Far enough to show the goal, or else most of the error going.
        reach = (
            plan.reviews.high / plan.readings_each
            if plan
            else forecast.needed(1 - (1 - curve[-1]["f"]) / 5).value
        )
        reach = min(forecast.reviews[-1], max(1.15 * reach, curve[-1]["reviewed"] / 4, FORECAST_STEPS))
        steps = np.unique(np.linspace(0, reach, FORECAST_STEPS + 1).round())
        lines = [np.interp(steps, forecast.reviews, line) for line in forecast.f]
        x_ahead = curve[-1]["reviewed"] + steps
        series.append(Series("Forecast", x_ahead, lines[1], lines[0], lines[2], dashed=True, colour=ESTIMATE))
    if figures.truth:
        series.append(
            Series("True", column(figures.truth, "reviewed"), column(figures.truth, "f"), colour=TRUTH)
        )
    if goal and goal.kind == Goal.Kind.F:
        marks.append(Mark(f"Target {goal.amount:g}", y=goal.amount))
    if plan and plan.stops_after is not None:
        marks.append(Mark("The queue stops", x=curve[-1]["reviewed"] + plan.stops_after / plan.readings_each))
    elif goal and goal.kind != Goal.Kind.F and plan and plan.reviews.value:
        what = f"Recall {goal.amount:g}" if goal.is_target else "End of budget"
        marks.append(Mark(what, x=curve[-1]["reviewed"] + plan.reviews.value / plan.readings_each))
    title = name[0].upper() + name[1:]
    return LineChart(f"{title} as reviews add up", REVIEWS, Axis(title, high=1, decimals=3), series, marks)


def reduction_chart(figures: Figures) -> LineChart:
    x, series = column(figures.curve, "reviewed"), []
    if figures.curve:
        series.append(Series("Estimate", x, column(figures.curve, "er"), colour=ESTIMATE))
        series.append(
            Series("Random order", x, column(figures.curve, "random_er"), dashed=True, colour=RANDOM)
        )
    if figures.truth:
        series.append(
            Series("True", column(figures.truth, "reviewed"), column(figures.truth, "er"), colour=TRUTH)
        )
    return LineChart("Error removed, ER(n)", REVIEWS, Axis("Share of the first error", "percent"), series)


def error_chart(figures: Figures) -> BarChart | None:
    bars = [
        Bar(label["name"], label["error_share"])
        for label in figures.labels[:MOST_BARS]
        if label["f"] and label["error_share"]
    ]
    axis = Axis("Share of the error left", "percent")
    return BarChart("Labels that hold most of the error left", "Label", axis, bars) if len(bars) > 1 else None
