"""How near shares and scores come to the truth, from the starts that real projects have.

Shares are taken with a fifth of the pool reviewed, and set beside counting labels, a random sample of as many
reviews, and `ppi-python` if it is installed. Scores are taken at 100 and at 300 reviews, in the
cases whose START is "llm", which imports every model's answers.
"""

import importlib.util
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from itertools import combinations
from pathlib import Path

import numpy as np

from benchmarks.harness.cases import add_case_arguments
from benchmarks.harness.starts import begin
from ranking import Review
from ranking.estimates.scoring import difference
from ranking.estimates.worlds import Worlds
from ranking.inputs import suggestions
from ranking.measures import Table, averaged

STARTS = (
    "llm_stance:llm=chatgpt:micro",
    "llm_stars:llm=gpt-4o:micro",
    "llm_banking77:llm=gpt-4:micro",
    "llm_imdb:llm=gpt:micro",
    "nlupp_moved:other500:micro",
    "banking77:names:micro",
    "goemotions:found500:micro",
    "reuters21578:few2:macro",
    "nlupp_moved:names:macro",
)
SCORED = ("llm_stars:llm:micro", "llm_banking77:llm:micro")
SAMPLES = 10


def review_until(review: Review, pool: list[dict], done: int, count: int) -> None:
    count = min(count, len(pool) // 2)
    while done < count:
        for position in review.next(min(max(10, done // 5), count - done)):
            review.record(position, pool[position]["labels"])
            done += 1
    review.next()


def ppi_error(truth: np.ndarray, guesses: np.ndarray, rng: np.random.Generator) -> float:
    """With a random fifth labelled, and the model's probabilities from before any review."""
    if not importlib.util.find_spec("ppi_py"):
        return np.nan
    from ppi_py import ppi_mean_pointestimate

    errors = []
    for _ in range(SAMPLES):
        read = rng.permutation(len(truth)) < len(truth) // 5
        for y, guess in zip(truth.T.astype(float), guesses.T.astype(float), strict=True):
            errors.append(abs(ppi_mean_pointestimate(y[read], guess[read], guess[~read]) - y.mean()))
    return float(np.nanmean(errors))


def shares(case: str, folder: Path, seed: int) -> dict[str, list[float]]:
    """For each way to split: the share covered, then the error of ours, counting, a sample and PPI."""
    (review, pool, _), rng = begin(case, folder, seed), np.random.default_rng(seed)
    truth, first = review.scheme.encode([row["labels"] for row in pool]), review.probabilities()
    review_until(review, pool, 0, len(pool) // 5)
    labels, mixed = review.scheme.encode(review.labels()), truth @ rng.normal(size=truth.shape[1])
    splits = {
        "overall": [np.arange(len(pool))],
        "by length": np.array_split(np.argsort([len(row["text"]) for row in pool]), 3),
        "tied to labels": np.array_split(np.argsort(mixed + mixed.std() * rng.normal(size=len(pool))), 3),
    }
    found = defaultdict(list)
    for name, segments in splits.items():
        for rows in segments:
            true, size = truth[rows].mean(0), len(rows)
            low, value, high = np.array([[s.low, s.value, s.high] for s in review.shares(rows).values()]).T
            yes = truth[rows].sum(0)
            sampled = rng.hypergeometric(yes, size - yes, size // 5, (200, len(yes))) / (size // 5)
            errors = [np.abs(each - true).mean() for each in (value, labels[rows].mean(0), sampled)]
            covered = ((low - 1e-9 <= true) & (true <= high + 1e-9)).mean()
            ppi = ppi_error(truth, first, rng) if name == "overall" else np.nan
            found[name].append([covered, *errors, ppi])
    return {name: np.mean(rows, 0) for name, rows in found.items()}


def scores(case: str, folder: Path, seed: int, found: dict[tuple, list]) -> None:
    review, pool, sources = begin(case, folder, seed)
    truth = review.scheme.encode([row["labels"] for row in pool])
    sources = {name: [said or set() for said in answers] for name, answers in sources.items()}
    true = {m: averaged(Table.of(truth, review.scheme.encode(said)), "micro") for m, said in sources.items()}
    for done, count in ((0, 100), (100, 300)):
        review_until(review, pool, done, count)
        worlds = Worlds(review.standing)
        figures = [("score", review.score(said), true[model]) for model, said in sources.items()]
        for a, b in combinations(sources, 2):
            pair = (suggestions(model, sources[model], review.scheme) for model in (a, b))
            figures.append(("difference", difference(worlds, *pair), true[a] - true[b]))
        for kind, got, value in figures:
            found[case, count, kind].append([got.low <= value <= got.high, abs(got.value - value), got.width])


def add_arguments(parser: ArgumentParser) -> None:
    add_case_arguments(parser, STARTS + SCORED)
    parser.add_argument("--seeds", type=int, nargs="+", default=[10])


def run(args: Namespace) -> None:
    scored = defaultdict(list)
    print(
        "Shares: covered, our error, and how many times smaller than a sample's are ours, counting's, PPI's"
    )
    for case in args.cases:
        if ":llm:" in case:
            for seed in args.seeds:
                scores(case, args.corpora, seed, scored)
            continue
        runs = [shares(case, args.corpora, seed) for seed in args.seeds]
        for name in runs[0]:
            covered, ours, counting, sample, ppi = np.mean([run[name] for run in runs], 0)
            gains = (f"{sample / error:.2f}" for error in (ours, counting, ppi))
            print(case, name, f"{covered:.3f}", f"{ours:.4f}", *gains, sep="\t", flush=True)
    print("Scores: ranges, covered, error, width")
    for key, rows in scored.items():
        print(*key, len(rows), *np.mean(rows, 0).round(3), sep="\t")
