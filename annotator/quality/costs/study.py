"""What `gainsay joint-effort` puts out: tables and charts for people, JSON for programs. No Django."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from operator import call
from typing import Any

import numpy as np
import orjson

from annotator.charts import Axis, Chart, Heatmap, LineChart, Series
from annotator.quality.costs.showing import advice, linked_labels, money
from ranking.joint import costs_json
from ranking.joint.plan import PlanSide
from ranking.joint.study.analysis import Analysis
from ranking.joint.study.monte_carlo import MonteCarlo
from ranking.joint.study.paper import RATES, SMALLEST_SET, SetScores, Sweep
from ranking.joint.study.trial import RATE

RATE_AXIS = Axis("Discrimination rate", decimals=1)
CLIP = 10
HARDEST = "In hardest quarter"
_figure = Axis("", decimals=2).write


def to_json(value: Any) -> Any:
    """Dataclasses and arrays as plain values, with null for a figure that is not finite."""
    return orjson.loads(orjson.dumps(value, default=lambda part: np.asarray(part).tolist()))


def analysis_json(analysis: Analysis, ids: Sequence[str]) -> dict[str, Any]:
    written = to_json(dataclasses.replace(analysis, sweeps={}))
    written["plan"]["useful_range"] = analysis.plan.useful_range
    return written | {
        "advice": advice(analysis.plan),
        "costs": costs_json.to_json(analysis.costs),
        "hard": [ids[position] for position in analysis.hard],
        "sweeps": {group: _sweep_json(sweep) for group, sweep in analysis.sweeps.items()},
    }


def analysis_text(analysis: Analysis) -> str:
    sections = _economics, _explanations, _paper, _questions
    return "\n\n".join(paragraph for section in sections for paragraph in section(analysis))


def table(title: str, header: Sequence[str], rows: Sequence[Sequence[object]], names: int = 1) -> str:
    """The first `names` columns align left. Control characters in users' text never reach the terminal."""
    lines = [[_printable(f"{c:,}" if isinstance(c, int) else str(c)) for c in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    pads = [str.ljust if column < names else str.rjust for column in range(len(widths))]
    aligned = ("  ".join(map(call, pads, line, widths)) for line in lines)
    return "\n".join([_printable(title), *(f"  {line.rstrip()}" for line in aligned)])


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _number(value: float | None) -> str:
    return "-" if value is None else _figure(value) or "-"


def _range(ends: tuple[float, float] | None) -> str:
    return " to ".join(map(_figure, ends)) if ends else "none"


def _sweep_json(sweep: Sweep) -> dict[str, Any]:
    sets = {"rates": RATES, "easy": sweep.easy, "hard": sweep.hard, "all": sweep.all}
    router = {"truly_hard": sweep.truly_hard.sum(0), "accuracy": sweep.accuracy}
    return to_json({**sets, **router, "useful_range": sweep.useful_range})


def _economics(analysis: Analysis) -> Iterator[str]:
    costs, plan, true = analysis.costs, analysis.plan, analysis.outcome
    yield advice(plan)
    yield (
        f"A missed label costs {costs.missed:g} and a wrong one {costs.wrong:g}"
        f"{', where no matrix applies' * costs.has_matrices}. "
        f"A review costs {costs.hourly:g} an hour and {costs.price:g} a document,\n"
        f"takes {costs.seconds:g} s plus {costs.seconds_per_1000_characters:g} s for 1,000 characters, "
        f"and is wrong {costs.error_rate:.0%} of the time."
    )
    names = ("Machine only (A)", "People only (H)", "Joint effort (G)")
    expected = (plan.machine_only, plan.human_only, plan.joint)
    rows = zip(names, expected, (true.machine_only, true.human_only, true.joint), strict=True)
    header = ["", f"Expected, on {plan.all.documents:,}", f"True, on {analysis.contest.documents:,} held out"]
    yield table("Profit", header, [[name, money(a), money(b)] for name, a, b in rows])
    yield table(
        f"Our router, as expected (useful R: {_range(plan.useful_range)})",
        ["Set", "Documents", "Wrong labels", "Review gains", "Review costs", "ΔV/ΔC", "R"],
        [_side("Hard", plan.hard), _side("Easy", plan.easy), _side("All", plan.all)],
    )


def _side(name: str, side: PlanSide) -> list[object]:
    amounts = money(side.gain), money(side.cost)
    return [name, side.documents, round(side.wrong_labels), *amounts, _number(side.ratio), _number(side.r)]


def _explanations(analysis: Analysis) -> Iterator[str]:
    if words := [[w.word, linked_labels(w), w.documents, f"{w.hard_share:.0%}"] for w in analysis.words]:
        yield table("Words that make a document hard", ["Word", "Goes with", "Documents", HARDEST], words, 2)
    if labels := [[x.label, x.documents, f"{x.hard_share:.0%}"] for x in analysis.labels[:10]]:
        yield table("Labels that make a document hard", ["Suggested label", "Documents", HARDEST], labels)


def _paper(analysis: Analysis) -> Iterator[str]:
    for group, sweep in analysis.sweeps.items():
        sizes = zip(sweep.hard.size.tolist(), sweep.truly_hard.sum(0).tolist(), strict=True)
        scores = zip(sweep.easy.trusted, sweep.hard.trusted, sweep.all.r, strict=True)
        yield table(
            f"The paper's router on {group or 'all labels'} (useful R: {_range(sweep.useful_range)})",
            ["Rate", "Routed hard", "Truly hard", "Accuracy", "R easy", "R hard", "R all"],
            [
                [f"{rate:.1f}", *size, f"{accuracy:.0%}", *map(_number, r)]
                for rate, size, accuracy, r in zip(RATES, sizes, sweep.accuracy, scores, strict=True)
            ],
        )
    yield f"R is left out for a set of {SMALLEST_SET} documents or fewer."


def _questions(analysis: Analysis) -> Iterator[str]:
    contest = analysis.contest
    yield table(
        f"Wrong labels left when {contest.sent:,} of {contest.documents:,} held-out documents are sent, "
        f"as the paper's pair sends at rate {RATE}",
        ["Learner", "Router", "Wrong labels"],
        [dataclasses.astuple(result) for result in analysis.routers],
        2,
    )
    yield table(
        "Wrong labels left after retraining on the easy examples only",
        ["Learner", "Easy examples", "Before", "After"],
        [dataclasses.astuple(result) for result in analysis.retraining],
    )
    yield table(
        "True profit beyond the machine alone, when reviewers err",
        ["Error rate", "Sent", "Rate known", "Rate ignored", "People only"],
        [
            [f"{f.error_rate:.0%}", f.sent, *map(money, (f.knowing, f.assuming_none, f.human_only))]
            for f in analysis.fallible
        ],
    )


def sweep_charts(sweeps: Mapping[str, Sweep], beta: float) -> dict[str, Chart]:
    """The paper's figures 4 to 6, by file name. Groups are numbered, as a name may not suit a file."""
    charts: dict[str, Chart] = {}
    for number, (group, sweep) in enumerate(sweeps.items(), 1):
        name = group or "All labels"
        sets = [_r_series(*pair) for pair in (("Easy", sweep.easy), ("Hard", sweep.hard), ("All", sweep.all))]
        r_axis = Axis(f"R{beta:g}, with one standard deviation across folds")
        charts[f"r-{number}"] = LineChart(f"{name}: R{beta:g} of easy and hard sets", RATE_AXIS, r_axis, sets)
        routed, truly = sweep.hard.size, sweep.truly_hard.sum(0)
        sizes = [Series("Routed as hard", RATES, routed), Series("Truly hard", RATES, truly)]
        documents = Axis("Documents", "integer", low=0)
        charts[f"sizes-{number}"] = LineChart(f"{name}: size of the hard set", RATE_AXIS, documents, sizes)
    accuracies = [Series(group or "All labels", RATES, sweep.accuracy) for group, sweep in sweeps.items()]
    share = Axis("Accuracy", "percent")
    return charts | {"accuracy": LineChart("Accuracy of the routers", RATE_AXIS, share, accuracies)}


def study_charts(study: MonteCarlo) -> dict[str, Heatmap]:
    """The paper's figure 2, by file name."""
    x, y = Axis("Learner's success rate", "percent"), Axis("Router's success rate", "percent")

    def panel(title: str, values: np.ndarray, low: float = 0) -> Heatmap:
        shade = Axis(f"R1, shaded up to {CLIP}", low=low, high=CLIP, decimals=1)
        return Heatmap(title, x, y, shade, study.rates, study.rates, values)

    return {
        "easy": panel("A. R1 of the easy set", study.easy),
        "hard": panel("B. R1 of the hard set", study.hard),
        "difference": panel("C. R1 of the easy set less R1 of the hard set", study.difference, -CLIP),
    }


def _r_series(name: str, scores: SetScores) -> Series:
    # R is never under 1.
    return Series(name, RATES, scores.trusted, np.maximum(scores.r - scores.sd, 1), scores.r + scores.sd)
