"""What a card shows of a document besides its text: its reference, and the columns that a lead chose."""

from typing import Any
from urllib.parse import quote

from corpus.formats.citations import citation_of
from corpus.formats.values import as_text
from corpus.models import Document, Project

LONGEST_CELL = 2_000
FIRST_AUTHORS = 6


def context_of(project: Project, document_id: int, text: str, *, blind: bool) -> dict[str, Any]:
    """A blind card has no columns: any of them may be an old label, or another model's answer."""
    names = [] if blind else project.shown_columns
    if not (names or project.is_screening):
        return {"text": text, "columns": []}
    metadata = Document.objects.values_list("metadata", flat=True).get(pk=document_id)
    found = {"text": text, "columns": [(name, cell) for name in names if (cell := shown(metadata.get(name)))]}
    return found | (as_reference(metadata, text) if project.is_screening else {})


def shown(value: Any) -> str:
    cell = ", ".join(map(as_text, value)) if isinstance(value, list) else as_text(value)
    return f"{cell[:LONGEST_CELL]}…" if len(cell) > LONGEST_CELL else cell


def as_reference(metadata: dict[str, Any], text: str) -> dict[str, Any]:
    """The `reference`, and the `text` without the title that it starts with. Empty for another document."""
    if not (citation := citation_of(metadata)):
        return {}
    first, _, rest = text.partition("\n\n")
    start = " ".join(first.split())
    # A title that was read as text may be in no column any more.
    title = citation.get("title") or (start if rest and len(start) <= LONGEST_CELL else "")
    authors, doi = citation.get("authors", []), citation.get("doi", "")
    reference = {
        "title": title,
        "authors": [*authors[:FIRST_AUTHORS], *["et al."] * (len(authors) > FIRST_AUTHORS)],
        "year": citation.get("year", ""),
        "journal": citation.get("secondary_title", ""),
        "doi": doi,
        # Made from the DOI alone, so that no file can choose where the link leads.
        "link": doi and f"https://doi.org/{quote(doi)}",
    }
    return {"reference": reference, "text": rest if start == title else text}
