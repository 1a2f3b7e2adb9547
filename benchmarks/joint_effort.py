"""Splitting work between people and the machine: beside the paper's method, and by true profit."""

import dataclasses
from argparse import ArgumentParser, Namespace
from functools import cache
from pathlib import Path

import numpy as np

from annotator.quality.costs.study import table
from benchmarks.harness.cases import CORPORA_HELP, Case
from ranking import Costs, Review
from ranking.joint.economics import Ledger
from ranking.joint.study import paper, questions
from ranking.joint.study.trial import PaperPair, Trial, contest, outcome
from ranking.joint.tariff import Tariff

CONTESTS = ("chemical_exposure:all", "reuters21578:1000")
PROFITS = (*CONTESTS, "ohsumed:1000", "banking77:770", "screening_nudging:all")
# What the average review costs, as a multiple of what the average document's errors cost.
DEARNESS = (0.1, 0.3, 1, 2, 5)


@cache
def trial(folder, name):
    case = Case.load(f"{name}:macro", folder)
    return Trial(case.review.standing, case.texts, case.truth)


def priced(case, dearness, missed=1):
    costs = Costs(missed=missed, hourly=1)
    errors = outcome(case, costs).all_errors
    return dataclasses.replace(
        costs, hourly=dearness * errors / costs.handling(case.lengths[case.standing.pool]).sum()
    )


def sweep(folder, names):
    for case in (trial(folder, name) for name in names):
        labels, groups = np.vstack([case.example_labels, case.truth]), case.standing.scheme.groups
        sweeps, rows = paper.sweep(case.counts, labels, groups), []
        for name, columns in groups.items():
            # In the paper's corpus every document has a label of every group.
            members, own = labels[:, columns].any(1), {name: range(len(columns))}
            alone = paper.sweep(case.counts[members], labels[members][:, columns], own)
            rows.append([name, *useful_range(sweeps[name]), int(members.sum()), *useful_range(alone[name])])
        header = ["Group", "Useful R", "Ratio", "With a label", "Useful R", "Ratio"]
        print(table("All documents, then those with a label of the group", header, rows))


def useful_range(result):
    low, high = np.nanmin(result.hard.trusted), np.nanmax(result.easy.trusted)
    return f"{low:.2f} to {high:.2f}" if result.useful_range else "none", f"{high / low:.2f}"


def contests(folder, names):
    rows = []
    for name in names:
        case = trial(folder, name)
        groups = case.standing.scheme.groups
        for routers, by in [("one", None), ("one a group", groups)][: len(groups)]:
            result = contest(case, PaperPair.of(case, by, folds=paper.FOLDS))
            rows.append([name, routers, *dataclasses.astuple(result), f"{result.paper / result.ours:.2f}"])
    header = ["Corpus", "Routers", "Documents", "Sent", "Paper", "Ours", "Ratio"]
    print(table("Wrong labels left at rate 0.3", header, rows, 2))


def profit(folder, names):
    rows = []
    for name in names:
        case = trial(folder, name)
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


def live(folder, names):
    """As in a project: the model retrains on the reviews, and the queue stops when none pays."""
    rows = []
    for name in names:
        fixed = trial(folder, name)
        costs = priced(fixed, 1)
        planned, case = outcome(fixed, costs), Case.load(f"{name}:macro", folder, costs=costs)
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


def open_questions(folder, names):
    for name in names:
        case = trial(folder, name)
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


# Each with its cases.
PARTS = {
    "sweep": (sweep, CONTESTS[:1]),
    "contest": (contests, CONTESTS),
    "profit": (profit, PROFITS),
    "live": (live, CONTESTS),
    "questions": (open_questions, CONTESTS),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("corpora", type=Path, help=CORPORA_HELP)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("cases", nargs="*", help="CORPUS:EXAMPLES")


def run(args: Namespace) -> None:
    measure, cases = PARTS[args.part]
    measure(args.corpora, args.cases or cases)
