"""Replay a file's answer key, and measure how fast each order removes the error.

Rows marked "split": "test" are reviewed, with their labels as the answers. Other labelled rows are the
examples. ER(n) is the share of the starting error, 1 - F, that n reviews removed.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from annotator.charts import Axis, LineChart, Series
from annotator.commands import options, reviewing
from corpus.errors import Refusal
from ranking.simulation import Replay, simulate

SHARES = (0.01, 0.05, 0.1, 0.2, 0.5)
ENER_SHARES = (0.05, 0.1, 0.2)
TARGETS = (0.9, 0.95, 0.99)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="any file that an import reads")
    parser.add_argument(
        "--order",
        type=_orders,
        action="extend",
        help=f"{', '.join(options.ORDERS)}; several with commas between, or all (default: auto)",
    )
    options.add_method_arguments(parser)
    parser.add_argument(
        "--target",
        type=options.number_within("from 0 to 1", lambda value: 0 <= value <= 1),
        action="append",
        metavar="F",
        help="count the reviews that reach this F; may be repeated (default: 0.9, 0.95 and 0.99)",
    )
    parser.add_argument(
        "--batch",
        type=options.whole_number(1),
        metavar="N",
        help="reviews between refreshes of the order (default: 10, or 1/400 of the rows if that is more)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")
    parser.add_argument("--plot", type=Path, metavar="FILE.svg", help="also draw every order's ER(n)")


def run(args: argparse.Namespace) -> None:
    if args.plot:
        reviewing.check_output(args.plot, args.file)
        if args.plot.suffix.lower() != ".svg":
            raise Refusal(f"The plot is an SVG file, so its name must end in .svg, not {args.plot.name}.")
    examples, pool, unlabelled = reviewing.divide(reviewing.read_records(args.file))
    if not pool:
        raise Refusal(f'{args.file} has no answer key: mark some labelled rows with "split": "test".')
    if unlabelled:
        reviewing.note(f"Rows without labels cannot be scored, and are left out: {len(unlabelled):,}.")

    orders = args.order or ["auto"]
    review = reviewing.start_review(examples, pool, "auto", args)
    with reviewing.progress_bar("Reviewing", args) as progress:
        truth = [record.labels or () for record in pool]
        replays = simulate(review, truth, orders, batch=args.batch, progress=progress)

    measure, targets = f"{args.average} F{args.beta:g}", args.target or TARGETS
    sizes = {"examples": len(examples), "documents": len(pool), "labels": len(review.scheme.names)}
    if args.json:
        results = {order: _figures(replay, targets) for order, replay in replays.items()}
        method = {key: getattr(args, key) for key in ("learner", "average", "beta", "seed")}
        print(json.dumps({**method, **sizes, "order": orders[0], **results[orders[0]], "orders": results}))
    else:
        print(", ".join(f"{count:,} {name}" for name, count in sizes.items()) + f"; learner {args.learner}")
        print(f"Before review, {measure}: {replays[orders[0]].start:.3f}\n")
        print(_table(replays, targets))
    if args.plot:
        args.plot.write_text(_plot(replays, f"Error reduction in {measure}: {args.learner} learner"), "utf-8")


def _orders(text: str) -> Sequence[str]:
    orders = options.ORDERS if text == "all" else [order.strip() for order in text.split(",")]
    for order in orders:
        if order not in options.ORDERS:
            raise argparse.ArgumentTypeError(f"{order!r} is not one of {', '.join(options.ORDERS)}")
    return orders


def _figures(replay: Replay, targets: Sequence[float]) -> dict[str, Any]:
    return {
        "start": replay.start,
        "er": replay.er.round(6).tolist(),
        "ener": {f"{share:g}": replay.ener(share) for share in ENER_SHARES},
        "reviews_needed": {f"{target:g}": replay.reviews_for(target) for target in targets},
    }


def _table(replays: dict[str, Replay], targets: Sequence[float]) -> str:
    """A column for each order."""
    results = replays.values()
    rows = [
        ["", *replays],
        *([f"ER({share:.0%})", *(f"{r.er_at(share):.3f}" for r in results)] for share in SHARES),
        *([f"ENER({share:.0%})", *(f"{r.ener(share):.3f}" for r in results)] for share in ENER_SHARES),
        *([f"Reviews to F {f:g}", *(f"{r.reviews_for(f):,}" for r in results)] for f in targets),
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([title.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]) for title, *cells in rows
    )


def _plot(replays: dict[str, Replay], title: str) -> str:
    series = [Series(order, range(len(replay.f)), replay.er) for order, replay in replays.items()]
    axes = Axis("Documents reviewed", "integer"), Axis("Error removed, ER(n)", "percent", high=1)
    return LineChart(title, *axes, series).svg(standalone=True)
