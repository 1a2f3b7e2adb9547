"""The charts of joint effort. No Django."""

from collections.abc import Mapping, Sequence

import numpy as np

from annotator.charts import Axis, Bar, BarChart, Chart, Heatmap, LineChart, Point, Series
from ranking.joint.explanations import HardLabel
from ranking.joint.plan import ProfitPlan
from ranking.joint.study.monte_carlo import Study
from ranking.joint.study.paper import RATES, SetScores, Sweep

RATE_AXIS = Axis("Discrimination rate", decimals=1)
CLIP = 10
MOST_BARS = 12


def profit_chart(plan: ProfitPlan, true_profits: Sequence[float] | None = None) -> LineChart:
    documents = max(plan.all.documents, 1)
    shares = np.array(plan.sent) / documents
    series = [Series("Expected profit", shares, plan.profits)]
    if true_profits is not None:
        series.append(Series("True profit, by the held-out labels", shares, true_profits))
    best = plan.hard.documents / documents
    marks = [Point(f"Best: {best:.0%} to people", best, plan.joint)]
    marks += [Point("Machine only", 0, plan.machine_only)] * (best > 0)
    marks += [Point("People only", 1, plan.human_only)] * (best < 1)
    x = Axis("Share sent to people, hardest first", "percent", 0, 1)
    return LineChart("Profit against the share sent to people", x, Axis("Profit", decimals=2), series, marks)


def hard_labels_chart(labels: Sequence[HardLabel]) -> BarChart:
    bars = [Bar(label.label, label.hard_share) for label in labels[:MOST_BARS]]
    share = Axis("Share of its documents in the hardest quarter", "percent", 0, 1)
    return BarChart("Labels that make a document hard", "Suggested label", share, bars)


def sweep_charts(sweeps: Mapping[str, Sweep], beta: float) -> dict[str, Chart]:
    """The paper's figures 4 to 6, by file name. Groups are numbered, as a name may not suit a file."""
    charts: dict[str, Chart] = {}
    for number, (group, sweep) in enumerate(sweeps.items(), 1):
        name = group or "All labels"
        sets = [_r_series(*pair) for pair in (("Easy", sweep.easy), ("Hard", sweep.hard), ("All", sweep.all))]
        r_axis = Axis(f"R{beta:g}, with one standard deviation across folds")
        charts[f"r-{number}"] = LineChart(f"{name}: R{beta:g} of easy and hard sets", RATE_AXIS, r_axis, sets)
        sizes = [
            Series("Routed as hard", RATES, sweep.hard.size),
            Series("Truly hard", RATES, sweep.truly_hard.sum(0)),
        ]
        documents = Axis("Documents", "integer", low=0)
        charts[f"sizes-{number}"] = LineChart(f"{name}: size of the hard set", RATE_AXIS, documents, sizes)
    accuracies = [Series(group or "All labels", RATES, sweep.accuracy) for group, sweep in sweeps.items()]
    charts["accuracy"] = LineChart(
        "Accuracy of the routers", RATE_AXIS, Axis("Accuracy", "percent"), accuracies
    )
    return charts


def study_charts(study: Study) -> dict[str, Heatmap]:
    """The paper's figure 2, by file name."""
    x, y = Axis("Learner's success rate", "percent"), Axis("Router's success rate", "percent")
    panels = (
        ("easy", "A. R1 of the easy set", study.easy, 0),
        ("hard", "B. R1 of the hard set", study.hard, 0),
        ("difference", "C. R1 of the easy set less R1 of the hard set", study.difference, -CLIP),
    )
    label = f"R1, shaded up to {CLIP}"
    return {
        name: Heatmap(
            title, x, y, Axis(label, low=low, high=CLIP, decimals=1), study.rates, study.rates, values
        )
        for name, title, values, low in panels
    }


def _r_series(name: str, scores: SetScores) -> Series:
    # R is never under 1.
    return Series(name, RATES, scores.trusted, np.maximum(scores.r - scores.sd, 1), scores.r + scores.sd)
