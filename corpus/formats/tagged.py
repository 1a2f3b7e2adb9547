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


def tags_in(text: str, width: int) -> Tags:
    """A line that has no tag in its first columns belongs to the tag above."""
    tag, tags = "", Tags()
    for line in re.split(r"\nER\b", text)[0].split("\n"):
        tags.setdefault(tag := line[:width].strip() or tag, []).append(line[width + 1 :].strip())
    return tags


def pubmed_cells(text: str) -> Cells:
    tags = tags_in(re.sub(r"\n(?![A-Z][A-Z \xa0]{3}[-–])\s*", " ", text), 4)
    # Books have a BTI, groups of authors are CN, and an abstract that is not the journal's is an OAB.
    tags["FAU"] = tags.get("FAU", tags.get("AU", [])) + tags.get("CN", [])
    if tags.get("TI") == ["[Not Available]."] and "TT" in tags:  # It has only its own language's title.
        tags["TI"] = tags["TT"]
    tags = {"TI": tags.get("BTI", []), "AB": tags.get("OAB", [])[:1]} | tags
    cells = named({tag: values for tag, values in tags.items() if values}, PUBMED, LISTS)
    doi = re.search(r"(10\.\S{1,300}) \[doi\]", f"{cells.get('LID')} {cells.get('AID')}")
    return cells | {"doi": doi and doi[1]}


def rows(file: InputFile, layout: Layout) -> Rows:
    if layout.format == "pubmed":
        return converted(file.entries(layout.encoding, "PMID[-–]"), pubmed_cells)
    return converted(file.entries(layout.encoding, "PT "), lambda text: named(tags_in(text, 2), WOS, LISTS))
