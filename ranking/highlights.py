"""Finding labels' keywords in a text. It is cheap enough for a request."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

from ranking.features import UNSPACED

SEARCHED_CHARACTERS = 20_000

Label = TypeVar("Label")

UNSPACED_RANGES = "".join(f"{chr(low)}-{chr(high)}" for low, high in UNSPACED)
# Accents, Hebrew and Arabic vowels and Indic vowel signs belong to their word, though \w leaves them out.
_MARKS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0970-\u0dff"
# In scripts without spaces, each pair of neighbouring characters stands for a word.
WORD = re.compile(rf"((?:[^\W_{UNSPACED_RANGES}]+|[{_MARKS}])+)|(?=([{UNSPACED_RANGES}]{{2}}))")

Keywords = Mapping[str, float]
"""One label's words, in lower case. A weight runs from -1 (against) to 1 (for)."""


@dataclass(frozen=True)
class Highlight:
    """`text[start:end]` speaks for the label if `weight` is positive, else against it."""

    start: int
    end: int
    weight: float


def highlights(text: str, tables: Mapping[Label, Keywords]) -> dict[Label, list[Highlight]]:
    """For each label, where its keywords are in the first 20,000 characters: in order, never overlapping."""
    words = [
        ((found[1] or found[2]).casefold(), found.span(1 if found[1] else 2))
        for found in WORD.finditer(text, 0, SEARCHED_CHARACTERS if tables else 0)
    ]
    return {
        label: _joined([Highlight(*span, weight) for word, span in words if (weight := keywords.get(word))])
        for label, keywords in tables.items()
    }


def words_of(text: str) -> Iterator[str]:
    return ((word or pair).casefold() for word, pair in WORD.findall(text) if not word.isdecimal())


def _joined(found: list[Highlight]) -> list[Highlight]:
    """Pairs of characters overlap: those that agree become one, and of those that do not, the first stays."""
    spans: list[Highlight] = []
    for span in found:
        if not spans or span.start >= spans[-1].end:
            spans.append(span)
        elif span.weight * spans[-1].weight > 0:
            spans[-1] = Highlight(spans[-1].start, span.end, max(span.weight, spans[-1].weight, key=abs))
    return spans
