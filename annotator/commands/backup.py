"""Write everything stored to one file. The server can go on running."""

import argparse
from pathlib import Path

from annotator.server.startup import data_folder, start_django
from corpus.errors import Refusal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="the backup to write; only an earlier backup is overwritten")


def run(args: argparse.Namespace) -> None:
    start_django()
    from annotator.server import schema
    from annotator.server.backups.writing import back_up

    # Not upgraded first: the release that wrote the data can then restore it too.
    with schema.sole_access():
        if not schema.applied_steps():
            raise Refusal(f"There is nothing to back up in {data_folder()}. Is GAINSAY_DATA set?")
    print(f"Backed up {summary(back_up(args.file))} to {args.file}")


def summary(rows: dict[str, int]) -> str:
    tables = {
        "account": "auth_user",
        "project": "corpus_project",
        "document": "corpus_document",
        "review": "corpus_review",
    }
    return ", ".join(f"{rows[table]:,} {word}{'s' * (rows[table] != 1)}" for word, table in tables.items())
