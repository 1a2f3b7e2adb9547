"""The whole joint-effort analysis of one set of documents."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ranking.estimates.evidence import FEWEST_DOCUMENTS, FEWEST_OF_EACH_ANSWER, can_estimate
from ranking.joint.costs import Costs
from ranking.joint.explanations import HardLabel, HardWord, explain
from ranking.joint.plan import ProfitPlan
from ranking.joint.routing import for_profit
from ranking.joint.study import paper, questions
from ranking.joint.study.trial import Contest, Outcome, PaperPair, Trial, contest, outcome
from ranking.review import Review

TOO_LITTLE = (
    f"There is too little to learn from. The analysis needs {FEWEST_DOCUMENTS} labelled documents "
    f"besides those it routes, with {FEWEST_OF_EACH_ANSWER} labels given and as many not given."
)
# The sweep's time grows with documents times labels, so beyond these it takes a random sample.
MOST_SWEPT, MOST_SWEPT_PAIRS = 10_000, 1_000_000


@dataclass(frozen=True)
class StudyText:
    """`labels` are the true ones, and `suggestions` another model's answer, as `Review` takes it."""

    text: str
    labels: Collection[str] = ()
    suggestions: Collection[str] | Mapping[str, float] | None = None


@dataclass(frozen=True)
class Analysis:
    """`plan` and `hard` (positions, hardest first) are for the key and then the unlabelled texts.

    The rest is measured on `contest.documents` labelled documents that the learners did not see: the key,
    or without one half of the examples. With no unlabelled texts the plan is for these too, and
    `true_profits` is its curve as it really turned out.
    """

    costs: Costs
    plan: ProfitPlan
    hard: list[int]
    words: list[HardWord]
    labels: list[HardLabel]
    true_profits: list[float] | None
    outcome: Outcome
    sweeps: dict[str, paper.Sweep]
    contest: Contest
    routers: list[questions.RouterResult]
    retraining: list[questions.Retraining]
    fallible: list[questions.Fallible]


def analyse(
    examples: Sequence[StudyText],
    key: Sequence[StudyText],
    unlabelled: Sequence[StudyText],
    costs: Costs,
    *,
    folds: int = paper.FOLDS,
    progress: Callable[[float], object] = lambda share: None,
    **options: Any,
) -> Analysis:
    """`options` go to `Review`. Raises ValueError if there is too little to learn from."""
    names = sorted({name for document in (*examples, *key) for name in document.labels})
    if not names or len(examples) < FEWEST_DOCUMENTS:
        raise ValueError(TOO_LITTLE)
    rng = np.random.default_rng(options.get("seed", 0))

    def review(learnt: Sequence[StudyText], pool: Sequence[StudyText]) -> Review:
        suggestions = [document.suggestions for document in pool]
        return Review(
            _texts(learnt),
            [document.labels for document in learnt],
            _texts(pool),
            labels=names,
            suggestions=suggestions if any(each is not None for each in suggestions) else None,
            **options,
        )

    learnt, tested = examples, key
    if not key:
        shuffled = [examples[i] for i in rng.permutation(len(examples))]
        learnt, tested = shuffled[::2], shuffled[1::2]
    standing = review(learnt, tested).standing
    scheme, method = standing.scheme, standing.method
    trial = Trial(standing, _texts(learnt, tested), scheme.encode([each.labels for each in tested]))
    if not trial.counts.nnz:
        raise ValueError("The labelled documents hold no words to learn from.")

    texts = trial.texts
    if unlabelled:
        standing, texts = review(examples, [*key, *unlabelled]).standing, _texts(examples, key, unlabelled)
    if not can_estimate(standing):
        raise ValueError(TOO_LITTLE)
    lengths = np.array([len(text) for text in texts])
    routing = for_profit(standing, costs, lengths)
    plan = ProfitPlan.of(routing, costs, lengths)
    true_profits = None
    if not unlabelled:
        true_profits = trial.true_ledger(routing, costs).profit_curve(routing.order)[plan.sent].tolist()

    swept = np.sort(rng.permutation(len(trial.texts))[: min(MOST_SWEPT, MOST_SWEPT_PAIRS // len(names))])
    sweeps = paper.sweep(
        trial.counts[swept],
        np.vstack([trial.example_labels, trial.truth])[swept],
        scheme.groups,
        folds=min(folds, len(swept)),
        beta=method.beta,
        seed=method.seed,
        progress=progress,
    )
    pair = PaperPair.of(trial)

    def relearn(rows: np.ndarray) -> np.ndarray:
        return scheme.encode(review([learnt[row] for row in rows], tested).labels())

    return Analysis(
        costs,
        plan,
        (routing.hardest() - standing.answers.examples).tolist() if key or unlabelled else [],
        *explain(routing, lambda rows: [texts[row] for row in rows]),
        true_profits,
        outcome(trial, costs),
        sweeps,
        contest(trial, pair),
        questions.other_routers(trial, pair),
        questions.retrain_on_easy(trial, pair, relearn),
        questions.fallible_reviewers(trial, costs),
    )


def _texts(*parts: Sequence[StudyText]) -> list[str]:
    return [document.text for part in parts for document in part]
