"""Exact and near duplicates: texts that differ only in markup, case, spacing, a notice or a version mark.

One person's answer goes to a whole group, so texts are never grouped for being merely similar: a single
word or figure can change the labels. Their bodies must be equal.
"""

import hashlib
import html
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ranking.arrays import Parallel, first_of_each

MIN_TEXT = 24  # bytes; a shorter text, such as "Thanks!", takes its meaning from where it was written
MIN_BODY = 120  # characters that must be left when a notice goes; in a shorter text everything may matter
MAX_NOTICE = 300  # characters
MIN_RECURRENCES = 3  # different texts that a line must open or close before it counts as a notice

# Only HTML's own names: "<IBM>" is a company and "<name>" a placeholder.
BLOCK_TAG = re.compile(
    r"<!--[^<>]*-->|<!doctype[^<>]*>|</?(?:p|br|hr|div|h[1-6]|li|[ou]l|t[rdh]|table|thead|tbody|html|head"
    r"|body|title|article|section|main|header|footer|blockquote|pre)(?:\s[^<>]*=[^<>]*|\s?/)?>"
)
INLINE_TAG = re.compile(r"</?(?:[abiu]|em|strong|span|font|small|mark|code)(?:\s[^<>]*=[^<>]*)?>")
EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|_{1,3}|`)(?=\w)([^*_`]+)(?<=\S)\1(?![\w*])")
HEADING_OR_QUOTE = re.compile(r"^(?:#{1,6}|>+) (?=\D)", re.MULTILINE)
TYPOGRAPHY = {
    "‘": "'",
    "’": "'",
    "“": '"',
    "”": '"',
    "–": "-",
    "—": "-",
    "\u00ad": "",
    "\u200b": "",
    "\ufeff": "",
}
# A space matters only between letters or digits, and not in the scripts that are written without it.
_SPACED = r"[^\W\u2e80-\u9fff]"
IDLE_SPACE = re.compile(rf" (?:(?!{_SPACED})|(?<!{_SPACED} ))")

# A single line break may be only wrapping. A text may open with a mark in brackets.
SENTENCE_BREAK = re.compile(r"[.!?][\"')\]]?\s|。|\n\n|\A[\[(].{1,30}?[\])]")
_COPYRIGHT = r"(?:©|copyright ?(?:©|\(c\)|(?=\d{4}))|\(c\) ?(?=\d{4}))"
_VERSION = r"(?:v|ver|version|rev|revision|draft)[ .:]{0,2}\d+(?:\.\d+)*"
KNOWN_NOTICE = re.compile(
    rf"\W*(?:{_COPYRIGHT}.{{0,100}}|all rights reserved|this article is protected by copyright"
    rf"|sent from my \w+(?: \w+)?|{_VERSION}|(?:updated|revised)(?: version)?|版权所有.{{0,30}})\W*"
)
# Without these words at an end of a text, there is no need to look for a known notice there.
NOTICE_HINTS = ("©", "copyright", "(c)", "reserved", "sent from", "updated", "revised", "版权")
VERSION_HINT = re.compile(_VERSION)
REVERSAL = re.compile(
    r"\b(?:no|not|never|cannot|false|untrue|retract\w*|withdrawn|cancel\w*|denied|correction|however|but"
    r"|nicht|kein\w*|pas|non|não|niet|не|нет)\b|n't|[不没未无非]"
)


@dataclass(frozen=True, eq=False)
class Fingerprints(Parallel):
    """64-bit hashes, a row a text; 0 stands for none.

    `whole` (n,) is of the text without known notices. `edge` (n, 2) is of its first and last line, which
    may be notices too, and `rest` (n, 2) is of the text without that line. `doi` (n,) is of its DOI.
    """

    whole: NDArray[np.uint64]
    edge: NDArray[np.uint64]
    rest: NDArray[np.uint64]
    doi: NDArray[np.uint64]


def fingerprint(texts: Sequence[str], dois: Sequence[str | None] = ()) -> Fingerprints:
    """Each text's hashes depend on that text alone, so any worker can take any shard."""
    hashes = np.array([_hashes(text) for text in texts], np.uint64).reshape(-1, 5)
    doi = np.array([_hash(doi) if doi else 0 for doi in dois or [None] * len(texts)], np.uint64)
    return Fingerprints(hashes[:, 0], hashes[:, 1::2], hashes[:, 2::2], doi)


def group(shards: Sequence[Fingerprints]) -> NDArray[np.int64]:
    """For each row of the shards in order, the first row of its group: itself when alone or very short.

    Two DOIs are never one paper. One DOI proves nothing, as a conference's abstracts share theirs. A text
    without any joins the paper that reads the same, if there is only one.
    """
    if not shards:
        return np.zeros(0, np.int64)
    prints = Fingerprints.concatenate(shards)
    by_text, cited = _group_texts(prints.whole, prints.edge, prints.rest), np.flatnonzero(prints.doi)
    if not len(cited):
        return by_text
    doi = np.unique(prints.doi[cited], return_inverse=True)[1]
    paper = len(by_text) + np.unique(by_text[cited] * len(cited) + doi, return_inverse=True)[1]
    texts, papers = np.unique([by_text[cited], paper], axis=1)
    key, lone = np.arange(len(by_text)), _occurrences(texts) == 1
    key[texts[lone]] = papers[lone]
    key = key[by_text]
    key[cited] = paper
    return first_of_each(key)


