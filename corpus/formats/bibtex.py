"""BibTeX, an entry at a time."""

import logging
import re
from collections import Counter
from functools import lru_cache

import bibtexparser
from pylatexenc.latex2text import LatexNodes2Text

from corpus.formats import limits
from corpus.formats.layout import Layout
from corpus.formats.records import BadRow, Rows
from corpus.formats.source import Source, undecoded

START = re.compile(r"[\s\ufeff]*@\w+\s*[{(]")
# Only these pieces go to pylatexenc, which is slow and would take a database's bare "%" for a comment.
LATEX = re.compile(
    r"""\$[^$]{0,80}[\\^_][^$]{0,80}\$"""  # Mathematics
    r"""|\\["'`^~=.](?:\{\\?\w\}|\\?\w)|\\[a-zA-Z]+(?: \w\b|\{\\?\w?\})?|\\.|[{}]"""  # Accents and macros
)
VERBATIM = ("doi", "url", "file")

# Each failure is reported as a bad row.
logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)
logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)


@lru_cache(maxsize=4096)
def decoded(latex: str) -> str:
    try:
        return LatexNodes2Text().latex_to_text(latex)
    except (LookupError, ValueError, TypeError, AttributeError):  # A macro that lacks its argument.
        return ""


def plain_text(name: str, value: str) -> str:
    if name in VERBATIM:
        return re.sub(r"\\(?=[_%&#])|[{}]", "", value)
    return " ".join(LATEX.sub(lambda match: decoded(match[0]), value).split())


def rows(source: Source, layout: Layout) -> Rows:
    abbreviations: list[bibtexparser.model.String] = []
    keys: Counter[str] = Counter()
    for number, lines in source.blocks(layout.encoding, START):
        if cause := undecoded(text := "".join(lines), layout.encoding):
            yield BadRow(number, cause)
            continue
        # An abbreviation is passed on only to the entries that may use it, so that the cost stays linear.
        known = bibtexparser.Library([each for each in abbreviations[: limits.COLUMNS] if each.key in text])
        parsed = bibtexparser.parse_string(text, library=known)
        if not parsed.entries:
            abbreviations += [each for each in parsed.strings if each not in abbreviations]
        if parsed.failed_blocks:
            yield BadRow(number, "The entry is not valid BibTeX: check its braces, commas and field names.")
        for entry in parsed.entries:
            cells = {
                field.key.lower(): plain_text(field.key.lower(), str(field.value)) for field in entry.fields
            }
            cells["notes"] = cells.pop("note", "")
            # Databases give the same key to an author's papers of one year.
            keys[entry.key] += 1
            key = entry.key if keys[entry.key] == 1 else f"{entry.key}-{keys[entry.key]}"
            yield number, {**cells, "id": entry.key and key, "entry_type": entry.entry_type}
