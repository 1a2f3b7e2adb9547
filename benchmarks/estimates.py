"""How close the live estimate is to the true F1 along a review, and whether forecasts come true.

Each case runs until 90% of its first error is gone. Forecasts are made once 5% of the pool is
reviewed, for targets that remove 50, 75 and 90% of the first error.

--sentence checks the dashboard's sentence instead: so many in 100 labels right, and so many missing. It is
set against the answer key every 50 reviews, up to 200, wherever there is an estimate.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable

import numpy as np

from benchmarks.harness.cases import CASES, Case, add_case_arguments
from ranking.estimates import quality

SHARES = (0.5, 0.75, 0.9)
FORECAST_AT = 0.05
SENTENCE_CASES = ("banking77:few2:macro", "duee_zh:1000:macro", "llm_banking77:llm=gpt-4:macro")
EVERY, UNTIL = 50, 200


def measure(case: Case) -> tuple[list[float], list[tuple[int, int, int] | None]]:
    """The estimate's error, coverage, width and overclaiming; and each forecast's (low, needed, high)."""
    points, forecast, made_at = [], None, 0
    for done in case.replay():
        guess = case.review.estimate()
        points.append(
            (done, case.true_f(), *((guess.low, guess.value, guess.high) if guess else (0, 0.5, 1)))
        )
        if not forecast and done >= FORECAST_AT * len(case.truth):
            forecast, made_at = case.review.forecast(), done
        targets = [1 - (1 - share) * (1 - points[0][1]) for share in SHARES]
        if points[-1][1] >= targets[-1]:
            break
    reviews, true, low, value, high = np.array(points).T
    figures = [abs(value - true), (low <= true) & (true <= high), high - low, true < low]
    outcomes = []
    for target in targets:
        needed = int(reviews[np.argmax(true >= target)]) - made_at
        plan = forecast.needed(target) if forecast and needed > 0 else None
        outcomes.append(plan and (int(plan.low), needed, int(plan.high)))
    return [float(np.mean(figure)) for figure in figures], outcomes


def check_estimates(cases: Iterable[Case]) -> None:
    print("case, error, covered, width, truth under the range, forecasts (low, needed, high)")
    results = []
    for case in cases:
        results.append(measure(case))
        print(
            case.name, *(f"{figure:.3f}" for figure in results[-1][0]), *results[-1][1], sep=", ", flush=True
        )
    print("mean", *(f"{figure:.3f}" for figure in np.mean([r[0] for r in results], axis=0)), sep=", ")
    for share, outcomes in zip(SHARES, zip(*(r[1] for r in results), strict=True), strict=True):
        if made := [outcome for outcome in outcomes if outcome]:
            held = sum(low <= needed <= high for low, needed, high in made)
            ratio = np.median([high / max(low, 1) for low, _, high in made])
            print(
                f"{share:.0%} of the error: {held} of {len(made)} forecasts held, median high/low {ratio:.2f}"
            )


def looks(case: Case) -> list[list[float]]:
    """For each figure at each look: its error, whether its range held, and whether it claimed too much."""
    found = []
    for done in case.replay():
        standing = case.review.standing
        if done % EVERY == 0 and (said := quality(standing, standing.decided)):
            given = standing.labels(standing.pool)
            both = (given & case.truth).sum()
            for share, true in ((said.right, both / given.sum()), (said.found, both / case.truth.sum())):
                found.append([abs(share.value - true), share.low <= true <= share.high, true < share.low])
        if done >= UNTIL:
            break
    return found


def check_sentences(cases: Iterable[Case]) -> None:
    every_look = []
    print("case, figures, error, range held, truth under the range")
    for case in cases:
        every_look += (found := looks(case))
        print(case.name, len(found), *np.mean(found, axis=0).round(3), sep=", ", flush=True)
    print("all", len(every_look), *np.mean(every_look, axis=0).round(3), sep=", ")


def add_arguments(parser: ArgumentParser) -> None:
    add_case_arguments(parser, ())
    parser.add_argument("--sentence", action="store_true")


def run(args: Namespace) -> None:
    check, names = (check_sentences, SENTENCE_CASES) if args.sentence else (check_estimates, CASES)
    check(Case.load(name, args.corpora) for name in args.cases or names)
