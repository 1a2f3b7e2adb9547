"""From a file to a trained `ranking.Review`, with notes and progress on standard error."""

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

import ranking  # Its `Review` is loaded on first use, and `gainsay predict` needs none.
from corpus.errors import Refusal
from corpus.formats import BadRow, Record, read, recognise
from ranking.embeddings import Embedder, choose

Records = list[Record]
BAD_ROWS_SHOWN = 5


def note(message: str) -> None:
    print(f"gainsay: {message}", file=sys.stderr)


def check_output(output: Path, input_file: Path) -> None:
    """Refuses a place that cannot or must not be written, before any work is done."""
    if output.exists() and output.samefile(input_file):
        raise Refusal(f"{output} is the input file. Choose another name for the output.")
    if output.is_dir():
        raise Refusal(f"{output} is a folder. Name a file for the output.")
    if not os.access(output.parent, os.W_OK) or not output.parent.is_dir():
        raise Refusal(f"{output.parent} is not a folder that you can write to.")


def read_records(path: Path) -> Records:
    """The file's good rows. The bad ones are reported, and so are guesses worth checking."""
    layout = recognise(path)
    for doubt in layout.notes:
        note(doubt)
    if layout.notes:
        note("`gainsay inspect` can read the file another way, and its output can be given here.")
    items = list(read(path, layout))
    bad_rows = [item for item in items if isinstance(item, BadRow)]
    for row in bad_rows[:BAD_ROWS_SHOWN]:
        note(f"{layout.unit.capitalize()} {row.line:,} is left out. {row.cause}")
    if len(bad_rows) > BAD_ROWS_SHOWN:
        note(f"{len(bad_rows):,} rows are left out in all. `gainsay inspect` lists them.")
    return [item for item in items if isinstance(item, Record)]


def divide(records: Records) -> tuple[Records, Records, Records]:
    """The examples, the answer key and the unlabelled rows."""
    examples = [record for record in records if record.labels is not None and not record.is_answer_key]
    return examples, [r for r in records if r.is_answer_key], [r for r in records if r.labels is None]


@contextmanager
def progress_bar(title: str, args: argparse.Namespace) -> Iterator[Callable[[float], None]]:
    """A bar on standard error, and the function that moves it to a fraction while it is open."""
    layout = "{desc:<10} {percentage:3.0f}%|{bar:30}| {elapsed}, {remaining} left"
    pause = 0.1 if sys.stderr.isatty() else 5
    with tqdm(desc=title, total=1, bar_format=layout, mininterval=pause, disable=args.no_progress) as bar:

        def move(fraction: float) -> None:
            bar.update(min(fraction, 1) - bar.n)

        yield move
        move(1)


def review_of(examples: Records, pool: Records, args: argparse.Namespace, **options: Any) -> "ranking.Review":
    train_texts, train_labels = [r.text for r in examples], [r.labels or () for r in examples]
    options |= {name: getattr(args, name) for name in ("average", "beta", "learner", "seed")}
    return ranking.Review(train_texts, train_labels, [record.text for record in pool], **options)


def start_review(examples: Records, pool: Records, order: str, args: argparse.Namespace) -> "ranking.Review":
    """A trained Review of `pool`. It is told the names in the pool's labels, but never whose they are."""
    records = [*examples, *pool]
    names = {name for record in records for name in record.labels or ()}
    named = dict.fromkeys(source for record in pool for source in record.sources)
    sources = {source: [record.sources.get(source) for record in pool] for source in named}
    if not names and not any(map(any, sources.values())):
        raise Refusal(f"{args.file} names no label. Label a few rows, or add another model’s suggestions.")
    for name in args.evidence:
        if not any(name in record.metadata for record in records):
            raise Refusal(f"{args.file} has no other column called {name}.")
    if sources and args.learner != "auto":
        note(f"The {args.learner} learner makes no use of the file’s suggestions; the auto learner does.")
    columns = {name: [record.metadata.get(name) for record in records] for name in args.evidence}
    given = {"order": order, "labels": names, "suggestions": sources or None, "columns": columns}
    embeddings = args.learner == "auto" and prepare_embeddings(records, args)
    with progress_bar("Learning", args) as progress:
        review = review_of(examples, pool, args, embeddings=embeddings, progress=progress, **given)
        review.next(0)
    return review


def start_screening(examples: Records, pool: Records, args: argparse.Namespace) -> "ranking.Review":
    """A Review that looks in `pool` for the label `args.find`."""
    if not args.find.strip():
        raise Refusal("--find needs a label’s name.")
    names = sorted({name for record in examples for name in record.labels or ()})
    if args.find not in names:
        lack = f"No labelled row of {args.file} has the label {args.find}."
        lack += f" Its labels are {', '.join(names)}." if names else ""
        if not (args.criteria or "").strip():
            raise Refusal(f"{lack} Label a relevant row, or describe one with --criteria.")
        if names:
            note(f"{lack} Those rows count as excluded.")
    labels, embeddings = {args.find: args.criteria or ""}, prepare_embeddings([*examples, *pool], args)
    return review_of(examples, pool, args, labels=labels, embeddings=embeddings, find=args.find)


def prepare_embeddings(records: Records, args: argparse.Namespace) -> Embedder | bool:
    """Chooses as Review would, and fills the cache that it reads, with a bar. False without an encoder."""
    if args.no_embeddings:
        return False
    texts = [record.text for record in records]
    choice = choose(texts)
    if choice.problem:
        note(choice.problem)
    if choice.embedder:
        with progress_bar("Embedding", args) as progress:
            choice.embedder.embed_cached(texts, progress)
    return choice.embedder or False
