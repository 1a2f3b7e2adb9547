"""Which encoder suits a corpus. The library and the app both ask here."""

import os
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

from ranking.embeddings.embedder import Embedder, EmbeddingsUnavailable
from ranking.embeddings.runtimes import has_gpu

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
STRONG = "sentence-transformers/all-mpnet-base-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISIONS = {
    DEFAULT_MODEL: "751bff37182d3f1213fa05d7196b954e230abad9",
    STRONG: "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    MULTILINGUAL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
SAMPLED, OPENING = 1000, 2000  # Texts that a choice rests on, and characters of each.
FEWEST_FOR_STRONG = 1000  # Texts. With fewer, the reviews saved are not worth its download.
MOST_FOR_STRONG = 1_000_000  # Characters, which one core embeds in about two minutes.
GPU_SPEED = 50
FOREIGN_SHARE = 0.2
WITHOUT = "Going on without embeddings, so more reviews may be needed."

WORD = re.compile(r"[^\W\d_]+(?:['’.][^\W\d_]+)*")
# Common in English and rare in other languages, and the reverse for those that share its alphabet.
ENGLISH = re.compile(
    r"the|and|of|to|is|that|with|for|this|it|you|my|was|are|have|not|from|be|what|how|can|they"
)
FOREIGN = re.compile(
    r"der|das|und|ist|nicht|ich|ein|eine|mit|für|auf|den|zu|von|sie|wie|mein|meine|le|les|des|est|une"
    r"|que|je|pas|pour|dans|du|il|ne|qui|sur|avec|mon|el|la|los|las|del|por|para|una|es|y|se|mi|muy|de|en"
    r"|não|uma|os|com|meu|che|di|non|sono|è|della|het|een|van|ik|niet|voor|mijn|och|att|är|jag|inte|og"
    r"|ikke|jeg|er|på|nie|się|jest|że|na|w|z|jsem|ja|ei|että|oli|bir|ve|bu|için|çok|yang|dan|tidak|saya"
    r"|ini|untuk|și|în|nu|este|az|egy|nem|hogy|không|của|và|là|tôi|ang|ng|mga|kwa|ya"
)


@dataclass(frozen=True)
class Choice:
    """`problem` is empty if `embedder` is the one that was wanted."""

    embedder: Embedder | None
    problem: str


def sampled(count: int) -> range:
    """The rows that `suited` is to be shown."""
    return range(0, count, count // SAMPLED + 1)


def suited(sample: Sequence[str], count: int) -> list[str]:
    """Encoders for `count` texts like these, best first."""
    sample = [text[:OPENING] for text in sample]
    leanings = [leaning for leaning in map(_foreignness, sample) if leaning]
    if sum(leaning > 0 for leaning in leanings) > FOREIGN_SHARE * max(len(leanings), len(sample) / 2):
        return [MULTILINGUAL, DEFAULT_MODEL]
    size = count * sum(map(len, sample)) / max(len(sample), 1)
    if count >= FEWEST_FOR_STRONG and size <= MOST_FOR_STRONG * (GPU_SPEED if has_gpu() else 1):
        return [STRONG, DEFAULT_MODEL]
    return [DEFAULT_MODEL]


def pinned(location: str) -> str:
    return f"{location}@{REVISIONS[location]}" if location in REVISIONS else location


def load_first(locations: Sequence[str]) -> Choice:
    reasons: list[str] = []
    for location in locations:
        try:
            embedder = Embedder(pinned(location))
        except EmbeddingsUnavailable as error:
            reasons.append(str(error))
        else:
            return Choice(embedder, f"Going on with {location}, as {reasons[0]}" if reasons else "")
    return Choice(None, f"{WITHOUT} {reasons[0]}")


def choose(texts: Sequence[str], location: str | os.PathLike[str] | None = None) -> Choice:
    """The encoder that `location` names, or else GAINSAY_EMBEDDINGS, or else the best for these texts."""
    configured = os.environ.get("GAINSAY_EMBEDDINGS", "")
    if not location and configured.lower() == "off":
        return Choice(None, "")
    if location := location or configured:
        return load_first([os.fspath(location)])
    return load_first(suited([texts[row] for row in sampled(len(texts))], len(texts)))


def embedder_for(texts: Sequence[str], wanted: bool | str | os.PathLike[str] | Embedder) -> Embedder | None:
    """For the library's option `embeddings`. It warns the library's caller if that one cannot be had."""
    if isinstance(wanted, Embedder):
        return wanted
    if not wanted:
        return None
    choice = choose(texts, None if wanted is True else wanted)
    if choice.problem:
        warnings.warn(choice.problem, stacklevel=3)
    return choice.embedder


def _foreignness(text: str) -> int:
    """Above zero for a text in another language, below for English, and zero if it does not show."""
    words = WORD.findall(text.lower())[:60]
    letters = "".join(words).replace("’", "")[:300]
    if sum(letter > "\u024f" for letter in letters) > len(letters) / 4:  # Past the Latin alphabets.
        return 1
    accented = sum(not word.isascii() for word in words)
    return (
        sum(bool(FOREIGN.fullmatch(word)) - bool(ENGLISH.fullmatch(word)) for word in words) + accented // 2
    )
