"""Fit the weights and priors in ranking/constants.py, in their order there, and print them.

The calibrators' weights come from one logistic regression over many tasks. Each task gives the experts a
few answers, and shows how their signals predict the labels of the other texts. The estimate's priors are
then chosen among a few variants of today's, on reviews replayed with the default encoders. That stage leaves
each corpus out in turn. For the others, `--without` does.
"""

from argparse import ArgumentParser, Namespace
from dataclasses import astuple, dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np
from scipy.linalg import block_diag
from sklearn.linear_model import LogisticRegression

from benchmarks.harness.basics import chosen_encoder
from benchmarks.harness.cases import BATCH, CORPORA_HELP, Case
from benchmarks.harness.starts import begin
from ranking import constants, estimates, inputs
from ranking.auto.calibration import Lessons, logistic
from ranking.auto.classifier import Classifier
from ranking.auto.experts import Experts
from ranking.auto.priors import MANY
from ranking.auto.signals import signals
from ranking.auto.space import Names, Space
from ranking.auto.trust import CrossChecks
from ranking.embeddings import DEFAULT_MODEL, Embedder
from ranking.features import featurize
from ranking.measures import Table, averaged
from ranking.problem import Scheme
from ranking.shards import Shard
from ranking.suggestions import Suggestions, vote

CORPORA = ("reuters21578:1000", "ohsumed:1000", "chemical_exposure:all", "banking77:770", "goemotions:2000")
CORPORA += ("duee_zh:1000", "screening_ace:all", "screening_nudging:all")
TEXTS, TESTED = 2000, 1000
ROUNDS = (40, 80, 0)  # One question is also judged after reviews of the closest calls, which change its pool.

LLMS = ("llm_stance:llm=chatgpt", "llm_stance:llm=flan-ul2", "llm_stance:llm=all", "llm_stars:llm=gpt-4o")
LLMS += ("llm_stars:llm=gemini_flash", "llm_stars:llm=llama-31", "llm_stars:llm=all", "llm_imdb:llm=gpt")
LLMS += ("llm_banking77:llm=gpt-4", "llm_banking77:llm=gpt-3.5", "llm_banking77:llm=all")
# No recorded model states its confidence or gives several labels, so a weak classifier stands in for those.
CLASSIFIED = ("reuters21578:300", "banking77:300", "chemical_exposure:300", "screening_nudging:all")
CHECKED = (0, 20, 50, 120, 250)

REPLAYED = ("llm_stars:llm=gpt-4o:micro", "llm_stance:llm=chatgpt:macro", "llm_imdb:llm=gpt:micro")
REPLAYED += (
    "judge_nq301:llm=gpt-4:micro",
    "judge_pandalm:llm=pandalm-7b:micro",
    "conf_warming:sure=gpt-4o:macro",
)
REPLAYED += ("survey_nhs:names:micro", "nlupp_moved:few5:micro", "ohsumed:other1000:macro")
JUDGED_AT = (50, 100, 200)
# Factors on the spreads of the covariates and on the mean of one, and then PICKED_APART.
VARIANTS = list(product((0.8, 1, 1.25), (0, 1, 2), (1.0, 1.6)))
LEANS = "wrong among few labels"
MISS_COST = 100  # Against width. At 40 the best range holds 95% here, and other corpora need room to spare.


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
    for size in (size for size in task.sizes if size + sum(ROUNDS) < len(points)):
        given, tested = np.split(rng.permutation(len(points))[: size + TESTED], [size])
        for reviews in ROUNDS if len(task.scheme.names) < MANY else [0]:
            targets = np.vstack([task.labels[given], np.eye(len(task.scheme.names), dtype=bool)])
            experts = Experts.fit(points[given] + names.points, targets, np.ones_like(targets), float)[0]
            opinions = experts.opinions(points[tested]) | names.match(points[tested])
            found = signals(opinions, task.labels[given].sum(0), np.array(len(given)), task.scheme)
            truth = task.labels[tested]
            rate = np.where(truth | (opinions["terms"] > 0.1), 1, min(1, 6000 / truth.size))
            cells = np.nonzero(rng.random(truth.shape) < rate)
            # What tells most, beside the blend, is for each corpus's own answers to say.
            found |= {name: 0 for name in found if name.startswith("towards")}
            x = np.column_stack([np.broadcast_to(signal, truth.shape)[cells] for signal in found.values()])
            rarer = min(truth.sum(), (~truth).sum()) if truth.shape[1] != 2 else 2 * truth[:, 0].sum()
            yield list(found), x.astype(float), truth[cells], 100 / max(rarer, 30) / rate[cells]
            closest, tested = np.split(tested[np.argsort(abs(opinions["terms"][:, 0] - 0.5))], [reviews])
            given = np.concatenate([given, closest])


