"""PubMed's format and Web of Science's plain text, which rispy is given a reference at a time."""

import re

import rispy

from corpus.formats.input_file import InputFile
from corpus.formats.layout import Layout
from corpus.formats.records import Cells, Rows, converted
from corpus.formats.ris import flattened

WOS = rispy.WokParser.DEFAULT_MAPPING | {"UT": "id", "TI": "title", "UK": "unknown_tag"}
PUBMED = {"PMID": "id", "TI": "title", "AB": "abstract", "FAU": "authors", "DP": "date", "JT": "journal"}
PUBMED |= {"VI": "volume", "IP": "issue", "PG": "pages", "IS": "issn", "OT": "keywords", "UK": "unknown_tag"}
LISTS = ("authors", "author_full_name", "cited_references", "keywords", "AU", "MH", "PT")


class PubMedParser(rispy.RisParser):
    START_TAG = "PMID"

    def parse_line(self, line: str) -> tuple[str, str]:
        return line[:4].rstrip(), line[5:].strip()


def parsed(text: str, parser: type[rispy.RisParser], fields: dict[str, str]) -> Cells:
    found = parser(mapping=fields, list_tags=[*fields], ignore=["UK"]).parse(f"{text}\nER")
    return flattened(found[0], LISTS)


def pubmed_cells(text: str) -> Cells:
    unfolded = re.sub(r"\n(?![A-Z][A-Z ]{3}[-–])\s*", " ", text)
    cells = parsed(unfolded, PubMedParser, PUBMED)
    doi = re.search(r"(10\.\S{1,300}) \[doi\]", f"{cells.get('LID')} {cells.get('AID')}")
    return {"title": cells.get("BTI"), "authors": cells.get("AU"), **cells, "doi": doi and doi[1]}


def rows(file: InputFile, layout: Layout) -> Rows:
    if layout.format == "pubmed":
        return converted(file.entries(layout.encoding, "PMID[-–]"), pubmed_cells)
    return converted(file.entries(layout.encoding, "PT "), lambda text: parsed(text, rispy.WokParser, WOS))
