"""A reference's fields under one set of names, whichever database or manager wrote them."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from corpus.formats import names
from corpus.formats.values import as_text, one_line

# rispy's name for each field, and the names that it goes by.
FIELDS = {
    "title": " ".join((*names.PAPER_TITLE, "ti display_name")),
    "abstract": " ".join((*names.ABSTRACT, "ab")),
    "authors": "authors author first_authors authors_primary author_names au authorships_author_display_name",
    "year": "year publication_year pub_year py date",
    "secondary_title": "secondary_title journal journal_name source_title publication_title publication_name "
    "periodical_full journal_book so booktitle alternate_title3 primary_location_source_display_name "
    "alternate_title2 alternate_title1 ta",
    "doi": "doi di",
    "volume": "volume vl",
    "number": "issue number is",
    "start_page": "start_page page_start beginning_page bp pages ps",
    "end_page": "end_page page_end ending_page ep other_pages",
    "keywords": "keywords author_keywords de manual_tags",
    "issn": "issn issn_isbn sn",
    "urls": "urls url link links",
}
LISTS = {"authors": r"[;|]", "keywords": r"[;|]", "urls": r"[;|]?\s+"}
NO_TITLE = "[No title]"
DOI = re.compile(r"\b10\.\d{4,9}/\S+")
# Where no semicolons part the authors. Scopus once wrote "Quill A., Brindle B.C.".
BETWEEN_AUTHORS = re.compile(r" and |(?<=\.), (?!Jr|Sr)")
EMAIL = re.compile(
    r"(?i),? ?[(<]?(\[[^\[\]@]{0,60}?)?(e-?mail: ?|electronic address: ?)?(?<![\w.+-])[\w.+'-]{1,64}@\S+"
)
PAGES = re.compile(r"(?:pp?\. ?)?([^-–,;]*)[-–]*([^-–,;]*)")


@lru_cache(maxsize=256)
def columns_of(columns: tuple[str, ...]) -> dict[str, list[str]]:
    return {field: names.matching(columns, aliases.split()) for field, aliases in FIELDS.items()}


def citation_of(metadata: Mapping[str, Any]) -> dict[str, Any]:
    """The fields that a row has. Empty if it is no reference."""
    found: dict[str, Any] = {}
    for field, columns in columns_of(tuple(metadata)).items():
        value: Any = next(filter(None, map(metadata.get, columns)), None)
        if field in LISTS and not isinstance(value, list):
            value = re.split(LISTS[field], as_text(value))
            value = BETWEEN_AUTHORS.split(value[0]) if field == "authors" and len(value) == 1 else value
        found[field] = [*filter(None, map(one_line, value))] if field in LISTS else one_line(value)
    found["year"] = "".join(re.findall(r"\b\d{4}\b", found["year"])[:1])
    found["doi"] = bare_doi(found["doi"])
    found["authors"] = [*filter(None, (one_line(EMAIL.sub("", name)) for name in found["authors"]))]
    first, last = map(str.strip, PAGES.findall(found["start_page"])[0])
    last = found["end_page"] or last
    # PubMed writes 110-19 for 110-119.
    is_short = last.isdigit() and first[-len(last) :].isdigit() and first[-len(last) :] <= last
    found["start_page"], found["end_page"] = first, first[: -len(last)] + last if is_short else last
    is_reference = any(found[field] for field in ("doi", "authors", "secondary_title", "abstract"))
    return {field: value for field, value in found.items() if value and is_reference}


def can_be_looked_up(cells: Mapping[str, Any]) -> bool:
    """Whether a screener could find the paper without its title."""
    said = citation_of(cells).keys()
    return "doi" in said or {"authors", "secondary_title", "start_page"} <= said


def bare_doi(value: Any) -> str:
    found = DOI.search(unquote(as_text(value)).replace("\\", ""))
    doi = re.sub(r"/(abstract|full|e?pdf)$", "", found[0].rstrip(".,;]")) if found else ""
    return doi.removesuffix(")") if doi.count(")") > doi.count("(") else doi


def doi_of(cells: Mapping[str, Any], text: str | None = None) -> str | None:
    """The paper that a row stands for. A row whose text is only a passage from a paper stands for none."""
    columns = columns_of(tuple(cells))
    own = columns["title"][:1] + columns["abstract"][:1]
    if not own or not (doi := next(filter(None, (bare_doi(cells[c]) for c in columns["doi"])), None)):
        return None
    parts = [one_line(cells[column]) for column in own if text is not None]
    return doi.lower() if text is None or one_line(text) in (*parts, " ".join(parts).strip()) else None
