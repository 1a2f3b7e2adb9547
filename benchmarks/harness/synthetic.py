"""A synthetic corpus of any size: about 1 kB a document, with Zipf frequencies of words and labels."""

import string
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import orjson

VOCABULARY = 100_000
WORDS = 140
TOPIC_WORDS = 40
AT_ONCE = 10_000


def zipf(count: int) -> np.ndarray:
    weights = 1 / (np.arange(count) + 2.7)
    return weights / weights.sum()


class Corpus:
    """Document `n` has the id "n". The first `examples` carry their labels; `truth` has everyone's."""

    def __init__(self, documents: int, examples: int, labels: int = 100, seed: int = 0) -> None:
        self.documents, self.examples = documents, examples
        self.random = random = np.random.default_rng(seed)
        lengths = np.clip(np.log(np.arange(VOCABULARY) + 8) * random.uniform(0.7, 1.3, VOCABULARY), 2, 12)
        letters = random.choice(list(string.ascii_lowercase), (VOCABULARY, 12))
        self.words = np.array(
            ["".join(row[: int(n)]) for row, n in zip(letters, lengths, strict=True)], object
        )
        self.topics = random.integers(300, 20_000, (labels, TOPIC_WORDS))
        self.labels = random.choice(labels, (documents, 2), p=zipf(labels))
        has_one = random.random(documents) < 0.7
        self.labels[has_one, 1] = self.labels[has_one, 0]
        self.known = set(self.labels[:examples].flat)  # A project has only the labels of its examples.

    def truth(self, document: int | str) -> list[str]:
        return sorted({f"label{label}" for label in self.known.intersection(self.labels[int(document)])})

    def lines(self) -> Iterator[bytes]:
        for start in range(0, self.documents, AT_ONCE):
            labels = self.labels[start : start + AT_ONCE]
            shape = (len(labels), WORDS)
            own = np.take_along_axis(labels, self.random.integers(0, 2, shape), 1)
            on_topic = self.topics[own, self.random.choice(TOPIC_WORDS, shape, p=zipf(TOPIC_WORDS))]
            filler = self.random.choice(VOCABULARY, shape, p=zipf(VOCABULARY))
            words = self.words[np.where(self.random.random(shape) < 0.06, on_topic, filler)]
            for number, text in enumerate(map(" ".join, words.tolist()), start):
                given = self.truth(number) if number < self.examples else None
                row = {"id": str(number), "text": text, "labels": given}
                yield orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE)

    def write(self, path: Path) -> Path:
        with path.open("wb") as file:
            file.writelines(self.lines())
        return path
