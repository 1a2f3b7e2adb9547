"""RIS, for reference managers and ASReview."""

import json
from collections.abc import Iterable, Sequence
from typing import IO

import rispy

from corpus.formats.citations import citation_of, one_line
from corpus.formats.decisions import REASON
from corpus.formats.records import Cells
from corpus.formats.ris import FIELDS, OWN_NOTE, TAGS, text_of
from corpus.formats.writers.columns import OWN_COLUMNS

DECISIONS = ("relevant", "irrelevant", "not_seen")


class BareRisWriter(rispy.RisWriter):
    def set_header(self, count: int) -> str:
        return ""


def reference(cells: Cells) -> Cells:
    """RIS has no field for labels, and keeps no line breaks: what it cannot hold goes in a JSON note."""
    decision = [f"ASReview_{cells.pop('screening')}"] if cells.get("screening") in DECISIONS else []
    fields = citation_of({column: value for column, value in cells.items() if column not in OWN_COLUMNS})
    for column in [column for column in cells if column in TAGS and column != "id"]:
        value = cells[column]
        is_list = TAGS[column] in rispy.LIST_TYPE_TAGS
        tagged = (
            [*map(one_line, value if isinstance(value, list) else [value])] if is_list else one_line(value)
        )
        if fields.setdefault(column, tagged) == tagged:
            del cells[column]
    text = cells["text"].strip()
    if not text_of(fields):
        title, _, rest = text.partition("\n")
        is_titled = len(title) <= 300
        fields["title"] = one_line(title if is_titled else f"{title[:100]}…")
        fields["abstract"] = one_line(rest if is_titled else text)
    elif one_line(text) != one_line(text_of(fields)):  # The one column that was chosen as the text.
        fields.setdefault("abstract" if "title" in fields else "title", one_line(text))
    if text_of(fields) == cells["text"]:
        del cells["text"]
    if cells.get("decision") in ("included", "excluded"):
        words = ", ".join(filter(None, (cells["decision"], one_line(cells.get(REASON)))))
        fields["keywords"] = [*fields.get("keywords", ()), OWN_NOTE + words]
    fields["id"] = one_line(cells["id"])
    fields["notes"] = [*decision, *fields.get("notes", ()), OWN_NOTE + json.dumps(cells, ensure_ascii=False)]
    kind = {"type_of_reference": "JOUR" if "secondary_title" in fields else "GEN"}
    return {field: value for field, value in (kind | fields).items() if value}


def write_ris(columns: Sequence[str], rows: Iterable[Cells], file: IO[bytes]) -> None:
    writer = BareRisWriter(mapping=FIELDS)
    file.writelines(f"{writer.formats([reference(cells)])}\n".encode() for cells in rows)
