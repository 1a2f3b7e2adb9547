"""How often screening's stops fall short of 95% recall, and how good its estimate of the number left is.

Each run starts from one relevant and one irrelevant reference, and reviews ten at a time. Its order is
recorded, and the sure stop is then asked after every single review. In the "hidden" runs, irrelevant
references drawn at random are declared relevant until they make a tenth of the relevant ones.
"""

import json
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import gmean

from corpus.formats import load
from ranking.embeddings import choose
from ranking.features import featurize
from ranking.problem import Answers, Method, Scheme, retrain_due
from ranking.screening.learner import KeptSearch
from ranking.screening.progress import Progress
from ranking.screening.reading import Reading
from ranking.screening.stopping import reviews_to_stop
from ranking.shards import Shard

RECALL, BATCH, SCHEME = 0.95, 10, Scheme(("Relevant",))


def prepared(texts: list[str]) -> KeptSearch:
    """What a Review works out before its first fit. All runs on a corpus share it."""
    if not (embedder := choose(texts).embedder):
        raise SystemExit("The encoder could not be loaded.")
    shard = Shard(featurize(texts), embedder.embed_cached(texts))
    return KeptSearch(shard, SCHEME, embedder.embed_labels(SCHEME))


def recorded_order(search: KeptSearch, relevant: np.ndarray, examples: list[int]) -> np.ndarray:
    """Whether each review is a find."""
    rows, fitted_on, everything = np.array(examples), 0, np.arange(len(relevant))
    while relevant[rows].sum() < relevant.sum():
        if retrain_due(fitted_on, len(rows), Method(recall=RECALL)):
            answers, fitted_on = Answers(rows, relevant[rows, None], len(examples)), len(rows)
            queue = np.argsort(-search.scores(answers, everything).dense()[:, 0], kind="stable")
        rows = np.append(rows, queue[~np.isin(queue, rows)][:BATCH])
    return np.pad(relevant[rows], (0, len(relevant) - len(rows)))[len(examples) :]


def reading_after(order: np.ndarray, done: int) -> Reading:
    return Reading(1, order[:done], np.ones(done, bool), len(order) - done)


def screen(search: KeptSearch, relevant: np.ndarray, seed: int, hidden: bool) -> dict[str, Any]:
    random, relevant = np.random.default_rng(seed), relevant.copy()
    example, others = random.choice(np.flatnonzero(relevant)), random.permutation(np.flatnonzero(~relevant))
    if hidden:
        relevant[others[-round(relevant.sum() / 9) :]] = True
    order = recorded_order(search, relevant, [example, others[0]])
    size, found = len(order), np.concatenate([[1], 1 + order.cumsum()])
    sure = next(done for done in range(size + 1) if not reviews_to_stop(reading_after(order, done), RECALL))
    looks = [Progress.of(reading_after(order, done), RECALL) for done in range(0, sure, 2 * BATCH)]
    probably = next((look.reviewed for look in looks if look.probably_there), sure)
    ranges = [(look.left, found[-1] - look.found) for look in looks if look.left]
    return {
        "size": size,
        "sure": sure,
        "sure_recall": found[sure] / found[-1],
        "probably": probably,
        "probably_recall": found[probably] / found[-1],
        "covered": np.mean([left.low <= truth <= left.high for left, truth in ranges]),
    }


def summary(runs: list[dict[str, Any]], rival_stops: dict[str, int]) -> dict[str, float]:
    column = {key: np.array([each[key] for each in runs]) for key in runs[0]}
    figures = {"runs": len(runs), "range_covers": column["covered"].mean()}
    for stop in ("sure", "probably"):
        figures |= {
            f"{stop}_read": (column[stop] / column["size"]).mean(),
            f"{stop}_recall": column[f"{stop}_recall"].mean(),
            f"{stop}_short": (column[f"{stop}_recall"] < RECALL).sum(),
        }
        if rival_stops:
            figures[f"{stop}_saving"] = gmean([rival_stops[name] for name in column["name"]] / column[stop])
    return {key: round(float(value), 3) for key, value in figures.items()}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("corpora", type=Path, nargs="+", help="files in which a labelled row is relevant")
    parser.add_argument("--seeds", type=int, default=13)
    parser.add_argument("--rival", type=Path, help='JSON Lines with "case" and "rival_stop"')


def run(args: Namespace) -> None:
    lines = map(json.loads, args.rival.read_text().splitlines()) if args.rival else []
    rival_stops = {line["case"]: line["rival_stop"] for line in lines if "case" in line}
    runs: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for path in args.corpora:
        # Copies would share one review, so each text is taken once.
        name, labelled = path.name.partition(".")[0], {r.text: bool(r.labels) for r in load(path)[0]}
        search, relevant = prepared(list(labelled)), np.array(list(labelled.values()))
        for kind in ("plain", "hidden"):
            rows = [
                screen(search, relevant, seed, kind == "hidden") | {"name": name}
                for seed in range(args.seeds)
            ]
            runs[kind] += rows
            print(name, kind, summary(rows, rival_stops if kind == "plain" else {}), flush=True)
    for kind, rows in runs.items():
        print("all", kind, summary(rows, rival_stops if kind == "plain" else {}))
