"""BibTeX, an entry at a time."""

import logging
import re
from collections import Counter
from functools import lru_cache
from typing import Any

import bibtexparser
from bibtexparser.middlewares import BlockMiddleware, default_parse_stack
from bibtexparser.model import DuplicateFieldKeyBlock, String
from pylatexenc.latex2text import LatexNodes2Text

from corpus.formats.input_file import InputFile
from corpus.formats.layout import Layout
from corpus.formats.records import BadRow, Rows

# Only these pieces go to pylatexenc, which is slow and would take a database's bare "%" for a comment.
LATEX = re.compile(
    # Mathematics. Unlike the text between two prices, it has no spaces at its ends, and no plain words.
    r"\$(?!\s|[^$]{0,160} [^\W\d]{2,} )[^$%&]{0,80}[\\^_][^$%&]{0,80}(?<!\s)\$"
    r"""|\\(?:["'`^~=.]|[cvuHkr] )(?:\{\\?\w\}|\\?\w)"""  # Accents
    r"|\\[a-zA-Z]+(?: \w\b|\{\\?\w?\})?|\\.|[{}]"  # Other macros, and braces
)
# Zotero writes these, and pylatexenc would drop them.
SIGNS = {r"\textless": "<", r"\textgreater": ">", r"\textbar": "|"}
NAMES = {"note": "notes", "label": "reference_label"}
JOINTS = {"author": " and "}
VERBATIM = ("doi", "url", "file")

# Each failure is reported as a bad row.
logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)
logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)


class RepeatedFields(BlockMiddleware):
    """Scopus repeats a field for each funder, which is no reason to lose the entry."""

    def transform_block(self, block: Any, library: Any) -> Any:
        return block.ignore_error_block if isinstance(block, DuplicateFieldKeyBlock) else block


@lru_cache(maxsize=4096)
def decoded(latex: str) -> str:
    """A macro that is cut off from a long argument gives nothing, and leaves the argument as text."""
    for macro, sign in SIGNS.items():
        latex = latex.replace(macro, sign)
    try:
        text = LatexNodes2Text().latex_to_text(latex)
    except (LookupError, ValueError, TypeError, AttributeError):
        return ""
    return "" if "%s" in text else text


def plain_text(name: str, value: str) -> str:
    if name in VERBATIM:
        return re.sub(r"\\(?=[_%&#])|[{}]", "", value)
    return " ".join(LATEX.sub(lambda match: decoded(match[0]), value).split())


def rows(file: InputFile, layout: Layout) -> Rows:
    abbreviations: dict[str, String] = {}
    keys: Counter[str] = Counter()
    steps = [RepeatedFields(), *default_parse_stack()]
    for found in file.entries(layout.encoding, r"\s*@\w+\s*[{(]"):
        if isinstance(found, BadRow):
            yield found
            continue
        number, text = found
        # An entry is given only the abbreviations that it may use, so that the cost stays linear.
        used = abbreviations.keys() & re.findall(r"[=#]\s*([\w:.-]+)", text)
        known = bibtexparser.Library([abbreviations[key] for key in used])
        parsed = bibtexparser.parse_string(text, parse_stack=steps, library=known)
        abbreviations |= parsed.strings_dict
        if parsed.failed_blocks:
            yield BadRow(number, "The entry is not valid BibTeX: check its braces, commas and field names.")
        for entry in parsed.entries:
            fields: dict[str, dict[str, None]] = {}
            for field in entry.fields:
                name = field.key.lower()
                fields.setdefault(NAMES.get(name, name), {})[plain_text(name, str(field.value))] = None
            cells = {name: JOINTS.get(name, "; ").join(filter(None, said)) for name, said in fields.items()}
            # Databases give the same key to an author's papers of one year.
            keys[entry.key] += 1
            key = f"{entry.key}-{keys[entry.key]}" if entry.key and keys[entry.key] > 1 else entry.key
            yield number, {**cells, "id": key, "entry_type": entry.entry_type}
