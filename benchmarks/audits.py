"""How often repeated audits cover the truth, and their width beside that of a larger uniform sample.

Each case is audited once a share of its pool is reviewed. "Hidden" gives wrong labels to the 2% of the pool
that the model is surest of. "With people" samples the answers too, one in twenty of which is then wrong.
"""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

import numpy as np

from benchmarks.harness.cases import Case, add_case_arguments
from ranking.audit import Certificate, Risk
from ranking.audit.design import sample, stratify
from ranking.measures import Table, averaged
from ranking.standing import Standing

CASES = (
    "banking77:770:micro",
    "chemical_exposure:1000:macro",
    "duee_zh:1000:macro",
    "goemotions:2000:macro",
    "ohsumed:1000:macro",
    "reuters21578:1000:macro",
    "screening_ace:all:micro",
)
COLUMNS = "Corpus|Average|True F1|Covered|Hidden|Guess − truth|Width|Uniform|With people: covered|Width"


def mislabelled(standing: Standing, truth: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """A truth in which `rows`, and their duplicates, have one label at random in place of the frozen ones."""
    changed, labels = truth.copy(), truth.shape[1]
    changed[rows] = standing.labels(rows) if labels == 1 else False
    changed[rows, np.random.default_rng(0).integers(labels, size=len(rows))] ^= True
    return changed[standing.copies]


def figures(standing: Standing, truth: np.ndarray, size: int, repeats: int, draws: int) -> list[str]:
    def audits(key: np.ndarray, machine_only: bool, uniform: bool = False) -> tuple[float, ...]:
        risk = Risk.of(standing, machine_only=machine_only)
        strata = [(np.arange(len(risk.rows)), size * 3 // 2)] if uniform else stratify(risk, size)
        designs = (sample(risk, strata, seed) for seed in range(repeats // 4 if uniform else repeats))
        found = (Certificate(design, key[design.rows], draws=draws).f for design in designs)
        low, value, high = np.array([(f.low, f.value, f.high) for f in found]).T
        table = Table.of(key[standing.pool], standing.labels(standing.pool))
        true = averaged(table, standing.method.average, skip_empty=True)
        return true, np.mean((low - 1e-9 <= true) & (true <= high + 1e-9)), value.mean(), np.mean(high - low)

    chances = standing.scores.dense(standing.waiting)
    surest = standing.waiting[np.argsort(np.minimum(chances, 1 - chances).sum(1))]
    true, covered, guess, width = audits(truth, True)
    _, hidden, _, _ = audits(mislabelled(standing, truth, surest[: len(standing.pool) // 50]), True)
    slips = np.setdiff1d(standing.pool, standing.waiting)[::20]
    _, with_people, _, its_width = audits(mislabelled(standing, truth, slips), False)
    uniform = audits(truth, False, uniform=True)[-1]
    shown = f"{true:.3f}|{covered:.1%}|{hidden:.1%}|{guess - true:+.3f}|{width:.3f}|{uniform:.3f}"
    return [*shown.split("|"), f"{with_people:.1%}", f"{its_width:.3f}"]


def add_arguments(parser: ArgumentParser) -> None:
    add_case_arguments(parser, CASES)
    parser.add_argument("--size", type=int, default=200, help="the uniform sample is half as large again")
    parser.add_argument("--repeats", type=int, default=400)
    parser.add_argument("--draws", type=int, default=200, help="for each interval; the product takes 4,000")
    parser.add_argument("--reviewed", type=float, default=0.25, help="the share of the pool to review first")


def run(args: Namespace) -> None:
    print("|", COLUMNS.replace("|", " | "), "|")
    for name in args.cases:
        case = Case.load(name, args.corpora)
        next(done for done in case.replay() if done >= args.reviewed * len(case.truth))
        standing = case.review.standing
        truth = np.vstack([standing.answers.labels[: standing.answers.examples], case.truth])
        for average in ("micro", "macro")[: truth.shape[1]]:
            standing = replace(standing, method=replace(standing.method, average=average))
            row = figures(standing, truth, args.size, args.repeats, args.draws)
            print("|", " | ".join([name.partition(":")[0], average, *row]), "|", flush=True)
