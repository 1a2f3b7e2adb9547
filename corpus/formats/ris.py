"""RIS, as reference managers, databases and ASReview write it."""

import itertools
import json
import re
from collections.abc import Collection, Iterator
from typing import Any

import rispy

from corpus.formats import limits
from corpus.formats.input_file import BYTE_ORDER_MARK, InputFile, undecoded
from corpus.formats.layout import Layout
from corpus.formats.records import BadRow, Cells, Rows

# A file that has been through a web page or a word processor has other spaces and dashes.
LOOSE_TAG = re.compile(r"([A-Z][A-Z0-9])(\s\s?)[-–](?:\s|$)")
# Two of rispy's names would be taken for a document's labels and for a reviewer's note.
FIELDS = rispy.TAG_KEY_MAPPING | {"LB": "reference_label", "M1": "miscellaneous"}
TAGS = {field: tag for tag, field in FIELDS.items() if tag not in ("ER", "UK")}
LISTS = {FIELDS[tag] for tag in rispy.LIST_TYPE_TAGS}
WORDED = re.compile("(TI|T1|AB|N2)  - ")
SYNONYMS = {"primary_title": "title", "notes_abstract": "abstract"}
DECISIONS = {"ASReview_relevant": 1, "ASReview_irrelevant": 0, "ASReview_not_seen": None}
ASREVIEW_NOTE = re.compile(r"(asreview_\w+): (.*)")
OWN_NOTE = "Gainsay: "


def rows(file: InputFile, layout: Layout) -> Rows:
    """rispy is given a reference at a time, since it would hold the whole file."""
    # It keeps unknown tags under UK, and fails if a file has that tag too.
    parser = rispy.RisParser(mapping=FIELDS, list_tags=[*FIELDS], delimiter_tags_mapping={}, ignore=["UK"])
    for number, lines in references(file, layout.encoding):
        cause = undecoded("".join(lines), layout.encoding)
        yield BadRow(number, cause) if cause else (number, cells_of(parser.parse_lines(iter(lines))[0]))


def references(file: InputFile, encoding: str) -> Iterator[tuple[int, list[str]]]:
    """Some databases put the TY line late, and some write further tags after ER."""
    first = length = gap = 0
    kind, lines = "", list[str]()
    for number, raw in enumerate(itertools.chain(file.lines(encoding), ["ER  - "]), 1):
        line, tag = raw.lstrip(BYTE_ORDER_MARK).rstrip(), None
        # Unless the TY line has only one space too, "UK - London" goes on from the line above.
        if (match := LOOSE_TAG.match(line)) and (match[1] == "TY" or len(match[2]) >= gap):
            tag, gap = match[1], len(match[2]) if match[1] == "TY" else gap
            line = f"{tag}  - {line[match.end() :]}"
        if tag == "ER" or (kind and tag == "TY") or not (kind or line):
            if not (kind or any(map(WORDED.match, lines))):
                lines = []
            elif tag:
                yield first, [kind or "TY  - GEN", *lines, "ER  - "]
                kind, lines = "", []
        if not (kind or lines):
            first, length = number, 0
        if tag == "TY":
            kind = line
        elif tag != "ER" and (tag or (lines and line)):
            limits.check_reference(length := length + len(line))
            lines.append(line)


def flattened(fields: dict[str, Any], lists: Collection[str]) -> Cells:
    """Every tag is parsed as a list, since rispy would drop a second abstract or address."""
    unknown = fields.pop("unknown_tag", None)
    fields |= unknown if isinstance(unknown, dict) else {}
    return {str(k): " ".join(v) if isinstance(v, list) and k not in lists else v for k, v in fields.items()}


def cells_of(fields: dict[str, Any]) -> Cells:
    notes = fields.pop("notes", [])
    cells = flattened(fields, LISTS)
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
