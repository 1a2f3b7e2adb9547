"""Reviews needed to remove half the error (1 - micro F1) of another model's labels, with no examples.

The rivals correct the documents in a fixed order: the least confident first, or as cleanlab ranks them from
a cross-validated classifier on words and embeddings. cleanlab must be importable; it is not a dependency.
"""

import argparse
import random
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold

from corpus.formats import load
from ranking import Review
from ranking.embeddings import DEFAULT_MODEL, Embedder
from ranking.measures import Table, averaged
from ranking.problem import Scheme

CORPORA = ("banking77", "reuters21578", "ohsumed")
POOL, TAUGHT, NOISE, BATCH = 1500, 1000, 0.15, 10


def probabilities(x, labels, x_new, scheme, strength):
    """A logistic regression for each label."""
    p = np.tile(labels.mean(0), (x_new.shape[0], 1))
    for column in np.flatnonzero(labels.any(0) & ~labels.all(0)):
        model = LogisticRegression(C=strength, solver="liblinear", dual=True, tol=0.05, random_state=0)
        p[:, column] = model.fit(x, labels[:, column]).predict_proba(x_new)[:, 1]
    return p / p.sum(1, keepdims=True) if scheme.single_choice else p


def with_structured_noise(truth, vectors, rng):
    """In 15% of labelled documents a label gives way to the one most like it, a little less confidently."""
    centres = truth.T @ (vectors - vectors.mean(0))
    centres /= np.linalg.norm(centres, axis=1, keepdims=True).clip(1e-9)
    twin = (centres @ centres.T - 9 * np.eye(len(centres))).argmax(1)
    said, wrong = truth.copy(), np.zeros(len(truth), bool)
    for row in np.flatnonzero(truth.any(1) & (rng.random(len(truth)) < NOISE)):
        label = rng.choice(np.flatnonzero(truth[row]))
        said[row, label], said[row, twin[label]], wrong[row] = False, True, True
    return said * (0.5 + rng.beta(np.where(wrong, 4, 5), 2)[:, None] / 2)


def chosen(p, scheme):
    return p == p.max(1, keepdims=True) if scheme.single_choice else p >= 0.5


def cleanlab_order(x, said, scheme):
    from cleanlab import rank
    from cleanlab.multilabel_classification import rank as multilabel_rank

    p = np.zeros(said.shape)
    for inside, outside in KFold(5, shuffle=True, random_state=0).split(said):
        p[outside] = probabilities(x[inside], said[inside], x[outside], scheme, 10)
    if scheme.single_choice:
        return np.argsort(rank.get_label_quality_scores(said.argmax(1), p))
    return np.argsort(multilabel_rank.get_label_quality_scores([list(np.flatnonzero(r)) for r in said], p))


def f1(truth, labels):
    return float(averaged(Table.of(truth, labels), "micro"))


def needed_in_order(order, said, truth, goal):
    labels = said.copy()
    for done in range(0, len(truth), BATCH):
        if f1(truth, labels) >= goal:
            return done
        labels[order[done : done + BATCH]] = truth[order[done : done + BATCH]]
    return len(truth)


def needed_by_gainsay(texts, suggestions, scheme, truth, goal):
    single = [""] if scheme.single_choice else None
    review = Review(
        [], [], texts, "micro", labels=scheme.names, single_choice=single, suggestions=suggestions
    )
    for done in range(0, len(truth), BATCH):
        batch = review.next(BATCH)
        if f1(truth, scheme.encode(review.labels())) >= goal:
            return done
        for position, answer in zip(batch, scheme.decode(truth[batch]), strict=True):
            review.record(position, answer)
    return len(truth)


def situation(path, seed):
    """The pool's texts, scheme, answer key and features, and each kind of other model's probabilities."""
    records = load(path)[0]
    taught, pool = ([r for r in records if r.is_answer_key == key] for key in (False, True))
    rng = random.Random(seed)
    rng.shuffle(taught)
    rng.shuffle(pool)
    taught, pool = taught[:TAUGHT], pool[:POOL]
    names = tuple(sorted({label for r in taught + pool for label in r.labels}))
    labels, truth = (Scheme(names).encode([r.labels for r in part]) for part in (taught, pool))
    scheme, texts = Scheme.guess(names, truth), [r.text for r in pool]
    words = TfidfVectorizer(sublinear_tf=True).fit([r.text for r in taught + pool])
    x, vectors = words.transform(texts), Embedder(DEFAULT_MODEL).embed_cached(texts).astype(float)
    others = {
        "weaker classifier": probabilities(words.transform([r.text for r in taught]), labels, x, scheme, 100),
        "15% noise": with_structured_noise(truth, vectors, np.random.default_rng(seed)),
    }
    return texts, scheme, truth, sparse.hstack([x, vectors], "csr"), others


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="a folder of CORPUS.jsonl.gz, with a split on each row")
    parser.add_argument("names", nargs="*", default=CORPORA)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    print("| Corpus | Suggestions | Their F1 | Gainsay | Least confident first | cleanlab |")
    for name in args.names:
        texts, scheme, truth, x, others = situation(args.corpora / f"{name}.jsonl.gz", args.seed)
        for kind, p in others.items():
            said = chosen(p, scheme)
            start = f1(truth, said)
            confidence = p.max(1) if scheme.single_choice else np.abs(p - 0.5).min(1)
            suggestions = [{scheme.names[c]: row[c] for c in np.flatnonzero(row > 0.003)} for row in p]
            needed = [needed_by_gainsay(texts, suggestions, scheme, truth, (1 + start) / 2)]
            for order in (np.argsort(confidence), cleanlab_order(x, said, scheme)):
                needed.append(needed_in_order(order, said, truth, (1 + start) / 2))
            print("|", " | ".join(map(str, (name, kind, f"{start:.3f}", *needed))), "|", flush=True)


if __name__ == "__main__":
    main()