def trust_pairs(scheme, labels, shard, embedder, rng):
    """As `pairs`, for suggestions. Most answers go to those that the echo doubts, and the rest at random."""
    phrases = Shard(featurize(scheme.phrases), embedder.embed_labels(scheme))
    space = Space.of(shard, phrases.features)
    names, everything, order = Names.of(space, phrases), space.place(shard), np.arange(len(shard))
    for count, following in zip(CHECKED, [*CHECKED[1:], CHECKED[-1]], strict=True):
        if count >= len(order):
            break
        points, sources, truth = everything[order], shard[order].sources, labels[order]
        lessons, rest = Lessons(truth[:count], np.ones_like(truth[:count])), slice(count, len(order))
        odds = Classifier.fit(points[:count], lessons, names, scheme, others=points[rest])[1]
        checks, held_out = CrossChecks.fit(points, sources, lessons, names, scheme)
        found = checks.signals(odds[rest], points[rest], [source[rest] for source in sources], held_out(rest))
        found = {name: signal for name, signal in found.items() if not name.startswith("source")}
        truth, said = truth[rest], vote(sources, scheme).chances[rest].toarray()
        rate = np.where(truth | (said > 0) | (found["echo"] > 0.1), 1, min(1, 2 / truth.shape[1])) / 3
        cells = np.nonzero(rng.random(truth.shape) < rate)
        x = np.column_stack([np.broadcast_to(signal, truth.shape)[cells] for signal in found.values()])
        yield list(found), x.astype(float), truth[cells], 200 / truth.sum() / rate[cells]
        doubted = np.argsort(-abs(said - found["echo"].clip(0, 1)).max(1))
        picked = (following - count) * 3 // 4
        order[rest] = order[rest][np.concatenate([doubted[:picked], rng.permutation(doubted[picked:])])]


def shard_of(case, embedder):
    """The examples, then the pool, with any models' answers."""
    padding, scheme = [None] * len(case.example_labels), case.review.scheme
    sources = (inputs.suggestions(name, padding + said, scheme) for name, said in case.suggestions.items())
    return Shard(featurize(case.texts), embedder.embed_cached(case.texts), tuple(sources))


def weak_suggestions(case, shard, graded):
    """The pool, with the answers of a logistic regression on the examples' words."""
    review, count = case.review, len(case.texts) - len(case.truth)
    x = Space.of(shard, featurize(review.scheme.phrases)).place(shard[: count + TEXTS]).terms
    model = LogisticRegression(C=300, class_weight="balanced", solver="liblinear")
    p = np.column_stack(
        [model.fit(x[:count], y).predict_proba(x[count:])[:, 1] for y in case.example_labels.T]
    )
    answers = [
        {c: row[c] for c in np.flatnonzero(row > 0.003)} if graded else np.flatnonzero(row > 0.3).tolist()
        for row in p
    ]
    return replace(shard[count : count + TEXTS], sources=(Suggestions.of(answers, review.scheme),))


def fit(tasks, own=()):
    """The signals' weights. Each task may depart from those in `own`, as its own answers will make it do.

    One weight for all would blur the tasks together, and so flatten the others.
    """
    names = tasks[0][0][0]
    tasks = [[np.concatenate(arrays) for arrays in list(zip(*parts, strict=True))[1:]] for parts in tasks]
    x, y, weight = map(np.concatenate, zip(*tasks, strict=True))
    departures = block_diag(*(part[:, [names.index(name) for name in own]] for part, _, _ in tasks))
    precision = np.diag([4.0] * len(names) + [2.0] * departures.shape[1])
    weights = logistic(np.hstack([x, departures]), y, weight, np.zeros(len(y)), precision)[: len(names)]
    return {
        name: value
        for name, value in zip(names, (weights.round(1) + 0.0).tolist(), strict=True)
        if not name.startswith("towards")
    }


