"""The export formats. A format's library loads when it is used."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import IO

from corpus.formats.writers.columns import OWN_COLUMNS, ExportRow, objects, original_names


@dataclass(frozen=True)
class Writer:
    title: str
    suffix: str
    content_type: str
    function: str  # Takes the header, the rows as dicts, and the file.

    def write(
        self, rows: Iterable[ExportRow], theirs: Sequence[str], file: IO[bytes], last: Sequence[str] = ()
    ) -> None:
        """`theirs` names the metadata columns, and `last` those of ours that only some exports have."""
        exported = original_names(theirs, [*OWN_COLUMNS, *last])
        self.write_objects([*OWN_COLUMNS, *exported.values(), *last], objects(rows, exported, last), file)

    def write_objects(self, columns: Sequence[str], rows: Iterable[dict], file: IO[bytes]) -> None:
        """In `TABLE_FORMATS`, these may be any columns."""
        resolve_name(f"{__name__}.{self.function}")(columns, rows, file)


XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
TABLE_FORMATS = ("csv", "xlsx", "jsonl")
WRITERS = {
    "jsonl": Writer("JSON Lines", ".jsonl", "application/x-ndjson", "structured:write_lines"),
    "csv": Writer("CSV", ".csv", "text/csv; charset=utf-8", "sheets:write_csv"),
    "xlsx": Writer("Excel", ".xlsx", XLSX, "sheets:write_xlsx"),
    "parquet": Writer("Parquet", ".parquet", "application/vnd.apache.parquet", "structured:write_parquet"),
    "ris": Writer("RIS", ".ris", "application/x-research-info-systems", "ris:write_ris"),
    "label-studio": Writer("Label Studio JSON", ".json", "application/json", "structured:write_tasks"),
}
