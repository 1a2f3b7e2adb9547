"""What a search matches: every word or quoted phrase, anywhere in the text, whatever the case.

Matching parts of words needs no tokenizer, so it is right in scripts that put no spaces between words.
"""

import re
import unicodedata
from typing import Any

EXCERPT_CHARACTERS = 240
LEAD_IN = 60
TERM = re.compile(r'["“”]([^"“”]+)["“”]|([^\s"“”]+)')


def fold(text: str) -> str:
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold()


class Query:
    def __init__(self, typed: str) -> None:
        phrases = [(quoted or word).split() for quoted, word in TERM.findall(fold(typed))]
        self.words = sorted({word for phrase in phrases for word in phrase}, key=len, reverse=True)
        # A phrase may run over a line break.
        patterns = [r"\s+".join(map(re.escape, phrase)) for phrase in phrases if phrase]
        self.phrases = [re.compile(pattern) for pattern in patterns if r"\s+" in pattern]
        self.any_term = re.compile("|".join(sorted(patterns, key=len, reverse=True)), re.IGNORECASE)

    def matches(self, text: str) -> bool:
        folded = fold(text)
        for word in self.words:
            if word not in folded:
                return False
        return all(phrase.search(folded) for phrase in self.phrases)

    def excerpt(self, text: str) -> list[tuple[str, bool]]:
        """The text around the first match, in pieces that say whether they are a match."""
        first = self.any_term.search(text) if self.words else None
        start = first.start() - LEAD_IN if first and first.end() > EXCERPT_CHARACTERS - LEAD_IN else 0
        start = max(start, 0)
        end = start + EXCERPT_CHARACTERS
        shown = "…" * (start > 0) + " ".join(text[start:end].split()) + "…" * (end < len(text))
        pieces, at = [], 0
        for match in self.any_term.finditer(shown) if self.words else ():
            pieces += [(shown[at : match.start()], False), (match[0], True)]
            at = match.end()
        return [*pieces, (shown[at:], False)]


def has_value(cell: Any, wanted: str) -> bool:
    """Whether a metadata cell is or lists `wanted` (folded). With nothing wanted, whether it is filled."""
    if isinstance(cell, list):
        return any(has_value(each, wanted) for each in cell)
    text = "" if cell is None else fold(str(cell)).strip()
    return text == wanted if wanted else bool(text)