def calibrators(load, embedder, rng):
    embedded, on_terms, one_question = [], [], []
    for case in load(f"{corpus}:micro" for corpus in CORPORA):
        review, drawn = case.review, slice(TEXTS)
        labels, shard = np.vstack([case.example_labels, case.truth])[drawn], shard_of(case, embedder)[drawn]
        for task in Task.all_of(review.scheme, labels):
            few = len(task.scheme.names) < MANY
            with_vectors = list(pairs(task, shard, embedder, rng))
            without = list(pairs(task, Shard(shard.features), None, rng))
            if few:
                one_question += [[part] for part in with_vectors]
            else:
                embedded.append(with_vectors)
                on_terms.append(without)
    yield "MANY_LABELS", fit(embedded)
    yield "MANY_LABELS_ON_TERMS", fit(on_terms)
    yield "ONE_QUESTION", fit(one_question, ["one"])


def trust(load, embedder, rng):
    suggested = [(case, shard_of(case, embedder)[:TEXTS]) for case in load(f"{name}:micro" for name in LLMS)]
    for case in load(f"{name}:micro" for name in CLASSIFIED):
        shard = shard_of(case, embedder)
        suggested += [(case, weak_suggestions(case, shard, graded)) for graded in (False, True)]
    tasks = [
        list(trust_pairs(case.review.scheme, case.truth[:TEXTS], shard, embedder, rng))
        for case, shard in suggested
    ]
    yield "TRUST", fit(tasks, ["one", "said"])


def looks(case, folder, seed):
    """The standing and the true F at each look."""
    review, pool, _ = begin(case, folder, seed)
    truth = review.scheme.encode([row["labels"] for row in pool])
    for done in range(0, JUDGED_AT[-1] + 1, BATCH):
        batch = review.next(BATCH)
        if done in JUDGED_AT and batch:
            table = Table.of(truth, review.standing.labels(review.standing.pool))
            yield review.standing, float(averaged(table, review.method.average, skip_empty=True))
        for position in batch:
            review.record(position, pool[position]["labels"])


def ranges(args):
    """Each corpus is judged under the variant that suits the others best."""
    cases = [case for case in REPLAYED if is_wanted(case, args)]
    runs = {
        case: [list(looks(case, args.corpora, seed)) for seed in range(1, args.seeds + 1)] for case in cases
    }
    declared = dict(constants.COVARIATES)

    def adopt(spread, lean, picked):
        constants.PICKED_APART = picked
        constants.COVARIATES = {
            name: (round(mean * lean if name == LEANS else mean, 2), round(usual * spread, 2))
            for name, (mean, usual) in declared.items()
        }

    def judged(case):
        """The loss, the share of ranges that held, the share that claimed too much, and their width."""
        found = [(*astuple(estimates.estimate(now)), true) for run in runs[case] for now, true in run]
        low, _, high, true = np.array(found).T
        miss = np.maximum(low - true, true - high).clip(0)
        return np.mean([high - low + MISS_COST * miss, miss == 0, true < low, high - low], axis=1)

    figures = np.array([adopt(*variant) or [judged(case) for case in cases] for variant in VARIANTS])
    losses = figures[..., 0].sum(1)
    chosen = (losses[:, None] - figures[..., 0]).argmin(0)
    left_out = figures[chosen, np.arange(len(cases)), 1:]
    print("# Left out: the variant, ranges that held, ranges that claimed too much, and their width")
    for case, variant, row in zip(cases, chosen, left_out, strict=True):
        print("#", case, VARIANTS[variant], *row.round(3))
    print("# mean", *left_out.mean(0).round(3))
    adopt(*VARIANTS[losses.argmin()])
    yield from ((name, getattr(constants, name)) for name in ("COVARIATES", "PICKED_APART"))


def is_wanted(case, args):
    corpus = case.partition(":")[0]
    return corpus not in args.without and corpus in (args.only or [corpus])


STAGES = ("calibrators", "trust", "ranges")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("corpora", type=Path, help=CORPORA_HELP)
    parser.add_argument("--stages", nargs="+", choices=STAGES, default=STAGES)
    parser.add_argument("--without", nargs="+", default=[], metavar="CORPUS")
    parser.add_argument("--only", nargs="+", metavar="CORPUS")
    parser.add_argument("--seeds", type=int, default=6, help="of each replayed review")


def run(args: Namespace) -> None:
    embedder = Embedder(chosen_encoder() or DEFAULT_MODEL)

    def load(names):
        return (Case.load(name, args.corpora, embeddings=embedder) for name in names if is_wanted(name, args))

    learning = {"calibrators": calibrators, "trust": trust}
    for stage in args.stages:
        fitted = (
            learning[stage](load, embedder, np.random.default_rng(0)) if stage in learning else ranges(args)
        )
        for name, value in fitted:
            setattr(constants, name, value)  # Each stage builds on the last.
            print(name, "=", value, flush=True)
