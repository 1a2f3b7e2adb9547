"""Reviews that start as real projects do. A case is CORPUS:START:AVERAGE.

START is "names", "few3", "found500", "other500", "llm=gpt-4" for a model's answers ("llm" for every
model's), or "sure=gpt-4o" for its stated confidences.
"""

import random
import re
from collections import Counter
from pathlib import Path

from benchmarks.harness.cases import read_rows
from ranking import Review

POOL = 2000


def examples_for(start: str, train: list[dict], names: list[str]) -> list[dict]:
    """From another source, found by the labels' words, or a few of each label."""
    kind, size = re.fullmatch(r"([a-z]+)(\d*).*", start).groups()
    if kind == "other":
        return train[: int(size)]
    if kind == "found":
        words = set(re.findall(r"[a-z]{4,}", " ".join(names).lower()))
        return [row for row in train if words & set(re.findall(r"[a-z]+", row["text"].lower()))][: int(size)]
    chosen, counts = [], Counter()
    for row in train if kind == "few" else ():
        if any(counts[label] < int(size) for label in row["labels"]):
            chosen.append(row)
            counts.update(row["labels"])
    return chosen


def begin(case: str, folder: Path, seed: int) -> tuple[Review, list[dict], dict[str, list]]:
    corpus, start, average = case.split(":")
    rows = read_rows(folder / f"{corpus}.jsonl.gz")
    random.Random(seed).shuffle(rows)
    pool = [row for row in rows if row["split"] == "test"][:POOL]
    names = sorted({label for row in pool for label in row["labels"]})
    train = examples_for(start, [row for row in rows if row["split"] == "train"], names)
    models = [m for m in pool[0].get("suggested", ()) if start in ("llm", f"llm={m}")]
    sources = {m: [(said := row["suggested"][m]) and set(said) for row in pool] for m in models}
    if start.startswith("sure="):
        sources = {start[5:]: [row["confident"][start[5:]] for row in pool]}
    review = Review(
        [row["text"] for row in train],
        [set(row["labels"]) & set(names) for row in train],
        [row["text"] for row in pool],
        average,
        labels=names,
        single_choice=[""] * all(len(row["labels"]) == 1 for row in pool),
        suggestions=sources or None,
        seed=seed,
    )
    return review, pool, sources
