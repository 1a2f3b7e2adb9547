"""A plan in words and charts, for pages and the command alike. No Django."""

from collections.abc import Sequence

import numpy as np

from annotator.charts import Axis, Bar, BarChart, LineChart, Mark, Series
from annotator.wording import duration
from ranking.joint.explanations import HardLabel, HardWord
from ranking.joint.plan import ProfitPlan


def money(amount: float) -> str:
    decimals = 0 if abs(amount) >= 1000 else 4 if 0 < abs(amount) < 0.01 else 2
    return f"{amount:z,.{decimals}f}".replace("-", "−")


def advice(plan: ProfitPlan) -> str:
    hard, easy, total = plan.hard.documents, plan.easy.documents, plan.all.documents
    over_machine, over_people = money(plan.joint - plan.machine_only), money(plan.joint - plan.human_only)
    if not total:
        return "No document is waiting, so there is nothing to divide."
    if total == 1:
        return f"The one waiting document is {'' if hard else 'not '}worth the cost of its review."
    if not hard:
        return (
            f"No review is worth its cost: accept the machine's labels on all {total:,} waiting documents. "
            f"Reviewing them all is expected to lose {over_people}."
        )
    if not easy:
        return (
            f"Every review is worth its cost: send all {total:,} waiting documents to people (about "
            f"{duration(plan.hard.hours)}). That is expected to earn {over_machine} more than the machine "
            "alone."
        )
    return (
        f"Send the {hard:,} hardest of {total:,} waiting documents to people ({hard / total:.0%}, about "
        f"{duration(plan.hard.hours)}) and accept the rest from the machine. That is expected to earn "
        f"{over_machine} more than the machine alone, and {over_people} more than reviewing everything."
    )


def linked_labels(word: HardWord) -> str:
    return ", ".join(f"{label} ({share:.0%})" for label, share in word.labels) or "no label in particular"


MOST_BARS = 12


def profit_chart(plan: ProfitPlan, true_profits: Sequence[float] | None = None) -> LineChart:
    documents = max(plan.all.documents, 1)
    shares = np.array(plan.sent) / documents
    series = [Series("Expected profit", shares, plan.profits)]
    if true_profits is not None:
        series.append(Series("True profit, by the held-out labels", shares, true_profits))
    best = plan.hard.documents / documents
    marks = [Mark(f"Best: {best:.0%} to people", best, plan.joint)]
    marks += [Mark("Machine only", 0, plan.machine_only)] * (best > 0)
    marks += [Mark("People only", 1, plan.human_only)] * (best < 1)
    x = Axis("Share sent to people, hardest first", "percent", 0, 1)
    return LineChart("Profit against the share sent to people", x, Axis("Profit", decimals=2), series, marks)


def hard_labels_chart(labels: Sequence[HardLabel]) -> BarChart:
    bars = [Bar(label.label, label.hard_share) for label in labels[:MOST_BARS]]
    share = Axis("Share of its documents in the hardest quarter", "percent", 0, 1)
    return BarChart("Labels that make a document hard", "Suggested label", share, bars)
