"""The library's front door: texts in, the order of review and the labels out."""

import copy
import operator
import os
import warnings
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np

from ranking import duplicates, estimates, inputs
from ranking.arrays import first_of_each
from ranking.audit import BlindSample, Risk, draw_design, rehearse
from ranking.columns import set_apart
from ranking.distilling import distil
from ranking.embeddings import Embedder, embedder_for
from ranking.estimates.scoring import score_of
from ranking.estimates.shares import shares_of
from ranking.features import featurize
from ranking.history import Journal, KeptLabels
from ranking.joint.costs import Costs
from ranking.joint.plan import ProfitPlan
from ranking.joint.routing import route
from ranking.joint.tariff import Tariff, applicable
from ranking.learning import fit, score
from ranking.model import Model
from ranking.own import OwnClassifier, OwnProbabilities
from ranking.problem import AIMS, Answers, Method, retrain_due, was_asked
from ranking.published.orders import refuse_oracle
from ranking.refreshing import Costing, DocumentFacts, Handling, Overview, refresh
from ranking.scores import Scores
from ranking.screening.learner import KeptSearch
from ranking.screening.progress import Progress
from ranking.screening.reading import StopFacts
from ranking.shards import Shard
from ranking.standing import Standing, doubtful

Source = Iterable[Collection[str] | Mapping[str, float] | None]


