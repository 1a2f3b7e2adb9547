"""What kind of thing a cell says, which tells headings from data, and texts from other columns."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import Enum
from functools import lru_cache
from math import sqrt

Kind = Enum("Kind", "FIGURE CODE NAME PROMPT SENTENCE")

# In scripts without spaces, a word is about two characters.
WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{1,2}|[^\W\d_]+(?:['’-][^\W\d_]+)?")
CODE = re.compile(r"(?=\S*[\d@])[!-~]+|https?://\S+")
PROMPT = re.compile(r"\A\W*(?:please|tell us|describe|explain|q?\d+[.):] )|[?？]|:$", re.IGNORECASE)


@lru_cache(maxsize=512)
def kind(text: str) -> Kind:
    """A figure is a number or a date, a code is such as “R_17” or an address, and a name is a few words."""
    words, digits = WORD.findall(text[:200]), len(re.findall(r"\d", text[:200]))
    if words and CODE.fullmatch(text):
        return Kind.CODE
    if digits and (not words or digits > max(4, 2 * len(words))):
        return Kind.FIGURE
    if PROMPT.search(text):
        return Kind.PROMPT
    return Kind.NAME if len(words) < 4 and not text.endswith((".", "!")) else Kind.SENTENCE


def count_words(text: str) -> int:
    return 0 if CODE.fullmatch(text) else len(WORD.findall(text[:2000]))


def amount(texts: Iterable[str]) -> float:
    """How much free text there is. Many texts outweigh a few long ones, and names count for little.

    A clause counts once, so that a survey's fixed choices do too, in however many combinations.
    """
    seen: set[str] = set()
    total = 0.0
    for text in dict.fromkeys(filter(None, texts)):
        if kind(text) is not Kind.FIGURE and (clauses := {*re.split(r"[,;]\s*", text[:2000])} - seen):
            seen |= clauses
            words = sum(map(count_words, clauses))
            total += sqrt(words - 2) if words > 2 else (words + 1) / 30
    return total


def are_prose(texts: Iterable[str]) -> bool:
    """Mostly phrases, and mostly different ones, where labels would come again."""
    counts = Counter(text for text in texts if text[0] not in "[{" and kind(text) is not Kind.FIGURE)
    return sum(count == 1 and count_words(text) > 1 for text, count in counts.items()) > len(counts) / 2
