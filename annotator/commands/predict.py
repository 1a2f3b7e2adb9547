"""Label a file's texts with a saved model.

Each goes to standard output as a line of JSON, with its labels and probabilities. No server is needed.
"""

import argparse
import sys
from pathlib import Path

import orjson

from annotator.commands import reviewing
from corpus.errors import Refusal
from ranking.embeddings import EmbeddingsUnavailable
from ranking.model import Model, UnreadableModel


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="as downloaded, or saved by the library")
    parser.add_argument("file", type=Path, metavar="FILE", help="any file that an import reads")
    parser.add_argument("--encoder", metavar="FOLDER", help="where the model's encoder is, if it has moved")


def run(args: argparse.Namespace) -> None:
    try:
        model, records = Model.load(args.model, args.encoder), reviewing.read_records(args.file)
        for record, answer in zip(records, model.answers(record.text for record in records), strict=True):
            # The source keeps these labels from passing for examples if they are imported.
            row = {"id": record.key, "text": record.text, **answer, "source": "suggestion"}
            sys.stdout.buffer.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))
    except (UnreadableModel, EmbeddingsUnavailable) as error:
        raise Refusal(f"{args.model}: {error}") from error
