"""Proposed themes against k-means on the same embeddings, which is told the true number of labels.

Both divide the same 3,000 documents, and are scored on those that have exactly one label. AMI is NMI
corrected for chance, so that more groups gain nothing by themselves. "Start" is the micro F1 of the first
suggestions, once each theme is accepted as its commonest true label.
"""

import json
import time
from argparse import ArgumentParser, Namespace
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_mutual_info_score, normalized_mutual_info_score

from benchmarks.harness.cases import CORPORA_HELP, micro_f, shuffled_splits
from ranking import Review
from ranking.embeddings import choose
from ranking.themes import SAMPLE
from ranking.themes.finding import Theme, themes_of

CORPORA = ("banking77", "ohsumed", "duee_zh", "reuters21578", "nlupp_moved")


def load(path: Path) -> list[dict]:
    """The shuffled pool of the other benchmarks, filled up with examples if it is short."""
    examples, pool = shuffled_splits(path)
    return (pool if len(pool) > 2000 else pool + examples)[:SAMPLE]


def groups_of(themes: list[Theme]) -> np.ndarray:
    groups = np.zeros(sum(len(theme.members) for theme in themes), int)
    for number, theme in enumerate(themes):
        groups[theme.members] = number
    return groups


def start_of(themes: list[Theme], rows: list[dict]) -> float:
    """The model is given the themes' own names and words, never the true names."""
    merged = defaultdict(list)
    for theme in themes:
        if counts := Counter(label for at in theme.members for label in rows[at]["labels"]):
            merged[counts.most_common(1)[0][0]].append(theme)
    labels = {parts[0].name: ", ".join(w for part in parts for w in part.words) for parts in merged.values()}
    meant = {parts[0].name: label for label, parts in merged.items()}
    said = Review([], [], [row["text"] for row in rows], "micro", labels=labels).labels()
    pairs = [
        ({meant[name] for name in names}, set(row["labels"])) for names, row in zip(said, rows, strict=True)
    ]
    return micro_f(pairs)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("corpora", type=Path, help=CORPORA_HELP)
    parser.add_argument("names", nargs="*", default=CORPORA)


def run(args: Namespace) -> None:
    for name in args.names:
        rows = load(args.corpora / f"{name}.jsonl.gz")
        texts, scored = [row["text"] for row in rows], [len(row["labels"]) == 1 for row in rows]
        truth = [row["labels"][0] for row in rows if len(row["labels"]) == 1]
        embedder = choose(texts).embedder
        vectors, positions = embedder.embed_cached(texts), range(len(texts))
        began, cpu_began = time.perf_counter(), time.process_time()
        themes = themes_of(texts, vectors, positions, len(texts))
        seconds = {"s": time.perf_counter() - began, "cpu_s": time.process_time() - cpu_began}
        rival = KMeans(len(set(truth)), n_init=10, random_state=0).fit_predict(vectors.astype(np.float32))
        by_words = themes_of(texts, None, positions, len(texts))
        figures = {
            f"{measure} {method}": score(truth, groups[scored])
            for measure, score in (("nmi", normalized_mutual_info_score), ("ami", adjusted_mutual_info_score))
            for method, groups in (
                ("ours", groups_of(themes)),
                ("k-means", rival),
                ("words", groups_of(by_words)),
            )
        }
        figures |= seconds | {"start": start_of(themes, rows)}
        counts = {"documents": len(texts), "labels": len(set(truth)), "themes": len(themes)}
        about = {"corpus": name, "encoder": embedder.location.partition("@")[0], **counts}
        print(json.dumps(about | {key: round(value, 3) for key, value in figures.items()}), flush=True)
