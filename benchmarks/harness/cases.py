"""The benchmark cases, written CORPUS:START:AVERAGE[:SEED], and a reviewer who answers from the key.

START is a number of random examples, "all", "names", "few3" for three examples a label, or "llm=gpt-4" for
the answers that a row's `suggested` has from that model ("llm=all" for those of every model).
"""

import gzip
import json
import random
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ranking import Review
from ranking.measures import Table, averaged

CASES = (
    "reuters21578:all:macro",
    "reuters21578:all:micro",
    "reuters21578:1000:macro",
    "reuters21578:1000:micro",
    "screening_nudging:all:micro",
    "screening_ace:all:micro",
    "chemical_exposure:all:macro",
    "banking77:770:micro",
    "duee_zh:1000:macro",
    "goemotions:2000:macro",
    "ohsumed:1000:macro",
)
LARGEST_POOL, BATCH = 3300, 10
CORPORA_HELP = "a folder of CORPUS.jsonl.gz, with a split on each row"


def read_rows(path: Path) -> list[dict]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def shuffled_splits(path: Path, seed: int = 0) -> tuple[list[dict], list[dict]]:
    """The examples and the pool."""
    rows, rng = read_rows(path), random.Random(seed)
    examples, pool = ([row for row in rows if row["split"] == split] for split in ("train", "test"))
    rng.shuffle(examples)
    rng.shuffle(pool)
    return examples, pool


def micro_f(pairs: list[tuple[set[str], set[str]]]) -> float:
    """Each pair has the labels given and the true ones."""
    return 2 * sum(len(said & true) for said, true in pairs) / sum(len(a) + len(b) for a, b in pairs)


@dataclass(frozen=True)
class Case:
    """`truth` is the pool's answer key, bool (documents, labels), for the labels that have an example."""

    name: str
    review: Review
    truth: np.ndarray
    texts: list[str]  # The examples', then the pool's.
    example_labels: np.ndarray
    suggestions: dict[str, list]  # For the pool, by model.

    @classmethod
    def load(cls, name: str, folder: Path, **options: object) -> "Case":
        corpus, start, average, *seed = name.split(":")
        examples, pool = shuffled_splits(folder / f"{corpus}.jsonl.gz", int(*seed))
        pool = pool[:LARGEST_POOL]
        if start == "all" or start.isdigit():
            examples = examples[: None if start == "all" else int(start)]
        else:
            names = {label for row in pool for label in row["labels"]}
            examples = picked_examples(examples, names, int(start[3:]) if start.startswith("few") else 0)
            single = all(len(row["labels"]) == 1 for row in pool) and not any("/" in name for name in names)
            options = {"labels": names, "single_choice": [""] * single} | options
        if start.startswith("llm="):
            models = [model for model in pool[0]["suggested"] if start[4:] in (model, "all")]
            options["suggestions"] = {model: [row["suggested"][model] for row in pool] for model in models}
        texts = [row["text"] for row in examples + pool]
        labels = [row["labels"] for row in examples]
        review = Review(texts[: len(examples)], labels, texts[len(examples) :], average, **options)
        truth = review.scheme.encode([set(row["labels"]) & set(review.scheme.names) for row in pool])
        return cls(name, review, truth, texts, review.scheme.encode(labels), options.get("suggestions", {}))

    def true_f(self) -> float:
        standing = self.review.standing
        return float(
            averaged(
                Table.of(self.truth, standing.labels(standing.pool)), standing.method.average, skip_empty=True
            )
        )

    def replay(self) -> Iterator[int]:
        """Reviews in batches, and yields the number of reviews made before each batch and after the last."""
        done = 0
        while True:
            positions = self.review.next(BATCH)
            yield done
            if not positions:
                return
            for position, answer in zip(
                positions, self.review.scheme.decode(self.truth[positions]), strict=True
            ):
                self.review.record(position, answer)
            done += len(positions)


def picked_examples(rows: list[dict], names: set[str], each: int) -> list[dict]:
    """As a lead would pick them: rows that show a label which is still short of examples."""
    picked, seen = [], Counter[str]()
    for row in rows:
        if (
            row["labels"]
            and names.issuperset(row["labels"])
            and min(seen[name] for name in row["labels"]) < each
        ):
            picked.append(row)
            seen.update(row["labels"])
    return picked


def add_case_arguments(parser: ArgumentParser, cases: tuple[str, ...] = CASES) -> None:
    parser.add_argument("corpora", type=Path, help=CORPORA_HELP)
    parser.add_argument("cases", nargs="*", default=cases, help="CORPUS:START:AVERAGE[:SEED]")
