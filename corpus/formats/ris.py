"""RIS, as reference managers, databases and ASReview write it."""

import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

import rispy

from corpus.formats import limits
from corpus.formats.layout import Layout
from corpus.formats.records import BadRow, Cells, FormatError, Rows
from corpus.formats.source import BYTE_ORDER_MARK, Source, undecoded

TAG = re.compile(r"([A-Z][A-Z0-9])  -(?: |$)")
# A file that has been through a web page or a word processor has other spaces and dashes.
LOOSE_TAG = re.compile(r"([A-Z][A-Z0-9])(\s\s?)[-–](?:\s|$)")
# Two of rispy's names would be taken for a document's labels and for a reviewer's note.
FIELDS = rispy.TAG_KEY_MAPPING | {"LB": "reference_label", "M1": "miscellaneous"}
TAGS = {field: tag for tag, field in FIELDS.items() if tag not in ("ER", "UK")}
SYNONYMS = {"primary_title": "title", "notes_abstract": "abstract"}
DECISIONS = {"ASReview_relevant": 1, "ASReview_irrelevant": 0, "ASReview_not_seen": None}
ASREVIEW_NOTE = re.compile(r"(asreview_\w+): (.*)")
OWN_NOTE = "Gainsay: "


def references(source: Source, encoding: str) -> Iterator[tuple[int, list[str]]]:
    """The lines of each reference, with the number of its first. rispy would hold the whole file."""
    first = length = gap = 0
    lines: list[str] = []
    for number, raw in enumerate(source.lines(encoding), 1):
        line = raw.lstrip(BYTE_ORDER_MARK).rstrip()
        tag = None
        # Unless the TY line has only one space too, "UK - London" goes on from the line above.
        if (match := LOOSE_TAG.match(line)) and (match[1] == "TY" or len(match[2]) >= gap):
            tag, gap = match[1], len(match[2]) if match[1] == "TY" else gap
            line = f"{tag}  - {line[match.end() :]}"
        if lines and tag in ("TY", "ER"):
            yield first, lines
            lines = []
        if tag != "ER" and (tag or (lines and line)):
            if not lines:
                first, length = number, 0
            if (length := length + len(line)) > limits.ROW_CHARACTERS:
                raise FormatError(
                    f"The reference on line {first:,} is longer than the limit of "
                    f"{limits.ROW_CHARACTERS:,} characters."
                )
            lines.append(line)
    if lines:
        yield first, lines


def rows(source: Source, layout: Layout) -> Rows:
    # Every tag is a list, since rispy would drop a second abstract or address.
    parser = rispy.RisParser(mapping=FIELDS, list_tags=[*FIELDS], delimiter_tags_mapping={})
    for number, lines in references(source, layout.encoding):
        if cause := undecoded("".join(lines), layout.encoding):
            yield BadRow(number, cause)
        elif not lines[0].startswith("TY"):
            yield BadRow(number, "The reference does not start with a TY line.")
        else:
            # rispy cannot continue a TY line.
            rest = itertools.dropwhile(lambda line: not TAG.match(line), lines[1:])
            yield number, cells_of(parser.parse_lines(iter([lines[0], *rest, "ER  - "]))[0])


def cells_of(fields: dict[str, Any]) -> Cells:
    unknown = fields.pop("unknown_tag", None)
    fields |= unknown if isinstance(unknown, dict) else {}
    fields["type_of_reference"] = [fields["type_of_reference"]]
    notes = fields.pop("notes", [])
    cells: Cells = {
        field: parts if TAGS.get(field) in rispy.LIST_TYPE_TAGS else " ".join(parts)
        for field, parts in fields.items()
    }
    for synonym, field in SYNONYMS.items():
        if synonym in cells and not cells.get(field):
            cells[field] = cells.pop(synonym)
    ours = None
    for note in notes:
        # Zotero wraps each note in a paragraph.
        bare = note.removeprefix("<p>").removesuffix("</p>")
        if bare in DECISIONS:
            cells["asreview_label"] = DECISIONS[bare]
        elif match := ASREVIEW_NOTE.fullmatch(bare):
            cells[match[1]] = json_or_text(match[2])
        elif bare.startswith(OWN_NOTE) and isinstance(own := json_or_text(bare[len(OWN_NOTE) :]), dict):
            ours = own
        else:
            cells.setdefault("notes", []).append(note)
    return cells if ours is None else {**cells, "text": text_of(cells), **ours}


def json_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def text_of(fields: Cells) -> str:
    return "\n\n".join(fields[field] for field in ("title", "abstract") if fields.get(field))