class Review:
    """A review of `texts`, helped by any examples. Positions count from 0 in `texts`.

    `labels` names labels that no example has; as a mapping it also describes them. `suggestions` has
    another model's answer for each text: None, a set of labels, or {label: probability}. For several
    models it maps their names to such lists.
    `single_choice` names the groups in which a text has exactly one label ("" is that of labels without a
    group); by default the examples decide. `embeddings` is True, False, or a model's name or folder.
    Your own scikit-learn `classifier`, or `probabilities` (len(texts), len(labels)), replace the learner.
    `progress` is called with the fraction done of each training.
    `aim` sets the order: to correct the "labels", or to measure the suggestions' "score" or the "shares".
    With `costs`, the suggestions and the order aim at profit in place of F.
    `columns` are further evidence, such as {"stars": [...]}: a cell for each example, then for each text.
    With `find`, the job is screening: to find the share `recall` of the texts that have that label. Other
    labels are ignored, and the label's description in `labels` serves as the criteria.
    """

    _scores: Scores | None
    _overview: Overview | None
    _first: KeptLabels | None = None
    _journal: Journal | None = None
    _shown: KeptLabels | None = None

    def __init__(
        self,
        train_texts: Iterable[str],
        train_labels: Iterable[Collection[str]],
        texts: Iterable[str],
        average: str = "macro",
        *,
        beta: float = 1.0,
        learner: str = "auto",
        order: str = "auto",
        seed: int = 0,
        labels: Collection[str] | Mapping[str, str] = (),
        single_choice: Collection[str] | None = None,
        suggestions: Source | Mapping[str, Source] | None = None,
        embeddings: bool | str | os.PathLike[str] | Embedder = True,
        classifier: Any = None,
        probabilities: Any = None,
        progress: Callable[[float], object] | None = None,
        costs: Costs | None = None,
        columns: Mapping[str, Iterable[object]] | None = None,
        find: str | None = None,
        recall: float = 0.95,
        aim: str = "labels",
    ) -> None:
        self.method = Method(learner, order, average, beta, seed, None if find is None else recall)
        self.aim = aim
        refuse_oracle(self.method)
        self._progress = progress
        examples, pool = inputs.texts(train_texts, "train_texts"), inputs.texts(texts, "texts")
        given = inputs.label_sets(train_labels, len(examples))
        suggested = inputs.sources(suggestions, len(pool))
        if find is None:
            self.scheme = inputs.scheme(given, suggested.values(), labels, single_choice)
        else:
            if any(each is not None for each in (costs, classifier, probabilities, suggestions, columns)):
                raise ValueError("find takes no costs, classifier, probabilities, suggestions or columns")
            if recall is None:
                raise ValueError("recall must be a share to find, such as 0.95, not None")
            self.scheme = inputs.sought(find, given, labels)
            given = [each & {find} for each in given]
        self._examples, self._size = len(examples), len(pool)
        self._example_labels = self.scheme.encode(given)
        self._reviews: dict[int, np.ndarray] = {}
        self._suggested = {name: [None] * len(examples) + said for name, said in suggested.items()}
        self._handed_out: list[int] = []
        self._skipped: frozenset[int] = frozenset()
        self._unranked: frozenset[int] = frozenset()

        everything = examples + pool
        self._costs, self._lengths = costs, np.array([len(text) for text in everything])
        if costs is not None:
            Tariff(costs, self.scheme)  # Refuses costs that do not fit the labels, before any learning.
        # No held-out score may see a duplicate. Within the pool, duplicates also share one review.
        table = inputs.columns(columns, len(everything))
        self._copies = set_apart(duplicates.group([duplicates.fingerprint(everything)]), table)
        first = first_of_each(self._copies[len(examples) :])
        self._shared = np.concatenate([np.arange(len(examples)), len(examples) + first])
        self._own: OwnClassifier | OwnProbabilities | None = None
        if classifier is not None or probabilities is not None:
            if learner != "auto" or sum(x is not None for x in (classifier, probabilities, suggestions)) > 1:
                raise ValueError("Give only one of learner, classifier, probabilities and suggestions")
            if classifier is not None:
                self._own = OwnClassifier(classifier, everything)
            else:
                self._own = OwnProbabilities(probabilities, labels, len(pool), len(examples))
        self._embedder = embedder_for(everything, embeddings) if learner == "auto" and not self._own else None
        vectors = self._embedder.embed_cached(everything) if self._embedder else None
        self._shard = Shard(featurize(everything), vectors, columns=table)
        self._adopt_scheme()

    @property
    def aim(self) -> str:
        """What the order serves. It may be changed at any time, and earlier answers still count."""
        return self._aim

    @aim.setter
    def aim(self, aim: str) -> None:
        if aim not in AIMS:
            raise ValueError(f"aim must be one of {', '.join(AIMS)}, not {aim!r}")
        if self.method.recall and aim != "labels":
            raise ValueError("find has an order of its own, so it takes no aim")
        self._aim, self._overview = aim, None

    def next(self, count: int = 1) -> list[int]:
        """Up to `count` unreviewed positions, most useful first. Retrains when that is due."""
        count = inputs.count(count)
        self._retrain_if_due()
        if 0 < sum(row in self._reviews for row in self._handed_out) < len(self._handed_out):
            self._skipped, self._overview = self._skipped | self._passed_over(), None
        self._handed_out = []
        self._handed_out = self.overview.queue(count).tolist()
        return [row - self._examples for row in self._handed_out]

    def screening(self) -> Progress:
        """What is found, what is probably left, and how far it is to the stop."""
        if not (progress := self.overview.screening()):
            raise ValueError('Screening needs the label to find, as in Review(..., find="Relevant")')
        return progress

    def may_stop(self) -> bool:
        """Whether the `recall` is reached, at 95% confidence. It may be asked after every answer.

        Only answers to the latest `next` are evidence, and a text that was passed over must be answered.
        """
        return self.screening().may_stop

    def hardest(self, count: int | None = None) -> list[int]:
        """The `count` unreviewed positions that joint effort sends to people, hardest first.

        Without `costs` that is by expected wrong labels. With them, `count` defaults to all that pay, and
        to every text while there is too little evidence to leave any with the machine.
        """
        if count is not None:
            count = inputs.count(count)
        elif self._costs is None:
            raise ValueError("Give a count, or Review(..., costs=...) to learn how many reviews pay")
        self._retrain_if_due()
        if count is None and not self.overview.routing:
            count = self._size
        routing = self.overview.routing or route(self.standing, self._costs, self._lengths)
        return (routing.hardest(count) - self._examples).tolist()

    def plan(self) -> ProfitPlan | None:
        """The expected profits of machine, people and the best split; None with too little evidence."""
        if self._costs is None:
            raise ValueError("A plan needs Review(..., costs=...)")
        self._retrain_if_due()
        routing = self.overview.routing
        return ProfitPlan.of(routing, self._costs, self._lengths) if routing else None

    def record(self, position: int, labels: Collection[str]) -> None:
        """Takes a person's answer, in place of any earlier one. It may bring a label not seen before."""
        if not 0 <= operator.index(position) < self._size:
            raise IndexError(f"position {position} is not among the {self._size} texts")
        names = inputs.label_set(labels, "labels")
        scheme = self.scheme
        if self.method.recall:
            names &= set(scheme.names)
            row = self._examples + int(position)
            if row not in self._handed_out and row not in self._reviews:
                self._unranked |= {row}
        if new := sorted(names.difference(scheme.names)):
            scheme = replace(
                scheme, names=(*scheme.names, *new), descriptions=(*scheme.descriptions, *[""] * len(new))
            )
        answer = scheme.encode([names])[0]
        single = {scheme.names[group[0]].rpartition("/")[0] for group in scheme.single_choice}
        holding = [g for name, g in scheme.groups.items() if name in single and answer[list(g)].sum() == 1]
        scheme = replace(scheme, single_choice=tuple(holding))
        self._reviews[self._examples + int(position)] = answer
        self._overview = None
        if scheme != self.scheme:
            self.scheme = scheme
            self._adopt_scheme()

    def labels(self) -> list[set[str]]:
        """For each text, the answer where it is reviewed, else the suggestion."""
        return self.scheme.decode(self.standing.labels(slice(self._examples, None)))

    def estimate(self, measure: str = "f") -> estimates.Estimate | None:
        """F (or "precision", or "recall") of `labels()` with a 95% range; None with too little evidence."""
        return estimates.estimate(self.standing, measure=measure)

    def shares(self, positions: Iterable[int] | None = None) -> dict[str, estimates.Estimate]:
        """Each label's true share of `texts`, or of those at `positions`, from 0 to 1 with a 95% range."""
        at = range(self._size) if positions is None else positions
        return shares_of(self.standing, inputs.positions(at, self._size) + self._examples)

    def score(self, labelling: Source, measure: str = "f") -> estimates.Estimate | None:
        """As `estimate`, of any other labels for `texts`. A text whose entry is None is left out."""
        said = [None] * self._examples + inputs.source(labelling, "labelling", self._size)
        scheme = inputs.widened(self.scheme, said)
        return score_of(self.standing, inputs.suggestions("labelling", said, scheme), measure)

    def forecast(self) -> estimates.Forecast | None:
        """What more reviews will buy: `.needed(target)` and `.after(reviews)`. None as for `estimate`."""
        return estimates.forecast(self.standing)

    def audit(self, size: int, seed: int = 0, *, machine_only: bool = True) -> BlindSample:
        """Freezes `labels()` and samples at most `size` texts to label blind. The review is unchanged.

        Recorded answers are taken as they stand. If someone else will label the sample, pass
        `machine_only=False` to have them checked too.
        """
        design = draw_design(Risk.of(self.standing, machine_only=machine_only), size, seed)
        return BlindSample(design, self.scheme, self._examples)

    def audit_size(self, width: float, *, machine_only: bool = True) -> int:
        """The size of an audit whose interval for F is expected to be `width` from end to end."""
        return rehearse(self.standing, machine_only=machine_only).size_for(width)

    def probabilities(self) -> np.ndarray:
        """The model's view of each text, (len(texts), labels), with columns as in `scheme.names`."""
        return self.standing.scores.dense(slice(self._examples, None))

    def model(self) -> Model:
        """A model of all that is known now, which labels new texts and can be saved."""
        # A copy retrains, so that asking for a model does not change the review.
        ahead = copy.copy(self)
        ahead._retrain_if_due()
        return distil([self._shard], ahead.standing, self._embedder)

    def doubtful(self, count: int) -> list[int]:
        """Positions in `train_texts` of the `count` examples most likely to be mislabelled."""
        return doubtful(self.standing, inputs.count(count)).tolist()

    def with_order(self, order: str, *, copies: bool = True) -> Self:
        """A copy that goes on by itself in another order, from the model and the reviews so far.

        Without `copies`, it serves duplicates one by one.
        """
        other = copy.copy(self)
        other.method = replace(self.method, order=order)
        refuse_oracle(other.method)
        other._reviews, other._overview, other._handed_out = dict(self._reviews), None, []
        other._shared = self._shared if copies else np.arange(len(self._shared))
        return other

    @property
    def standing(self) -> Standing:
        """The current Standing. Its rows are the examples, then `texts`."""
        return self.overview.standing

    @property
    def overview(self) -> Overview:
        """The last refresh, which is redone after any answer."""
        if self._overview is None:
            answers = self._answers()
            if self._scores is None:
                self._scores, self._fitted_on = self._learn(answers), len(answers.rows)
            calibrated = isinstance(self._own, OwnProbabilities)
            self._overview = last = refresh(
                self._scores,
                answers,
                self.scheme,
                self.method,
                aim=self.aim,
                documents=DocumentFacts(None, self._shared, self._shard.sources, calibrated),
                handling=Handling(
                    leased=[row for row in self._handed_out if row not in self._reviews],
                    skipped=[row for row in self._skipped if row not in self._reviews],
                    stop=StopFacts(list(self._unranked), list(self._passed_over())),
                ),
                costing=Costing(self._costs, self._lengths) if self._costs else None,
                first=self._first,
                journal=self._journal,
                shown=self._shown,
            )
            self._first, self._journal, self._shown = last.first, last.journal, last.shown
        return self._overview

    def _passed_over(self) -> set[int]:
        """What was handed out before the last row to be answered, and has no answer itself."""
        answered = [at for at, row in enumerate(self._handed_out) if row in self._reviews]
        return set(self._handed_out[: max(answered, default=0)]).difference(self._reviews)

    def _answers(self) -> Answers:
        """The examples, the reviews, and then the duplicates of those. Each is as wide as it was asked."""
        latest = {int(self._shared[row]): answer for row, answer in self._reviews.items()}
        sharing = np.flatnonzero(np.isin(self._shared, list(latest))).tolist()
        given = self._reviews | {
            row: latest[self._shared[row]] for row in sharing if row not in self._reviews
        }
        examples, width = self._example_labels.shape
        labels = np.zeros((examples + len(given), len(self.scheme.names)), bool)
        labels[:examples, :width] = self._example_labels
        for at, answer in enumerate(given.values(), examples):
            labels[at, : len(answer)] = answer
        newest = np.array([width] * examples + [len(answer) for answer in given.values()]) - 1
        rows = np.concatenate([np.arange(examples), np.fromiter(given, int)])
        return Answers(rows, labels, examples, was_asked(np.arange(labels.shape[1]), newest))

    def _learn(self, answers: Answers) -> Scores:
        if self._search:
            return self._search.scores(answers, self._copies)
        if self._own:
            return self._own.scores(self._shard, answers, self.scheme, self.method, self._copies)
        model = fit(
            [self._shard],
            answers,
            self.scheme,
            self.method,
            label_embeddings=self._label_embeddings,
            copies=self._copies,
            columns=self._shard.columns,
            progress=self._progress,
        )
        return score(model, self._shard)

    def _adopt_scheme(self) -> None:
        """Redoes what depends on the labels. The model is fitted when it is next needed."""
        if self._costs is not None:
            self._costs, dropped = applicable(self._costs, self.scheme)
            for reason in dropped:
                warnings.warn(f"A matrix of the costs no longer applies. {reason}", stacklevel=3)
        sources = (inputs.suggestions(name, said, self.scheme) for name, said in self._suggested.items())
        self._shard = replace(self._shard, sources=tuple(sources))
        self._label_embeddings = self._embedder.embed_labels(self.scheme) if self._embedder else None
        self._search = (
            KeptSearch(self._shard, self.scheme, self._label_embeddings) if self.method.recall else None
        )
        self._scores = self._overview = None
        self._fitted_on = 0

    def _retrain_if_due(self) -> None:
        if self._scores is None or not self.method.learns_from_reviews(self._examples):
            return
        if retrain_due(self._fitted_on, len(self._answers().rows), self.method):
            self._shown = self.overview.shown  # What the new model has to beat.
            self._scores = self._overview = None
