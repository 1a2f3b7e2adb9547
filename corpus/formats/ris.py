"""RIS, as reference managers, databases and ASReview write it."""

import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

import rispy

from corpus.formats import limits
from corpus.formats.input_file import BYTE_ORDER_MARK, InputFile, undecoded
from corpus.formats.layout import Layout
from corpus.formats.records import BadRow, Cells, Rows
from corpus.formats.tagged import Tags, named

# A file that has been through a web page or a word processor has other spaces and dashes.
LOOSE_TAG = re.compile(r"([A-Z][A-Z0-9])(\s\s?)[-–](?:\s|$)")
# Two of rispy's names would be taken for a document's labels and for a reviewer's note.
FIELDS = rispy.TAG_KEY_MAPPING | {"LB": "reference_label", "M1": "miscellaneous"}
TAGS = {field: tag for tag, field in FIELDS.items() if tag not in ("ER", "UK")}
LISTS = {FIELDS[tag] for tag in rispy.LIST_TYPE_TAGS}
SYNONYMS = {"primary_title": "title", "notes_abstract": "abstract"}
DECISIONS = {"ASReview_relevant": 1, "ASReview_irrelevant": 0, "ASReview_not_seen": None}
ASREVIEW_NOTE = re.compile(r"(asreview_\w+): (.*)")
OWN_NOTE = "Gainsay: "


def rows(file: InputFile, layout: Layout) -> Rows:
    for number, tags in references(file, layout.encoding):
        cause = undecoded("".join(map("".join, tags.values())), layout.encoding)
        yield BadRow(number, cause) if cause else (number, cells_of(tags))


def references(file: InputFile, encoding: str) -> Iterator[tuple[int, Tags]]:
    """Some databases put the TY line late, and some write further tags after ER, which rispy cannot read."""
    first = length = gap = 0
    tags: Tags = {}
    for number, raw in enumerate(itertools.chain(file.lines(encoding), ["ER"]), 1):
        line = raw.lstrip(BYTE_ORDER_MARK).rstrip()
        tag = line if line == "ER" else ""
        # Unless the TY line has only one space too, "UK - London" goes on from the line above.
        if (match := LOOSE_TAG.match(line)) and (match[1] == "TY" or len(match[2]) >= gap):
            tag, line, gap = match[1], line[match.end() :], len(match[2]) if match[1] == "TY" else gap
        if tag == "ER" or (tag == "TY" if "TY" in tags else not (tag or line)):
            if tags.keys().isdisjoint(("TY", "TI", "T1", "AB", "N2")):
                tags = {}
            elif tag:
                yield first, {"TY": ["GEN"]} | tags
                tags = {}
        if not tags:
            first, length = number, 0
        if tag not in ("", "ER"):
            values = tags.setdefault(tag, [])
        if tags and line:
            limits.check(length := length + len(line), limits.ROW_CHARACTERS, "A reference")
            values.append(line.strip())


def cells_of(tags: Tags) -> Cells:
    notes = tags.pop("N1", [])
    cells = named(tags, FIELDS, LISTS)
    for synonym, field in SYNONYMS.items():
        if synonym in cells and not cells.get(field):
            cells[field] = cells.pop(synonym)
    ours = None
    for note in notes:
        # Zotero wraps each note in a paragraph.
        bare = note.removeprefix("<p>").removesuffix("</p>")
        if match := ASREVIEW_NOTE.fullmatch(bare):
            cells[match[1]] = json_or_text(match[2])
        elif bare.startswith(OWN_NOTE) and isinstance(own := json_or_text(bare[len(OWN_NOTE) :]), dict):
            ours = own
        else:
            for decision in filter(bare.__contains__, DECISIONS):
                cells["asreview_label"] = DECISIONS[decision]
            if bare not in DECISIONS:
                cells.setdefault("notes", []).append(note)
    if ours is None:
        return cells
    cells.pop("asreview_label", None)
    # Our keyword only repeats the note, and would outlive a change of decision.
    if keywords := [word for word in cells.pop("keywords", ()) if not word.startswith(OWN_NOTE)]:
        cells["keywords"] = keywords
    return {**cells, "text": text_of(cells), **ours}


def json_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def text_of(fields: Cells) -> str:
    return "\n\n".join(fields[field] for field in ("title", "abstract") if fields.get(field))
