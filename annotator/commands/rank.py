"""Write a file's unlabelled rows in review order, with suggestions.

Labelled rows are the examples. The name given to --out chooses the format. No server is needed.
"""

import argparse
import gzip
import io
from collections.abc import Iterator, Sequence
from pathlib import Path

from annotator.commands import options, reviewing
from corpus.errors import Refusal
from corpus.formats import WRITERS, ExportRow, Record, Writer
from corpus.formats.writers.columns import original_names
from ranking import Review

NEAR_MISS = 0.05  # A label that is not suggested has its probability written from here up.
ROWS_AT_ONCE = 2000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="any file that an import reads")
    parser.add_argument(
        "--out", type=Path, metavar="FILE", required=True, help="such as ranked.jsonl or .csv"
    )
    orders = [order for order in options.ORDERS if order != "oracle"]
    parser.add_argument("--order", choices=orders, default="auto", help="the order (default: auto)")
    parser.add_argument("--find", metavar="LABEL", help="screen: put first the likeliest to have this label")
    parser.add_argument("--criteria", metavar="TEXT", help="what --find looks for; needs no labelled row")
    options.add_method_arguments(parser)


def run(args: argparse.Namespace) -> None:
    reviewing.check_output(args.out, args.file)
    writer = _writer(args.out)
    if args.find is None and args.criteria is not None:
        raise Refusal("--criteria describes the label that --find names, so give both.")
    if args.find is not None and (args.evidence or (args.learner, args.order) != ("auto", "auto")):
        raise Refusal("--find has its own learner and order, and takes no --learner, --order or --evidence.")
    records = reviewing.read_records(args.file)
    examples, key, pool = reviewing.divide(records)
    if pool:
        examples = [record for record in records if record.labels is not None]
    elif pool := key:
        reviewing.note("Every row has labels, so the answer key’s rows are ranked, with their labels hidden.")
    else:
        raise Refusal(f"{args.file} has no unlabelled row, so there is nothing to rank.")
    if args.find is None:
        review = reviewing.start_review(examples, pool, args.order, args)
    else:
        review = reviewing.start_screening(examples, pool, args)

    rows = list(_ranked(review, pool, native=writer.suffix == ".jsonl"))
    # Made whole in memory first, so that a format's refusal leaves an earlier output as it was.
    content = io.BytesIO()
    writer.write(rows, list(dict.fromkeys(column for row in rows for column in row.metadata)), content)
    zipped = args.out.suffix.lower() == ".gz"
    args.out.write_bytes(gzip.compress(content.getvalue(), 6, mtime=0) if zipped else content.getvalue())
    print(f"Ranked {len(pool):,} documents from {len(examples):,} examples into {args.out}.")


def _writer(path: Path) -> Writer:
    for writer in WRITERS.values():
        if path.name.lower().removesuffix(".gz").endswith(writer.suffix):
            return writer
    suffixes = ", ".join(writer.suffix for writer in WRITERS.values())
    raise Refusal(f"The output’s name must end in one of {suffixes}, and {path.name} does not.")


def _ranked(review: Review, pool: Sequence[Record], native: bool) -> Iterator[ExportRow]:
    """The native format has a key for suggestions. The others mark them by their source, as exports do."""
    order, standing, names = review.next(len(pool)), review.standing, review.scheme.names
    order += sorted(set(range(len(pool))).difference(order))  # Duplicates come last.
    for start in range(0, len(order), ROWS_AT_ONCE):
        positions = order[start : start + ROWS_AT_ONCE]
        rows = standing.pool[positions]
        block = zip(positions, standing.labels(rows), standing.scores.dense(rows), strict=True)
        for rank, (position, said, chances) in enumerate(block, start + 1):
            record = pool[position]
            likely = sorted((said | (chances >= NEAR_MISS)).nonzero()[0], key=lambda column: -chances[column])
            suggested = [names[column] for column in likely if said[column]]
            added = {"rank": rank, "suggestions": suggested} if native else {"rank": rank}
            renamed = original_names(list(record.metadata), reserved=list(added))
            kept = {renamed[column]: cell for column, cell in record.metadata.items()}
            yield ExportRow(
                record.key,
                record.text,
                None if native else suggested,
                None if native else "suggestion",
                {names[column]: float(chances[column]) for column in likely},
                metadata=added | kept,
            )
