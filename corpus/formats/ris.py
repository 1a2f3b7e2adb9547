"""References in tagged lines: RIS, PubMed's format and Web of Science's plain text."""

import itertools
import json
import re
from collections.abc import Collection, Iterator
from typing import Any

import rispy

from corpus.formats import limits
from corpus.formats.layout import Layout
from corpus.formats.records import BadRow, Cells, FormatError, Rows
from corpus.formats.source import BYTE_ORDER_MARK, Source, undecoded

# A file that has been through a web page or a word processor has other spaces and dashes.
LOOSE_TAG = re.compile(r"([A-Z][A-Z0-9])(\s\s?)[-–](?:\s|$)")
# Two of rispy's names would be taken for a document's labels and for a reviewer's note.
FIELDS = rispy.TAG_KEY_MAPPING | {"LB": "reference_label", "M1": "miscellaneous"}
TAGS = {field: tag for tag, field in FIELDS.items() if tag not in ("ER", "UK")}
LISTS = {FIELDS[tag] for tag in rispy.LIST_TYPE_TAGS}
RIS_PARSER = rispy.RisParser(mapping=FIELDS, list_tags=[*FIELDS], delimiter_tags_mapping={})
WORDED = re.compile("(TI|T1|AB|N2)  - ")
PUBMED = {"PMID": "id", "TI": "title", "AB": "abstract", "FAU": "authors", "DP": "date", "JT": "journal"}
PUBMED |= {"VI": "volume", "IP": "issue", "PG": "pages", "IS": "issn", "OT": "keywords", "MH": "mesh_terms"}
PUBMED |= {"UK": "unknown_tag"}
WOS = rispy.WokParser.DEFAULT_MAPPING | {"UT": "id", "TI": "title", "UK": "unknown_tag"}
PUBMED_START, WOS_START = re.compile("\ufeff?PMID-"), re.compile("\ufeff?PT ")
SYNONYMS = {"primary_title": "title", "notes_abstract": "abstract"}
DECISIONS = {"ASReview_relevant": 1, "ASReview_irrelevant": 0, "ASReview_not_seen": None}
ASREVIEW_NOTE = re.compile(r"(asreview_\w+): (.*)")
OWN_NOTE = "Gainsay: "


class PubMedParser(rispy.RisParser):
    START_TAG = "PMID"

    def parse_line(self, line: str) -> tuple[str, str]:
        return line[:4].rstrip(), line[5:].strip()


def rows(source: Source, layout: Layout) -> Rows:
    """rispy is given a reference at a time, since it would hold the whole file."""
    split, parse = {
        "ris": (ris_references, ris_cells),
        "pubmed": (pubmed_references, pubmed_cells),
        "wos": (wos_references, wos_cells),
    }[layout.format]
    for number, lines in split(source, layout.encoding):
        cause = undecoded("".join(lines), layout.encoding)
        yield BadRow(number, cause) if cause else (number, parse(lines))


def ris_references(source: Source, encoding: str) -> Iterator[tuple[int, list[str]]]:
    """Some databases put the TY line late, and some write further tags after ER."""
    first = length = gap = 0
    kind, lines = "", list[str]()
    for number, raw in enumerate(itertools.chain(source.lines(encoding), ["ER  - "]), 1):
        line, tag = raw.lstrip(BYTE_ORDER_MARK).rstrip(), None
        # Unless the TY line has only one space too, "UK - London" goes on from the line above.
        if (match := LOOSE_TAG.match(line)) and (match[1] == "TY" or len(match[2]) >= gap):
            tag, gap = match[1], len(match[2]) if match[1] == "TY" else gap
            line = f"{tag}  - {line[match.end() :]}"
        if tag == "ER" or (kind and tag == "TY") or not (kind or line):
            if not (kind or any(map(WORDED.match, lines))):
                lines = []
            elif tag:
                yield first, [kind or "TY  - GEN", *lines]
                kind, lines = "", []
        if not (kind or lines):
            first, length = number, 0
        if (length := length + len(line)) > limits.ROW_CHARACTERS:
            raise FormatError(f"The reference on line {first:,} is longer than the limit of a line.")
        if tag == "TY":
            kind = line
        elif tag != "ER" and (tag or (lines and line)):
            lines.append(line)


def ris_cells(lines: list[str]) -> Cells:
    return cells_of(RIS_PARSER.parse_lines(iter([*lines, "ER  - "]))[0])


def pubmed_references(source: Source, encoding: str) -> Iterator[tuple[int, list[str]]]:
    return (block for block in source.blocks(encoding, PUBMED_START) if PUBMED_START.match(block[1][0]))


def pubmed_cells(lines: list[str]) -> Cells:
    unfolded = re.sub(r"[\r\n]+(?![A-Z][A-Z ]{3}-|[\r\n])\s*", " ", "".join(lines).strip())
    parser = PubMedParser(mapping=PUBMED, list_tags=[*PUBMED])
    cells = flattened(
        parser.parse_lines(iter([*re.split(r"[\r\n]+", unfolded), "ER"]))[0],
        ("authors", "AU", "keywords", "mesh_terms"),
    )
    doi = re.search(r"(\S+) \[doi\]", f"{cells.get('LID')} {cells.get('AID')}")
    return {"title": cells.get("BTI"), "authors": cells.get("AU"), **cells, "doi": doi and doi[1]}


def wos_references(source: Source, encoding: str) -> Iterator[tuple[int, list[str]]]:
    return (block for block in source.blocks(encoding, WOS_START) if WOS_START.match(block[1][0]))


def wos_cells(lines: list[str]) -> Cells:
    parser = rispy.WokParser(mapping=WOS, list_tags=[*WOS])
    tagged = (line.rstrip() for line in lines if line.strip())
    return flattened(
        parser.parse_lines(itertools.chain(tagged, ["ER"]))[0],
        ("authors", "author_full_name", "cited_references"),
    )


def flattened(fields: dict[str, Any], lists: Collection[str]) -> Cells:
    """Every tag is parsed as a list, since rispy would drop a second abstract or address."""
    unknown = fields.pop("unknown_tag", None)
    fields |= unknown if isinstance(unknown, dict) else {}
    return {
        name: " ".join(v) if isinstance(v, list) and name not in lists else v for name, v in fields.items()
    }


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
    return {**cells, "text": text_of(cells), **ours}


def json_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def text_of(fields: Cells) -> str:
    return "\n\n".join(fields[field] for field in ("title", "abstract") if fields.get(field))
