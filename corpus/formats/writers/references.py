"""RIS, for reference managers and ASReview."""

import json
from collections.abc import Iterable, Sequence
from typing import IO, Any

import rispy

from corpus.formats.records import Cells
from corpus.formats.ris import FIELDS, OWN_NOTE, TAGS, text_of
from corpus.formats.values import as_text


def one_line(value: Any) -> str:
    return " ".join(as_text(value).split())


class BareRisWriter(rispy.RisWriter):
    def set_header(self, count: int) -> str:
        return ""


def reference(cells: Cells) -> Cells:
    """RIS has no field for labels, and keeps no line breaks: what it cannot hold goes in a JSON note."""
    fields: Cells = {"type_of_reference": "GEN"}
    for column in [column for column in cells if column in TAGS and column != "id"]:
        value = cells.pop(column)
        if TAGS[column] in rispy.LIST_TYPE_TAGS:
            fields[column] = [*map(one_line, value if isinstance(value, list) else [value])]
        else:
            fields[column] = one_line(value)
    if not text_of(fields):
        title, _, rest = cells["text"].strip().partition("\n")
        is_titled = len(title) <= 300
        fields["title"] = one_line(title if is_titled else f"{title[:100]}…")
        fields["abstract"] = one_line(rest if is_titled else cells["text"])
    if text_of(fields) == cells["text"]:
        del cells["text"]
    fields["id"] = one_line(cells["id"])
    fields["notes"] = [*fields.get("notes", ()), OWN_NOTE + json.dumps(cells, ensure_ascii=False)]
    return {field: value for field, value in fields.items() if value}


def write_ris(columns: Sequence[str], rows: Iterable[Cells], file: IO[bytes]) -> None:
    writer = BareRisWriter(mapping=FIELDS)
    file.writelines(f"{writer.formats([reference(cells)])}\n".encode() for cells in rows)
