"""JSON Lines, Label Studio's tasks and Parquet."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import IO, Any

import orjson

from corpus.formats.records import Cells
from corpus.formats.values import as_text

PARQUET_ROWS = 4096


def write_lines(columns: Sequence[str], rows: Iterable[Cells], file: IO[bytes]) -> None:
    file.writelines(orjson.dumps(cells, option=orjson.OPT_APPEND_NEWLINE) for cells in rows)


def write_tasks(columns: Sequence[str], rows: Iterable[Cells], file: IO[bytes]) -> None:
    file.write(b"[")
    for position, cells in enumerate(rows):
        file.write((b",\n" if position else b"\n") + orjson.dumps(task_of(cells)))
    file.write(b"\n]\n")


def task_of(cells: Cells) -> Cells:
    labels = cells.pop("labels")
    task: Cells = {"data": cells, "annotations": [], "predictions": []}
    if labels is not None:
        result = {"from_name": "labels", "to_name": "text", "type": "choices", "value": {"choices": labels}}
        answer: Cells = {"result": [result] if labels else []}
        if cells["source"] == "suggestion":
            task["predictions"] = [{"model_version": "gainsay", **answer}]
        else:
            task["annotations"] = [answer]
    return task


def write_parquet(columns: Sequence[str], rows: Iterable[Cells], file: IO[bytes]) -> None:
    """An original column may hold a different type in each row, so those are written as text."""
    from corpus.formats.parquet import pa, pq  # It names the extra if that is missing.

    typed = {
        "labels": pa.list_(pa.string()),
        "probabilities": pa.map_(pa.string(), pa.float64()),
        "accepted": pa.bool_(),
    }
    schema = pa.schema((name, typed.get(name, pa.string())) for name in columns)

    def stored(column: str, value: Any) -> Any:
        return value if value is None or column in typed or isinstance(value, str) else as_text(value)

    rest = iter(rows)
    with pq.ParquetWriter(file, schema, use_dictionary=["source", "reviewer"]) as writer:
        while batch := list(islice(rest, PARQUET_ROWS)):
            by_column = {name: [stored(name, cells.get(name)) for cells in batch] for name in columns}
            writer.write_table(pa.table(by_column, schema))
