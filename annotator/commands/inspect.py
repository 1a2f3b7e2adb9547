"""Print what an import would read from a file, a document a line.

The documents go to standard output in the native format. Guesses worth checking and rows that cannot be
read go to standard error, and the exit status is 1 if any row was left out.
"""

import argparse
import dataclasses
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from corpus.formats import Record


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--layout", action="store_true", help="print what was understood, not the documents")
    group = parser.add_argument_group(
        "changing what was understood", "Repeat an option for several columns. '' means no column."
    )

    def choice(flag: str, about: str, **options: Any) -> None:
        group.add_argument(flag, help=about, default=argparse.SUPPRESS, **options)

    choice(
        "--format",
        "for a text file",
        choices=["csv", "json", "jsonl", "ris", "pubmed", "wos", "bibtex", "endnote", "lines"],
    )
    choice("--encoding", "such as utf-8, cp1251 or shift_jis", metavar="NAME")
    choice("--delimiter", "between cells: a character, or tab", metavar="CHARACTER", type=delimiter)
    choice("--sheet", "the sheet of a workbook", metavar="NAME")
    choice("--header-line", "the line of the header, or 0 for none", metavar="N", type=int)
    choice("--id", "the id column", dest="id_column", metavar="COLUMN")
    choice("--text", "a text column", dest="text_columns", metavar="COLUMN", action="append")
    choice("--labels", "a label column", dest="label_columns", metavar="COLUMN", action="append")
    choice(
        "--label-style",
        "names, a column a group, a 0/1 column a label, or a list of 0s and 1s",
        choices=["list", "groups", "flags", "vector"],
    )
    choice("--separator", "between the labels in a cell", metavar="CHARACTERS")
    choice("--empty-means", "what an empty label cell means", choices=["unlabelled", "none"])
    choice("--none-word", "a label cell that holds only this says that none applies", metavar="WORD")
    choice("--labels-are", "whether people or a model gave the labels", choices=["examples", "suggestions"])
    choice(
        "--suggestions",
        "a column of a model's labels",
        dest="suggestion_columns",
        action="append",
        metavar="COLUMN",
    )
    choice(
        "--confidence",
        "a column of its confidence",
        dest="confidence_columns",
        action="append",
        metavar="COLUMN",
    )
    choice(
        "--annotator", "the column that says who labelled a row", dest="annotator_column", metavar="COLUMN"
    )
    choice(
        "--repeats-are",
        "rows with one id: several people's answers, or one label each",
        choices=["votes", "parts"],
    )
    choice("--spellings-are", "names such as Grain and grain", choices=["merged", "distinct"])


def delimiter(typed: str) -> str:
    return "\t" if typed in ("tab", r"\t") else typed


def native(record: "Record") -> dict[str, Any]:
    from corpus.formats.names import SUGGESTIONS, plain
    from corpus.formats.writers.columns import original_names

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
    import orjson

    from corpus.formats import BadRow, Layout, read, recognise

    fields = {field.name for field in dataclasses.fields(Layout)}
    layout = recognise(args.file, **{name: value for name, value in vars(args).items() if name in fields})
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
