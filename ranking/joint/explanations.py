"""Why documents are hard. The paper's two explanations are ambiguous words and minority labels."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ranking.highlights import words_of
from ranking.joint.routing import Routing

MOST_DOCUMENTS = 2_000
FEWEST_DOCUMENTS = 5
MOST_WORDS = 10
OPENING = 5_000
# Short of this many standard errors, a word's lean towards hard documents is too likely to be chance.
LEAST_LEAN = 3.0


@dataclass(frozen=True)
class HardWord:
    """`labels` are the two most tied to the word, each with the share of the word's documents it has."""

    word: str
    documents: int
    hard_share: float
    labels: tuple[tuple[str, float], ...]


@dataclass(frozen=True)
class HardLabel:
    label: str
    documents: int
    hard_share: float


def explain(
    routing: Routing, texts_of: Callable[[np.ndarray], Sequence[str]]
) -> tuple[list[HardWord], list[HardLabel]]:
    """Both explanations, from a random sample of the waiting documents. `texts_of(rows)` fetches texts.

    Hard here means in the hardest quarter, as nothing stands out when nearly all or none are sent.
    """
    standing = routing.standing
    sample = np.sort(np.random.default_rng(0).permutation(routing.order)[:MOST_DOCUMENTS])
    hard = np.isin(sample, routing.order[: len(routing.order) // 4])
    rows, names = standing.waiting[sample], standing.scheme.names
    labels = standing.labels(rows)
    return hard_words(texts_of(rows), hard, labels, names), hard_labels(hard, labels, names)


def hard_words(
    texts: Sequence[str], hard: np.ndarray, labels: np.ndarray, names: Sequence[str]
) -> list[HardWord]:
    """The words whose documents are most surely harder than the rest. `labels` is bool (texts, names)."""
    if hard.all() or not hard.any():
        return []
    words = [{w for w in words_of(text[:OPENING]) if len(w) > 2 or not w.isascii()} for text in texts]
    everywhere = Counter(word for found in words for word in found)
    in_hard = Counter(word for row in np.flatnonzero(hard) for word in words[row])
    base = hard.mean()

    def lean(word: str) -> float:
        documents = everywhere[word]
        variance = documents * base * (1 - base) * (1 - (documents - 1) / len(texts))
        return (in_hard[word] - documents * base) / np.sqrt(variance)

    common = sorted(word for word in in_hard if everywhere[word] >= FEWEST_DOCUMENTS)
    found = []
    for word in sorted(common, key=lean, reverse=True)[:MOST_WORDS]:
        if lean(word) >= LEAST_LEAN:
            shares = labels[[word in each for each in words]].mean(0)
            lift = shares - labels.mean(0)
            linked = tuple((names[c], float(shares[c])) for c in np.argsort(-lift)[:2] if lift[c] > 0)
            found.append(HardWord(word, everywhere[word], in_hard[word] / everywhere[word], linked))
    return found


def hard_labels(hard: np.ndarray, labels: np.ndarray, names: Sequence[str]) -> list[HardLabel]:
    """The share of each label's documents that is hard, highest first; very rare labels are left out."""
    documents, in_hard = labels.sum(0), labels[hard].sum(0)
    found = [
        HardLabel(name, int(total), float(part / total))
        for name, total, part in zip(names, documents, in_hard, strict=True)
        if total >= FEWEST_DOCUMENTS
    ]
    return sorted(found, key=lambda label: (-label.hard_share, -label.documents))
