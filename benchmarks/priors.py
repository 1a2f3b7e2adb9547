"""Fit the weights that the calibrator starts from, and print them as the table in ranking/auto/priors.py.

Each task gives the experts a few answers; one logistic regression over all tasks then learns how their
signals predict the labels of the other texts.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import expit

from benchmarks.cases import Case
from ranking.auto.calibration import logistic
from ranking.auto.experts import Experts
from ranking.auto.priors import MANY
from ranking.auto.signals import signals
from ranking.auto.space import Names, Space
from ranking.embeddings import DEFAULT_MODEL, Embedder
from ranking.features import featurize
from ranking.problem import Scheme
from ranking.shards import Shard

CORPORA = ("reuters21578:1000", "ohsumed:1000", "chemical_exposure:all", "banking77:770", "goemotions:2000")
CORPORA += ("duee_zh:1000", "screening_ace:all", "screening_nudging:all")
TEXTS, TESTED = 2000, 1000
ROUNDS = (40, 80, 0)  # One question is also judged after reviews of the closest calls, which change its pool.


@dataclass(frozen=True)
class Task:
    scheme: Scheme
    labels: np.ndarray
    sizes: tuple[int, ...]

    @classmethod
    def all_of(cls, scheme: Scheme, labels: np.ndarray) -> list["Task"]:
        """The corpus's own task, then single questions: a common label, a rare one, a union and a choice."""
        if len(scheme.names) == 1:
            return [cls(scheme, labels, (30, 100, 200, 400, 400, 700))]
        commonest = np.argsort(-labels.sum(0))
        first, fifth, rare = commonest[[0, 4, 14]]
        broad = labels[:, commonest[: len(commonest) // 5]].any(1, keepdims=True)
        choice = Scheme((scheme.names[fifth], "other"), single_choice=((0, 1),))
        return [
            cls(scheme, labels, (0, 10, 30, 100, 300, 1000)),
            cls(Scheme((scheme.names[first],)), labels[:, [first]], (0, 20, 200)),
            cls(Scheme((scheme.names[rare],)), labels[:, [rare]], (100, 500)),
            cls(Scheme(("yes",)), broad, (30, 300)),
            cls(choice, np.column_stack([labels[:, fifth], ~labels[:, fifth]]), (50, 300)),
        ]


def pairs(task, shard, embedder, rng):
    """Signals, answers and weights for a sample of (text, label) pairs. Each size counts about equally."""
    phrases = Shard(featurize(task.scheme.phrases), embedder and embedder.embed_labels(task.scheme))
    space = Space.of(shard, phrases.features)
    names, points = Names.of(space, phrases), space.place(shard)
    for size in task.sizes:
        given, tested = np.split(rng.permutation(len(points))[: size + TESTED], [size])
        for reviews in ROUNDS if len(task.scheme.names) < MANY else [0]:
            targets = np.vstack([task.labels[given], np.eye(len(task.scheme.names), dtype=bool)])
            experts = Experts.fit(points[given] + names.points, targets, np.ones_like(targets), float)[0]
            evidence = experts.evidence(points[tested]) | names.match(points[tested])
            found = signals(evidence, task.labels[given].sum(0), np.array(len(given)), task.scheme)
            truth = task.labels[tested]
            rate = np.where(truth | (evidence["terms"] > 0.1), 1, min(1, 6000 / truth.size))
            cells = np.nonzero(rng.random(truth.shape) < rate)
            # What tells most, beside the blend, is for each corpus's own answers to say.
            found |= {name: 0 for name in found if name.startswith("towards")}
            x = np.column_stack([np.broadcast_to(signal, truth.shape)[cells] for signal in found.values()])
            rarer = min(truth.sum(), (~truth).sum()) if truth.shape[1] != 2 else 2 * truth[:, 0].sum()
            yield list(found), x.astype(float), truth[cells], 100 / max(rarer, 30) / rate[cells]
            closest, tested = np.split(tested[np.argsort(abs(evidence["terms"][:, 0] - 0.5))], [reviews])
            given = np.concatenate([given, closest])


def fit(parts, own_bias):
    """The signals' weights. With `own_bias` each part has its own, as the calibrator will give it.

    One bias for all would blur the parts together, and so flatten the weights.
    """
    names, *arrays = zip(*parts, strict=True)
    x, y, weight = map(np.concatenate, arrays)
    part = np.repeat(np.arange(len(parts)), [len(answers) for answers in arrays[1]])
    weights, bias = np.zeros(x.shape[1]), np.zeros(len(parts))
    for _ in range(12 if own_bias else 1):
        weights += logistic(x, y, weight, x @ weights + bias[part], 4 * np.eye(len(weights)))
        p = expit(x @ weights + bias[part])
        slope, curvature = np.bincount(part, weight * (y - p)), np.bincount(part, weight * p * (1 - p))
        bias += ((slope - bias) / (curvature + 1)).clip(-1, 1)
    return dict(zip(names[0], (weights.round(1) + 0.0).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="a folder of CORPUS.jsonl.gz, with a split on each row")
    folder, embedder, rng = parser.parse_args().corpora, Embedder(DEFAULT_MODEL), np.random.default_rng(0)
    columns = [[], [], []]
    for corpus in CORPORA:
        case = Case.load(f"{corpus}:micro", folder)
        review, drawn = case.review, slice(TEXTS)
        labels, shard = np.vstack([review._example_labels, case.truth])[drawn], review._shard[drawn]
        for task in Task.all_of(review.scheme, labels):
            few = len(task.scheme.names) < MANY
            columns[2 if few else 0] += pairs(task, shard, embedder, rng)
            columns[2 if few else 1] += pairs(task, Shard(shard.features), None, rng)
    fitted = [fit(columns[0], False), fit(columns[1], False), fit(columns[2], True)]
    for name in fitted[0]:
        cells = ", ".join(f"{column.get(name)!s:>6}" for column in fitted[:2])
        print(f"""    {f'"{name}":':22}({cells}),""")
    print("One question:", fitted[2])


if __name__ == "__main__":
    main()
