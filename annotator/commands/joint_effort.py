"""Work out which documents are worth sending to people.

Learns from the file's labelled rows and divides the others between people and the machine. Rows with
"split": "test" are an answer key, which gives the true figures; without any, half of the labelled rows are.
"""

import argparse
import dataclasses
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from annotator.charts import Chart
from annotator.commands import options, reviewing
from annotator.quality.costs import showing, study
from corpus.errors import Refusal
from ranking.joint import costs_json
from ranking.joint.costs import Costs, CostsError
from ranking.joint.study.analysis import StudyText, analyse
from ranking.joint.study.monte_carlo import simulate

HOURLY = 30.0
FIGURES = {
    "missed": "what a missed label costs (default: 1)",
    "wrong": "what a wrong label costs (default: 1)",
    "hourly": f"what an hour of review costs (default: {HOURLY:g})",
    "price": "a price for each document, as for a costly machine (default: 0)",
    "seconds": "seconds for any document (default: 10)",
    "seconds_per_1000_characters": "further seconds for its length (default: 15)",
    "error_rate": "the share of reviews that are wrong (default: 0)",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, nargs="?", metavar="FILE", help="documents, some of them labelled")
    parser.add_argument("--simulate", action="store_true", help="run the paper's Monte Carlo study instead")
    parser.add_argument("--json", action="store_true", help="print JSON, with the ids of the hard documents")
    parser.add_argument("--plots", type=Path, metavar="FOLDER", help="write SVG charts there")
    parser.add_argument(
        "--folds", type=int, default=100, help="folds of the paper's sweep, 3 to 200 (default: 100)"
    )
    options.add_run_arguments(parser)
    figures = parser.add_argument_group("values and costs, all in one currency")
    figures.add_argument("--costs", type=Path, metavar="FILE", help="a JSON file of figures and matrices")
    for name, about in FIGURES.items():
        figures.add_argument(f"--{name.replace('_', '-')}", type=float, metavar="X", help=about)


def run(args: argparse.Namespace) -> None:
    if args.simulate == (args.file is not None):
        raise Refusal("Give either a FILE to analyse or --simulate.")
    if not 3 <= args.folds <= 200:
        raise Refusal(f"--folds must be from 3 to 200, not {args.folds}.")
    if args.plots:
        args.plots.mkdir(parents=True, exist_ok=True)
    charts = _simulate(args) if args.simulate else _analyse(args)
    if args.plots:
        for name, chart in charts.items():
            (args.plots / f"{name}.svg").write_text(chart.svg(standalone=True), encoding="utf-8")
        reviewing.note(f"Wrote {len(charts)} charts to {args.plots}.")


def _simulate(args: argparse.Namespace) -> Mapping[str, Chart]:
    result = simulate(seed=args.seed)
    heatmaps = study.study_charts(result)
    if args.json:
        print(json.dumps(study.to_json(result) | {"difference": study.to_json(result.difference)}))
    else:
        print("\n\n".join(study.table(chart.title, *chart.table()) for chart in heatmaps.values()))
    return heatmaps


def _analyse(args: argparse.Namespace) -> Mapping[str, Chart]:
    costs = _costs(args)
    records = reviewing.read_records(args.file)
    parts = reviewing.divide(records)
    examples, key, pool = ([StudyText(r.text, r.labels or (), r.suggestions) for r in part] for part in parts)
    ids = [record.key for part in parts[1:] for record in part]  # Examples are never sent to people.
    method: dict[str, Any] = {"beta": args.beta, "seed": args.seed}
    method["embeddings"] = reviewing.prepare_embeddings(records, args)
    with reviewing.progress_bar("Analysing", args) as progress:
        try:
            analysis = analyse(examples, key, pool, costs, folds=args.folds, progress=progress, **method)
        except ValueError as error:
            raise Refusal(str(error)) from error
    print(json.dumps(study.analysis_json(analysis, ids)) if args.json else study.analysis_text(analysis))
    return {
        "profit": showing.profit_chart(analysis.plan, analysis.true_profits),
        "hard-labels": showing.hard_labels_chart(analysis.labels),
        **study.sweep_charts(analysis.sweeps, args.beta),
    }


def _costs(args: argparse.Namespace) -> Costs:
    given = {name: getattr(args, name) for name in FIGURES if getattr(args, name) is not None}
    try:
        figures = costs_json.parse(args.costs.read_bytes()) if args.costs else {"hourly": HOURLY}
        return dataclasses.replace(costs_json.from_json(figures), **given)
    except CostsError as error:
        raise Refusal(str(error)) from error
