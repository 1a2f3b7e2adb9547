"""What `gainsay joint-effort` prints: tables for people, JSON for programs. No Django."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from annotator.charts import Axis
from annotator.quality.costs.wording import advice, linked_labels, money
from ranking.joint import costs_json
from ranking.joint.plan import finite
from ranking.joint.study.analysis import Analysis
from ranking.joint.study.paper import RATES, SMALLEST_SET, Sweep
from ranking.joint.study.trial import RATE

HARDEST = "In hardest quarter"
_figure = Axis("", decimals=2).write


def to_json(value: Any) -> Any:
    """Dataclasses and arrays as plain values, with null for a figure that is not finite."""
    if dataclasses.is_dataclass(value):
        return {field.name: to_json(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, np.ndarray | np.generic):
        return to_json(value.tolist())
    if isinstance(value, dict):
        return {key: to_json(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [to_json(part) for part in value]
    return finite(value) if isinstance(value, float) else value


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
    return "\n\n".join(
        [*_economics(analysis), *_explanations(analysis), *_paper(analysis), *_questions(analysis)]
    )


def table(title: str, header: Sequence[str], rows: Sequence[Sequence[object]], names: int = 1) -> str:
    """The first `names` columns align left. Control characters in users' text never reach the terminal."""
    lines = [[_printable(f"{c:,}" if isinstance(c, int) else str(c)) for c in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    aligned = [
        [
            cell.ljust(width) if i < names else cell.rjust(width)
            for i, (cell, width) in enumerate(zip(line, widths, strict=True))
        ]
        for line in lines
    ]
    return "\n".join([_printable(title), *("  " + "  ".join(line).rstrip() for line in aligned)])


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _number(value: float | None) -> str:
    return "-" if value is None else _figure(value) or "-"


def _range(ends: tuple[float, float] | None) -> str:
    return " to ".join(map(_figure, ends)) if ends else "none"


def _sweep_json(sweep: Sweep) -> dict[str, Any]:
    sets = {"easy": sweep.easy, "hard": sweep.hard, "all": sweep.all}
    figures = {
        "truly_hard": sweep.truly_hard.sum(0),
        "accuracy": sweep.accuracy,
        "useful_range": sweep.useful_range,
    }
    return to_json({"rates": RATES, **sets, **figures})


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
        [
            [
                name,
                s.documents,
                round(s.wrong_labels),
                money(s.gain),
                money(s.cost),
                _number(s.ratio),
                _number(s.r),
            ]
            for name, s in (("Hard", plan.hard), ("Easy", plan.easy), ("All", plan.all))
        ],
    )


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
