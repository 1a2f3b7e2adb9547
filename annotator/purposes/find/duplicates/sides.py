"""Two records, field by field. It tells no decision, so any screener may see it."""

from dataclasses import dataclass

from rapidfuzz.distance import Indel

from corpus.models import Document
from corpus.references.fields import citation_in, words

LONGEST_SHOWN = 4_000  # Characters.
FIELDS = {
    "title": "Title",
    "authors": "Authors",
    "year": "Year",
    "secondary_title": "Journal",
    "volume": "Volume",
    "number": "Issue",
    "pages": "Pages",
    "doi": "DOI",
    "abstract": "Abstract",
    "text": "Text",
}

Cell = list[tuple[str, bool]]  # Runs of words, and whether the other record has something else there.


@dataclass(frozen=True)
class Sides:
    records: list[Document]
    rows: list[tuple[str, Cell, Cell]]


def side_by_side(one: int, other: int) -> Sides:
    found = Document.objects.select_related("upload").in_bulk([one, other])
    left, right = said_by(found[one]), said_by(found[other])
    rows = [
        (title, *differences(left.get(name, ""), right.get(name, "")))
        for name, title in FIELDS.items()
        if left.get(name) or right.get(name)
    ]
    return Sides([found[one], found[other]], rows)


def said_by(record: Document) -> dict[str, str]:
    said = citation_in(record.metadata, record.text) or {"text": record.text}
    pages = "–".join(filter(None, map(said.get, ("start_page", "end_page"))))
    return said | {"authors": "; ".join(said.get("authors", ())), "pages": pages}


def differences(left: str, right: str) -> tuple[Cell, Cell]:
    """Case, accents and punctuation make none, and nor does a field that one record lacks."""
    a, b = left[:LONGEST_SHOWN].split(), right[:LONGEST_SHOWN].split()
    runs = Indel.opcodes(*(["".join(words(word)) for word in side] for side in (a, b)))
    marked = [(run, bool(a and b and run.tag != "equal")) for run in runs]
    return (
        [(text, differs) for run, differs in marked if (text := " ".join(a[run.src_start : run.src_end]))],
        [(text, differs) for run, differs in marked if (text := " ".join(b[run.dest_start : run.dest_end]))],
    )
