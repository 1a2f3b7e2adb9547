"""Joint effort on real corpora. Parts: sweep, contest, profit, live, questions, speed."""

import argparse
import dataclasses
import time
from functools import cache
from pathlib import Path

import numpy as np

from annotator.quality.costs.study import table
from benchmarks.cases import Case
from ranking import Costs, Review
from ranking.joint.economics import Ledger
from ranking.joint.plan import ProfitPlan
from ranking.joint.routing import for_profit
from ranking.joint.study import monte_carlo, paper, questions
from ranking.joint.study.trial import PaperPair, Trial, contest, outcome
from ranking.joint.tariff import Tariff
from ranking.problem import Answers, Method, Scheme
from ranking.scores import Scores
from ranking.standing import assess

CONTESTS = (("chemical_exposure", "all"), ("reuters21578", 1000))
PROFITS = (*CONTESTS, ("ohsumed", 1000), ("banking77", 770), ("screening_nudging", "all"))
# What the average review costs, as a multiple of what the average document's errors cost.
DEARNESS = (0.1, 0.3, 1, 2, 5)


@cache
def trial(folder, name, examples):
    case = Case.load(f"{name}:{examples}:macro", folder)
    return Trial(case.review.standing, case.texts, case.truth)


def priced(case, dearness, missed=1):
    costs = Costs(missed=missed, hourly=1)
    errors = outcome(case, costs).all_errors
    return dataclasses.replace(
        costs, hourly=dearness * errors / costs.handling(case.lengths[case.standing.pool]).sum()
    )


def sweep(folder):
    started = time.process_time()
    monte_carlo.simulate()
    print(f"Monte Carlo study: {time.process_time() - started:.1f} CPU-seconds")
    case = trial(folder, "chemical_exposure", "all")
    labels, groups = np.vstack([case.example_labels, case.truth]), case.standing.scheme.groups
    started = time.process_time()
    sweeps = paper.sweep(case.counts, labels, groups)
    print(f"Sweep of {len(labels):,} documents, 100 folds: {time.process_time() - started:.1f} CPU-seconds")
    rows = []
    for name, columns in groups.items():
        # In the paper's corpus every document has a label of every group.
        members = labels[:, columns].any(1)
        alone = paper.sweep(case.counts[members], labels[members][:, columns], {name: range(len(columns))})
        rows.append([name, *_range(sweeps[name]), int(members.sum()), *_range(alone[name])])
    header = ["Group", "Useful R", "Ratio", "With a label", "Useful R", "Ratio"]
    print(table("All documents, then those with a label of the group", header, rows))


def _range(result):
    low, high = np.nanmin(result.hard.trusted), np.nanmax(result.easy.trusted)
    return f"{low:.2f} to {high:.2f}" if result.useful_range else "none", f"{high / low:.2f}"


def contests(folder):
    rows = []
    for name, examples in CONTESTS:
        case = trial(folder, name, examples)
        groups = case.standing.scheme.groups
        for routers, by in [("one", None), ("one a group", groups)][: len(groups)]:
            result = contest(case, PaperPair.of(case, by, folds=paper.FOLDS))
            rows.append([name, routers, *dataclasses.astuple(result), f"{result.paper / result.ours:.2f}"])
    header = ["Corpus", "Routers", "Documents", "Sent", "Paper", "Ours", "Ratio"]
    print(table("Wrong labels left at rate 0.3", header, rows, 2))


def profit(folder):
    rows = []
    for name, examples in PROFITS:
        case = trial(folder, name, examples)
        for missed in (1, 5):
            for dearness in DEARNESS:
                result = outcome(case, priced(case, dearness, missed))
                margins = (result.joint - other for other in (result.machine_only, result.human_only))
                shares = (
                    result.sent / len(case.truth),
                    *(m / result.all_errors for m in margins),
                    result.shortfall,
                )
                rows.append([name, missed, dearness, *(f"{share:.1%}" for share in shares)])
    header = ["Corpus", "Missed", "Dearness", "Sent", "Over machine", "Over people", "Shortfall"]
    print(table("True profit, as a share of what all errors cost (a wrong label costs 1)", header, rows))


def live(folder):
    """As in a project: the model retrains on the reviews, and the queue stops when none pays."""
    rows = []
    for name, examples in CONTESTS:
        fixed = trial(folder, name, examples)
        costs = priced(fixed, 1)
        planned, case = outcome(fixed, costs), Case.load(f"{name}:{examples}:macro", folder, costs=costs)
        review, lengths, sent = case.review, fixed.lengths[fixed.standing.pool], []
        while positions := review.hardest()[:20]:
            for position, answer in zip(positions, review.scheme.decode(case.truth[positions]), strict=True):
                review.record(position, answer)
            sent += positions
        books = Ledger.of(
            case.truth, review.scheme.encode(review.labels()), lengths, costs, Tariff(costs, review.scheme)
        )
        profits = (planned.joint, books.machine_only - costs.handling(lengths[sent]).sum())
        shares = [f"{(profit - planned.machine_only) / planned.all_errors:.1%}" for profit in profits]
        rows.append([name, planned.sent, shares[0], len(sent), shares[1]])
    header = ["Corpus", "Planned", "Over machine", "Made live", "Over machine"]
    print(table("Reviews and true profit at dearness 1, as a share of what all errors cost", header, rows))


def open_questions(folder):
    for name, examples in CONTESTS:
        case = trial(folder, name, examples)
        pair, scheme = PaperPair.of(case, folds=paper.FOLDS), case.standing.scheme

        def learn(rows, case=case, scheme=scheme):
            texts, pool = [case.texts[row] for row in rows], case.texts[len(case.example_labels) :]
            review = Review(texts, scheme.decode(case.example_labels[rows]), pool, labels=scheme.names)
            return scheme.encode(review.labels())

        print(name)
        for result in (
            *questions.other_routers(case, pair),
            *questions.retrain_on_easy(case, pair, learn),
            *questions.fallible_reviewers(case, priced(case, 0.5)),
        ):
            print(" ", result)


def speed(_folder):
    """Rerouting, on synthetic probabilities."""
    rng, costs = np.random.default_rng(0), Costs(hourly=30)
    block = Scores.of(rng.random((10_000, 100)) ** 60)
    scheme, nobody = Scheme(tuple(map(str, range(100)))), Answers(np.empty(0), np.empty((0, 100)), 0)
    for blocks in (1, 10, 100):
        standing = assess(Scores.concatenate([block] * blocks), nobody, scheme, Method())
        lengths = np.full(len(standing.pool), 1000)
        started = time.process_time()
        ProfitPlan.of(for_profit(standing, costs, lengths), costs, lengths)
        print(f"{len(lengths):,} documents, 100 labels: {time.process_time() - started:.2f} CPU-seconds")


if __name__ == "__main__":
    parts = {
        "sweep": sweep,
        "contest": contests,
        "profit": profit,
        "live": live,
        "questions": open_questions,
        "speed": speed,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    args = parser.parse_args()
    for part in args.parts:
        parts[part](args.folder)