def _group_texts(whole: np.ndarray, edge: np.ndarray, rest: np.ndarray) -> NDArray[np.int64]:
    """A text also joins one that equals it but for a first or last line, if that line recurs around other
    texts, as a notice does. Where several such lines extend the same text, they may be what the
    documents are about (a form and its answers), and none joins.
    """
    distinct, first, text_of = np.unique(whole, return_index=True, return_inverse=True)
    row, side = np.nonzero(edge)
    text, line, body = text_of[row], edge[row, side], rest[row, side]
    _, once = np.unique(text * 2 + side, return_index=True)
    text, line, body = text[once], line[once], body[once]
    plain = np.minimum(np.searchsorted(distinct, body), len(distinct) - 1)
    joins = (distinct[plain] == body) & (_occurrences(line) >= MIN_RECURRENCES) & (_occurrences(body) == 1)

    root = np.arange(len(distinct))
    root[text[joins]] = plain[joins]
    while (root != root[root]).any():  # Ends, as every step leads to a shorter text.
        root = root[root]
    leader = first.copy()
    np.minimum.at(leader, root, first)
    return np.where(whole == 0, np.arange(len(whole)), leader[root[text_of]])


def _occurrences(values: np.ndarray) -> NDArray[np.int64]:
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[inverse]


def _hashes(text: str) -> tuple[int, int, int, int, int]:
    """The whole text; its first line and the rest; its last line and the rest."""
    text = _without_known_notices(_plain(text))
    body = _squeezed(text)
    if len(body) <= MIN_BODY:
        return _hash(body) if len(body.encode(errors="replace")) >= MIN_TEXT else 0, 0, 0, 0, 0
    head, tail = (_squeezed(line) for line in _edges(text))

    def pair(line: str, rest: str) -> tuple[int, int]:
        may_be_notice = line and len(rest) >= max(MIN_BODY, 2 * len(line)) and not REVERSAL.search(line)
        return (_hash(line), _hash(rest.strip())) if may_be_notice else (0, 0)

    return _hash(body), *pair(head, body[len(head) :]), *pair(tail, body[: len(body) - len(tail)])


def _plain(text: str) -> str:
    """In lower case, without markup or typographic variants. Line breaks stay."""
    text = text.casefold()
    if "<" in text:
        text = INLINE_TAG.sub("", BLOCK_TAG.sub("\n\n", text))
    if "&" in text:
        text = html.unescape(text).casefold()
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
        for variant, usual in TYPOGRAPHY.items():
            text = text.replace(variant, usual)
    if "*" in text or "_" in text or "`" in text:
        text = EMPHASIS.sub(r"\2", text)
    if "# " in text or text.startswith(">") or "\n>" in text:
        text = HEADING_OR_QUOTE.sub("", text)
    return text.replace("\r", "").strip()


def _squeezed(text: str) -> str:
    return IDLE_SPACE.sub("", " ".join(text.split()))


def _without_known_notices(text: str) -> str:
    """Drops the opening and closing sentences that are copyright lines, signatures or version marks."""
    ends = text if len(text) <= 2 * MAX_NOTICE else text[:MAX_NOTICE] + text[-MAX_NOTICE:]
    if len(text) <= MIN_BODY or not (any(hint in ends for hint in NOTICE_HINTS) or VERSION_HINT.search(ends)):
        return text
    breaks = [0, *(found.end() for found in SENTENCE_BREAK.finditer(text)), len(text)]

    def is_notice(start: int, end: int) -> bool:
        sentence = text[start:end].strip()
        return not sentence or bool(KNOWN_NOTICE.fullmatch(sentence) and not REVERSAL.search(sentence))

    first, last = 0, len(breaks) - 1
    while last and len(text) - breaks[last - 1] <= MAX_NOTICE and is_notice(breaks[last - 1], breaks[last]):
        last -= 1
    while first < last and breaks[first + 1] <= MAX_NOTICE and is_notice(breaks[first], breaks[first + 1]):
        first += 1
    body = text[breaks[first] : breaks[last]].strip()
    return body if len(body) >= MIN_BODY else text


def _edges(text: str) -> tuple[str, str]:
    """The first and last paragraph, or else line or sentence; "" where it is too long for a notice."""
    head, tail = text[:MAX_NOTICE], text[-MAX_NOTICE:]
    for separator in ("\n\n", "\n", ". ", "。"):
        if (end := head.find(separator)) >= 0:
            head = head[: end + len(separator)]
            break
    else:
        head = ""
    for separator in ("\n\n", "\n", ". ", "。"):
        if (start := tail.rfind(separator, 0, -1)) >= 0:
            return head, tail[start + len(separator) :]
    return head, ""


def _hash(text: str) -> int:
    digest = hashlib.sha256(text.encode(errors="surrogatepass")).digest()
    return int.from_bytes(digest[:8])
