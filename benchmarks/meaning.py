"""What the multilingual encoder, early vectors, columns and long texts are worth.

python -m benchmarks.meaning CORPORA chinese|quarter|columns|long
"""

import argparse
import random
from pathlib import Path

import numpy as np

from benchmarks.cases import Case
from corpus.formats import load
from ranking import Review
from ranking.embeddings import DEFAULT_MODEL, choose, embedder
from ranking.features import featurize
from ranking.learning import fit, need_of_vectors, score
from ranking.measures import Table, averaged
from ranking.problem import Answers, Method, Scheme
from ranking.refreshing import refresh
from ranking.shards import Shard

SHARES = np.array([0.5, 0.75, 0.9])


def reviews_needed(case: Case, start: float) -> list[int]:
    """To remove each of SHARES of the error that there is at `start`."""
    targets, needed = start + SHARES * (1 - start), []
    for done in case.replay():
        needed += [done] * (int((case.true_f() >= targets).sum()) - len(needed))
        if len(needed) >= len(targets):
            break
    return needed


def compare(name: str, folder: Path, **variants: dict) -> None:
    """Each variant's reviews against the first's. 1% of the pool is added to both, as in the replays."""
    start = base = None
    for title, options in variants.items():
        case = Case.load(name, folder, **options)
        start, floor = start or case.true_f(), len(case.truth) / 100
        needed = np.array(reviews_needed(case, start))
        base = needed if base is None else base
        change = np.exp(np.log((needed + floor) / (base + floor)).mean()) - 1
        print(f"{name}, {title}: {needed.tolist()} reviews, {change:+.1%}", flush=True)


def chinese(folder: Path) -> None:
    compare("duee_zh:200:macro", folder, english={"embeddings": DEFAULT_MODEL}, chosen={})


def columns(folder: Path) -> None:
    """The columns are synthetic. The telling one has a text's first label, or else that of a random text."""
    for name in ("screening_nudging:all:micro", "duee_zh:200:macro"):
        case, rng = Case.load(name, folder), np.random.default_rng(0)
        labels = np.vstack([case.review.standing.answers.labels, case.truth])
        first, size = np.where(labels.any(1), labels.argmax(1), -1), len(labels)
        telling = {"kind": np.where(rng.random(size) < 0.7, first, rng.permutation(first)).tolist()}
        useless = {str(values): rng.integers(values, size=size).tolist() for values in (5, 200, 10**6)}
        compare(name, folder, none={}, telling={"columns": telling}, useless={"columns": useless})


def quarter(folder: Path) -> None:
    """Reuters and OHSUMED as one corpus: 1,000 examples and 25,000 texts. The model is not retrained."""
    records = [r for name in ("reuters21578", "ohsumed") for r in load(folder / f"{name}.jsonl.gz")[0]]
    records = random.Random(0).sample(records, 26_000)
    scheme = Scheme(tuple(sorted({label for r in records[:1000] for label in r.labels})))
    truth = scheme.encode([set(r.labels) & set(scheme.names) for r in records])
    texts, answers = [r.text for r in records], Answers(np.arange(1000), truth[:1000], 1000)
    encoder, features = choose(texts).embedder, featurize(texts)
    vectors, names = encoder.embed_cached(texts), encoder.embed_labels(scheme)

    def scores_with(has: np.ndarray):
        shard = Shard(features, vectors * has[:, None] if has.any() else None)
        options = {"label_embeddings": names, "embedded": None if has.all() else has} if has.any() else {}
        return score(fit([shard], answers, scheme, Method(), **options), shard)

    def curve(scores, average: str) -> np.ndarray:
        overview = refresh(scores, answers, scheme, Method(average=average))
        labels, order, found = overview.standing.labels(slice(None)).copy(), overview.queue(2500), []
        for count in (0, 250, 1000, 2500):
            labels[order[:count]] = truth[order[:count]]
            found.append(averaged(Table.of(truth[1000:], labels[1000:]), average))
        return np.array(found)

    none, every = (scores_with(np.full(len(texts), has)) for has in (False, True))
    for average in ("macro", "micro"):
        need = np.concatenate([np.full(1000, np.inf), need_of_vectors(none, average)[1000:]])
        some = scores_with(np.isin(np.arange(len(texts)), np.argsort(-need)[: len(texts) // 4]))
        low, middle, high = (curve(scores, average) for scores in (none, some, every))
        print(f"{average} F after 0, 250, 1,000 and 2,500 reviews")
        for title, row in {"none": low, "a quarter": middle, "all": high}.items():
            print(f"  {title:<10} {row.round(4)}")
        print(f"  share of the gain {((middle - low) / (high - low)).round(2)}", flush=True)


def long(folder: Path) -> None:
    """F before any review, by how many passages are read. The long texts are synthetic: an abstract is put
    first, or anywhere, among news. Then the longest of the news alone, as if they were long enough.
    """
    news, abstracts = (load(folder / f"{name}.jsonl.gz")[0] for name in ("reuters21578", "ohsumed"))
    rng, filler = random.Random(0), " ".join(record.text for record in news)
    abstracts, longest = rng.sample(abstracts, 300), [record for record in news if len(record.text) > 4000]

    def among_news(text: str, before: int) -> str:
        at = rng.randrange(len(filler) - 5500)
        return f"{filler[at : at + before]} {text} {filler[at + before : at + 5500]}"

    embedder.LONG = 15
    for name, records, texts in (
        ("abstract anywhere", abstracts, [among_news(r.text, rng.randrange(5500)) for r in abstracts]),
        ("abstract first", abstracts, [among_news(r.text, 0) for r in abstracts]),
        ("news", longest, [r.text for r in longest]),
    ):
        labels = [set(r.labels) for r in records]
        for passages in (1, 5):
            embedder.PASSAGES, found = passages, []
            encoder = choose([], DEFAULT_MODEL).embedder
            vectors = dict(zip(texts, encoder.embed(texts), strict=True))
            encoder.embed_cached = lambda texts, vectors=vectors: np.array([vectors[text] for text in texts])
            for seed in range(6):
                order = random.Random(seed).sample(range(len(texts)), len(texts))
                given, pool = order[: len(order) // 2], order[len(order) // 2 :]
                parts = [texts[i] for i in given], [labels[i] for i in given], [texts[i] for i in pool]
                review = Review(*parts, "micro", embeddings=encoder)
                truth = review.scheme.encode([labels[i] & set(review.scheme.names) for i in pool])
                found.append(averaged(Table.of(truth, review.scheme.encode(review.labels())), "micro"))
            print(f"{name}, {len(texts)} texts, {passages} passages: {np.mean(found):.4f}", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (chinese, quarter, columns, long)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("part", choices=parts)
    args = parser.parse_args()
    parts[args.part](args.corpora)
