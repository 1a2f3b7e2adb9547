"""What a record says of its paper, without the ways in which databases differ."""

import html
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from sys import intern
from typing import Any

from corpus.formats.citations import citation_of, columns_of, one_line

LONGEST_TITLE = 1_000
SHORTEST_ABSTRACT = 60  # Letters. Anything shorter is a note, such as “[No abstract available]”.
ABSTRACT_COMPARED = 600  # Characters from its start, as databases append notices or cut it short.

BLANK = re.compile(r"\W*(n\W?a|none|null|unknown|anon(ymous)?|no (authors?|title)\b.*)?\W*", re.IGNORECASE)
TAG = re.compile(r"</?[a-z]{1,9}>", re.IGNORECASE)
WORD = re.compile(r"[^\W_]+")
NUMBER = re.compile(r"\d{1,12}")
# As in “Sleep in nurses. [German]” and “Sleep in nurses [Review] [45 refs]”.
CLOSING_NOTES = re.compile(r"(?<=[^\[\s])(\s*\[(?![Pp]art\b)([^\[\]]|\[[^\[\]]*\])*\]\.?)+\s*$")
SUPPLEMENT = re.compile(r"(?:suppl|\bpt|\bpart)\D*(\d+)", re.IGNORECASE)
INITIALS = re.compile(r"\b[A-Z]{1,2}\b")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
UNNUMBERED = re.compile(rf"\b(?:[ivxlc]+\b|spr|sum|aut|win|{'|'.join(MONTHS)})")
SPELT_OUT = {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "κ": "kappa", "ø": "o", "ł": "l"}
LINKS = frozenset(["an", "and", "de", "der", "et", "al", "for", "in", "of", "on", "the", "und", "van", "von"])
SHORT = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "v": "5", "vi": "6", "versus": "vs"}
BRITISH = re.compile(r"[ao]e(?=\w{3})")  # As in “oedema” and “anaemia”.

Numbering = frozenset[int | str]


@dataclass(frozen=True, slots=True)
class Reference:
    """Text is in lower case without accents, spaces or punctuation. What the record lacks is empty."""

    title: str
    words: tuple[str, ...]  # Of the title, without those that only link them.
    authors: tuple[str, ...]  # The words of their names, in order and without initials.
    year: int
    journal: tuple[str, ...]
    volume: Numbering
    issue: Numbering
    supplement: Numbering  # Or part.
    pages: tuple[int, ...]  # The first, and the last if it is given.
    doi: str
    pmid: str
    abstract: str


def titles_in(metadata: Mapping[str, Any]) -> list[Any]:
    return [metadata[column] for column in columns_of(tuple(metadata))["title"] if metadata[column]]


def is_reference(metadata: Mapping[str, Any]) -> bool:
    return bool(titles_in(metadata) or citation_of(metadata))


def citation_in(metadata: Mapping[str, Any], text: str) -> dict[str, Any]:
    """With the title and abstract, which may be in the text alone. Empty if the document is no reference."""
    citation, titles = citation_of(metadata), titles_in(metadata)
    if not (citation or titles):
        return {}
    first, _, rest = text.partition("\n\n")
    if titles or "abstract" in citation or len(first) > LONGEST_TITLE:
        first, rest = titles[0] if titles else "", "" if titles else text
    return {"title": one_line(first), "abstract": rest} | citation


def reference_of(metadata: Mapping[str, Any], text: str, pmid: str = "") -> Reference | None:
    """`pmid` is the document's id, if its file numbers records by that."""
    if not (citation := citation_in(metadata, text)):
        return None

    def said(field: str) -> str:
        value = citation.get(field, "")
        value = "; ".join(value) if isinstance(value, list) else value
        return "" if len(value) < 40 and BLANK.fullmatch(value) else value

    title = words(CLOSING_NOTES.sub("", said("title")[:LONGEST_TITLE]))
    abstract = "".join(words(said("abstract")[:ABSTRACT_COMPARED]))
    volume, issue, page = placed(said("volume"), said("number"), said("start_page"))
    return Reference(
        title="".join(title),
        words=tuple(intern(SHORT.get(word) or BRITISH.sub("e", word)) for word in title if word not in LINKS),
        authors=names(said("authors")),
        year=int(said("year") or 0),
        journal=tuple(
            word for word in words(said("secondary_title").split("Conference:")[0]) if word not in LINKS
        ),
        volume=numbers(volume),
        issue=numbers(issue),
        supplement=numbers(" ".join(SUPPLEMENT.findall(said("volume")) + SUPPLEMENT.findall(issue))),
        pages=pages(page, said("end_page")),
        doi=said("doi").lower(),
        pmid=pmid_of(metadata) or pmid,
        abstract=abstract if len(abstract) >= SHORTEST_ABSTRACT else "",
    )


def words(text: str) -> list[str]:
    text = TAG.sub("", html.unescape(text)).casefold()
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text)
        text = "".join(SPELT_OUT.get(each, each) for each in letters if not unicodedata.combining(each))
    return WORD.findall(text)


def names(authors: str) -> tuple[str, ...]:
    """In a list that is all in capitals, “LI” may be a name."""
    found = words(authors if authors.isupper() else INITIALS.sub(" ", authors))
    return tuple(dict.fromkeys(word for word in found if len(word) > 1 and word not in LINKS))


def placed(volume: str, issue: str, page: str) -> tuple[str, str, str]:
    """Ovid writes “9 (8)”, cuts “61 (Suppl. 1)” down to “1)”, and gives an article's number as its issue."""
    volume, _, bracketed = volume.partition("(")
    if "no pagination" in bracketed:
        issue, page = "", page or issue
    return "" if ")" in volume else volume, issue or bracketed, page


def numbers(text: str) -> Numbering:
    """Several for a double issue, which a spreadsheet may have turned from “3-4” into “03-Apr”.

    Without figures, its Roman numeral, season or month. A paper that is not in print yet has the volume 0.
    """
    text = SUPPLEMENT.sub("", text).lower()
    if found := {int(number) for number in NUMBER.findall(text)} - {0}:
        return frozenset(found | {n for n, month in enumerate(MONTHS, 1) if month in text})
    return frozenset(UNNUMBERED.findall(text.replace("fall", "aut")))


def pages(first: str, last: str) -> tuple[int, ...]:
    start, end = NUMBER.search(first), NUMBER.search(last)
    if not (start and end):
        return (int(start[0]),) if start else ()
    return int(start[0]), int(start[0][: -len(end[0])] + end[0])


def pmid_of(metadata: Mapping[str, Any]) -> str:
    columns = (name for name in metadata if name.casefold().replace(" ", "_") in ("pmid", "pubmed_id"))
    return next((found for name in columns if (found := one_line(metadata[name])).isdecimal()), "")
