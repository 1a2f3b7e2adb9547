"""PubMed's format and Web of Science's plain text, and what they share with RIS."""

import re
from collections.abc import Collection

import rispy

from corpus.formats.input_file import InputFile
from corpus.formats.layout import Layout
from corpus.formats.records import Cells, Rows, converted

Tags = dict[str, list[str]]

WOS = rispy.WokParser.DEFAULT_MAPPING | {"UT": "id", "TI": "title"}
PUBMED = {"PMID": "id", "TI": "title", "AB": "abstract", "FAU": "authors", "DP": "date", "JT": "journal"}
PUBMED |= {"VI": "volume", "IP": "issue", "PG": "pages", "IS": "issn", "OT": "keywords"}
LISTS = ("authors", "author_full_name", "cited_references", "keywords", "AU", "MH", "PT")


def named(tags: Tags, fields: dict[str, str], lists: Collection[str]) -> Cells:
    """A tag that has no name keeps its own. One that is no list may still go on, or come again."""
    found = {fields.get(tag, tag): values for tag, values in tags.items()}
    return {name: values if name in lists else " ".join(values) for name, values in found.items()}


def pubmed_cells(text: str) -> Cells:
    tags: Tags = {}
    for line in re.sub(r"\n(?![A-Z][A-Z ]{3}[-–])\s*", " ", text).split("\n"):
        tags.setdefault(line[:4].rstrip(), []).append(line[5:].strip())
    # Books have a BTI, groups of authors are CN, and an abstract that is not the journal's is an OAB.
    tags["FAU"] = tags.get("FAU", tags.get("AU", [])) + tags.get("CN", [])
    tags = {"TI": tags.get("BTI", []), "AB": tags.get("OAB", [])[:1]} | tags
    cells = named({tag: values for tag, values in tags.items() if values}, PUBMED, LISTS)
    doi = re.search(r"(10\.\S{1,300}) \[doi\]", f"{cells.get('LID')} {cells.get('AID')}")
    return cells | {"doi": doi and doi[1]}


def wos_cells(text: str) -> Cells:
    tags: Tags = {}
    tag = ""
    for line in text.split("\n"):
        if (tag := line[:2].strip() or tag) == "ER":
            break
        tags.setdefault(tag, []).append(line[2:].strip())
    return named(tags, WOS, LISTS)


def rows(file: InputFile, layout: Layout) -> Rows:
    start, cells_of = ("PMID[-–]", pubmed_cells) if layout.format == "pubmed" else ("PT ", wos_cells)
    return converted(file.entries(layout.encoding, start), cells_of)
