"""Print what an import would read from a file, a document a line.

The documents go to standard output in the native format. Guesses worth checking and rows that cannot be
read go to standard error, and the exit status is 1 if any row was left out.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

import orjson

from corpus.formats import BadRow, Record, read, recognise
from corpus.formats.layout import CHOICES, CHOSEN_FIELDS, TEXT_FORMATS
from corpus.formats.names import SUGGESTIONS, plain
from corpus.formats.writers.columns import original_names


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--layout", action="store_true", help="print what was understood, not the documents")
    group = parser.add_argument_group(
        "changing what was understood", "Repeat an option for several columns. '' means no column."
    )

    def choice(flag: str, about: str, **options: Any) -> None:
        options.setdefault("choices", CHOICES.get(flag[2:].replace("-", "_")))
        group.add_argument(flag, help=about, default=argparse.SUPPRESS, **options)

    def column(flag: str, about: str, field: str) -> None:
        choice(flag, about, dest=field, metavar="COLUMN", action="append" if field[-1] == "s" else "store")

    choice("--format", "for a text file", choices=TEXT_FORMATS)
    choice("--encoding", "such as utf-8, cp1251 or shift_jis", metavar="NAME")
    choice("--delimiter", "between cells: a character, or tab", metavar="CHARACTER", type=delimiter)
    choice("--sheet", "the sheet of a workbook", metavar="NAME")
    choice("--header-line", "the line of the header, or 0 for none", metavar="N", type=int)
    choice("--first-row", "the line of the first document, below any further headings", metavar="N", type=int)
    column("--id", "the id column", "id_column")
    column("--text", "a text column", "text_columns")
    column("--labels", "a label column", "label_columns")
    choice("--label-style", "names, a column a group, a 0/1 column a label, or a list of 0s and 1s")
    choice("--separator", "between the labels in a cell", metavar="CHARACTERS")
    choice("--empty-means", "what an empty label cell means")
    choice("--none-word", "a label cell that holds only this says that none applies", metavar="WORD")
    choice(
        "--empty-word", "a label cell that holds only this counts as empty; “;” parts several", metavar="WORD"
    )
    choice("--labels-are", "whether people or a model gave the labels")
    column("--suggestions", "a column of a model's labels", "suggestion_columns")
    column("--confidence", "a column of its confidence", "confidence_columns")
    column("--annotator", "the column that says who labelled a row", "annotator_column")
    choice("--repeats-are", "rows with one id: several people's answers, or one label each")
    choice("--spellings-are", "names such as Grain and grain")


def delimiter(typed: str) -> str:
    return "\t" if typed in ("tab", r"\t") else typed


def native(record: Record) -> dict[str, Any]:
    row: dict[str, Any] = {"id": record.key, "text": record.text, "labels": record.labels}
    sources = dict(record.sources)
    if record.source == "suggestion":
        row["labels"] = sources.pop("gainsay", None)
    if len(sources) == 1 and plain(*sources) in (*SUGGESTIONS, "annotators"):
        row["suggestions"] = sources.popitem()[1]
    elif sources:
        row["sources"] = sources
    if record.source:
        row["source"] = record.source
    # Someone's own column must not pass for ours when this is read again.
    ours = ("suggestions", *row, *(["source"] if record.metadata.get("source") == "suggestion" else []))
    renamed = original_names(list(record.metadata), reserved=ours)
    return row | {renamed[column]: value for column, value in record.metadata.items()}


def run(args: argparse.Namespace) -> int:
    layout = recognise(args.file, **{name: v for name, v in vars(args).items() if name in CHOSEN_FIELDS})
    if args.layout:
        sys.stdout.buffer.write(orjson.dumps(layout.to_json(), option=orjson.OPT_INDENT_2) + b"\n")
        return 0
    for note in layout.notes:
        print(f"Note: {note}", file=sys.stderr)
    documents = bad_rows = 0
    for item in read(args.file, layout):
        if isinstance(item, BadRow):
            bad_rows += 1
            print(f"{layout.unit.capitalize()} {item.line}: {item.cause}", file=sys.stderr)
        else:
            documents += 1
            sys.stdout.buffer.write(orjson.dumps(native(item), option=orjson.OPT_APPEND_NEWLINE))
    if bad_rows:
        print(f"Documents read: {documents:,}. Rows left out: {bad_rows:,}.", file=sys.stderr)
    return 1 if bad_rows else 0
